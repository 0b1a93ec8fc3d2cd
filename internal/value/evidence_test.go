package value_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

func evidenceOf(cells []string, locale value.Locale) *value.Evidence {
	var e value.Evidence
	for _, cell := range cells {
		e.AddCell([]byte(cell), &locale)
	}
	return &e
}

func testLocales() map[string]value.Locale {
	american, _ := value.NewLocale("", "%m/%d/%Y")
	packed, _ := value.NewLocale("", "%d%m%Y")
	return map[string]value.Locale{
		"plain": {}, "semicolons": {Semicolons: true}, "comma": {Mark: ','}, "point": {Mark: '.', Semicolons: true},
		"american": american, "packed": packed,
	}
}

// inferences maps cells to their type and first value or, for text, to part of the notice.
var inferences = map[string]map[string]string{
	"plain": {
		"TRUE|false|NA": "bool true", " 5 |-7|": "int64 5", "9223372036854775808|1": "decimal(38,0) 9223372036854775808",
		"1" + strings.Repeat("0", 38): "string --type", "1.50|2|NaN": "float64 1.5", "1e5|2.5": "float64 100000.0", "1e-05|3": "float64 0.00001",
		"4400000000000000.07": "decimal(38,2) 4400000000000000.07", "9007199254740993|0.5": "decimal(38,1) 9007199254740993.0",
		"9007199254740992|0.5": "float64 9007199254740992.0", "0.10000000000000001|3.333333333333333148e-01": "float64 0.1",
		"9007199254740993|1e-3": "string --type", "1e999|0.5": "string --type", "1|inf": "float64 1.0",

		"007|610": "string", "+4930123": "string", "12E3|4711": "string --type", "12E3|4E1": "string", "1e5|200": "float64 100000.0", "1.|2.": "string", "Nan": "string", "NA|NZ": "string", "NA|": "string",
		"1|true": "string", "09:30:00": "string", "1.2.10|1.3.11": "string", "12A|14B": "string", "1|2|3|Total": `string "Total"`,

		"1,250.50|3.25|1,250": "float64 1250.5", "1,250|2,000,000": "int64 1250", "1.250": "float64 1.25", "−1.5|１２": "float64 -1.5", "1'250|7": "int64 1250", "555 123 456": "string --type", "1,250|980": "string --decimal",
		"3,5": "string --decimal", "$5|$6.50": "string currency", "5 kg|7": "string unit", "45%": "string percent", "(1,200)|50": "string sign",

		"2026-03-14|2026/03/15|2026-3-6": "date 2026-03-14", "14 Mar 2026|March 15, 2026|16-MAR-2026": "date 2026-03-14",
		"04.05.2025|23.05.2025": "date 2025-05-04", "04/05/2025|5/23/2025 1:30 PM": "datetime 2025-04-05T00:00:00",
		"04/05/2025|06/07/2025": "string --date-format", "23/05/2025|05/23/2025": "string --date-format", "23/05/25": "string two digits",
		"2025-02-28|2025-02-30": "string", "2026-03-14 09:30:00.123456000": "datetime 2026-03-14T09:30:00.123456",
		"2026-03-14T09:30+01:00|2026-03-14 09:30:00.123456789Z": "timestamp(ns) 2026-03-14T08:30:00Z",
		"2026-03-14T09:30:00Z|2026-03-14T09:30:00":              "string offset",
		"2026-03-14 09:30:00.123456789|9999-12-31 00:00:00":     "string nanoseconds",
		"2026-03-14 09:30:00.1234567891":                        "string nanoseconds",
	},
	"semicolons": {
		"1.250,50|3,25": "float64 1250.5", "1.250|3,5": "float64 1250.0", "1.250|3.5": "float64 1.25", "1,250|0,125": "float64 1.25",
		"1 250|3,5": "float64 1250.0", "1\u00a0250": "int64 1250", "1.250.000|1.250": "int64 1250000", "1.250": "string --decimal", "3,5|3.5": "string --decimal", "192.168.100.200": "string",
	},
	"comma":    {"1.250": "int64 1250", "1,250": "float64 1.25", "3.5": "string --decimal"},
	"point":    {"1.250": "float64 1.25", "1,250": "int64 1250", "3,5": "string --decimal"},
	"american": {"04/05/2025|2025-01-01": "date 2025-04-05", "04/05/2025 10:30": "datetime 2025-04-05T10:30:00", "04/05/2025|23/05/2025": "string 23/05"},
	"packed":   {"01022025|14022025": "date 2025-02-01", "14022025|17": "int64 14022025"},
}

func TestInference(t *testing.T) {
	for name, cases := range inferences {
		for column, want := range cases {
			cells, locale := strings.Split(column, "|"), testLocales()[name]
			e := evidenceOf(cells, locale)
			typ, detail, _ := strings.Cut(want, " ")
			reading, notice := e.Reading(), e.Explain().Notice
			if reading.Type().String() != typ {
				t.Errorf("%s: %s is %s, want %s", name, column, reading.Type(), typ)
			} else if typ == "string" && (!strings.Contains(notice, detail) || detail == "" && notice != "") {
				t.Errorf("%s: %s has the notice %q, want %q", name, column, notice, detail)
			} else if w, err := inferredParser(reading, locale).Parse([]byte(cells[0])); typ != "string" && spellWords(reading.Type(), w) != detail {
				t.Errorf("%s: %s starts with %s, %v; want %s", name, column, spellWords(reading.Type(), w), err, detail)
			}
		}
	}
}

func inferredParser(r value.Reading, locale value.Locale) *value.Parser {
	p := r.Parser()
	p.Locale.Dates = locale.Dates
	return p
}

func TestJSONValuesKeepTheirKind(t *testing.T) {
	var numbers, words, dates value.Evidence
	numbers.AddNumber([]byte("12E3"))
	words.AddString([]byte("12"))
	words.AddString([]byte("14.03.2026"))
	dates.AddString([]byte("2026-03-14"))
	got := []schema.Kind{numbers.Reading().Kind, words.Reading().Kind, dates.Reading().Kind}
	if want := []schema.Kind{schema.Float64, schema.String, schema.Date}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func packCells(cells []string) *value.Cells {
	c := &value.Cells{Text: []byte(strings.Repeat("1", 30)), Stride: 1, Rows: len(cells)}
	for _, cell := range cells {
		c.Starts = append(c.Starts, uint32(len(c.Text)))
		c.Text = append(c.Text, cell...)
		c.Ends = append(c.Ends, uint32(len(c.Text)))
	}
	c.Text = append(c.Text, strings.Repeat("1", value.Slack)...)
	return c
}

var bulkTypes = []string{
	"bool", "int8", "uint16", "int64", "uint64", "float32", "float64", "decimal(5,2)", "decimal(38,3)", "decimal(24,20)", "decimal(76,40)",
	"date", "datetime(s)", "datetime", "timestamp(ms)", "timestamp(ns)",
}

// checkColumn checks that every cell fits the inferred type, and that neither
// order, merging nor reading in bulk changes a type or a value.
func checkColumn(t *testing.T, cells []string, locale value.Locale) {
	t.Helper()
	whole := evidenceOf(cells, locale)
	reading := whole.Reading()
	if reading.Kind != schema.String {
		for _, cell := range cells {
			text := value.Trim([]byte(cell))
			if _, err := inferredParser(reading, locale).Parse(text); err != nil && len(text) > 0 && !value.IsNullWord(text) {
				t.Fatalf("%q of %q: %v", cell, cells, err)
			}
		}
	}
	head, tail := cells[:len(cells)/2], cells[len(cells)/2:]
	reversed := evidenceOf(tail, locale)
	if reversed.Merge(evidenceOf(head, locale)); reversed.Reading() != reading {
		t.Fatalf("%q is %v, but %v in another order", cells, reading, reversed.Reading())
	}
	first := evidenceOf(head, locale)
	parsers := []*value.Parser{nil, inferredParser(first.Reading(), locale)}
	for _, name := range bulkTypes {
		typ, _ := schema.ParseType(name)
		p, _ := value.NewParser(schema.Field{Type: typ}, value.ParseRules{Stored: true, Locale: locale, Convention: first.Convention()})
		parsers = append(parsers, p)
	}
	for i, p := range parsers {
		total := evidenceOf(head, locale)
		total.Merge(readInBulk(t, tail, p, total.Seed(), locale))
		if total.Convention() != whole.Convention() || i < 2 && (total.Reading() != reading || total.Explain() != whole.Explain()) {
			t.Fatalf("%q under parser %d: %v %v in bulk, but %v %v", cells, i, total.Reading(), total.Explain(), reading, whole.Explain())
		}
	}
}

func readInBulk(t *testing.T, cells []string, p *value.Parser, e value.Evidence, locale value.Locale) *value.Evidence {
	t.Helper()
	var bulk value.Bulk
	var rest []int32
	out := make([]int64, len(cells))
	if p == nil {
		rest = bulk.Survey(packCells(cells), &e, &locale)
	} else {
		rest, _ = bulk.Read(packCells(cells), p, &e, &locale, out)
	}
	for row, cell := range cells {
		if slices.Contains(rest, int32(row)) {
			e.AddCell([]byte(cell), &locale)
		} else if p != nil && cell != "" && !value.IsNullWord([]byte(cell)) {
			w, err := p.Parse([]byte(cell))
			high := slices.Contains(bulk.Highs, value.High{Row: int32(row), Word: int64(w[1])})
			if err != nil || w.Int() != out[row] || w[1] != 0 && int64(w[1]) != out[row]>>63 && !high {
				t.Fatalf("%q is %d in bulk, but %d, %v by %+v", cell, out[row], w.Int(), err, p)
			}
		}
	}
	return &e
}

// randomCell fills a pattern's # with digits and ? with a digit or nothing, and now and then spoils it.
func randomCell(random *rand.Rand, pattern string) string {
	var cell []byte
	for _, c := range []byte(pattern) {
		switch {
		case random.IntN(300) == 0:
			cell = append(cell, "-+.,:0 eZ/"[random.IntN(10)])
		case c == '#' || c == '?' && random.IntN(2) == 0:
			cell = fmt.Append(cell, random.IntN(10))
		case c != '?':
			cell = append(cell, c)
		}
	}
	return string(cell)
}

func TestRandomColumns(t *testing.T) {
	families := [][]string{
		{"#??", "-#????", "1?????????", "9##############?", "9#################?", "", "0#", "+1##", "NA"},
		{"#?.#??", "-1??.###", "0.????#", "1???????.#???????", "0.###############????", "1##############.##", "#", "1.5e#", "1,###", "NaN", "-0.0"},
		{"#.######e-0#", "-#.##################E+##", "#e-##?", "1#e#", "#.###e#", "0.000#################???", "-1#.##############?", "#.5e", "1.5", "NULL"},
		{"1#########????", "-1#??.#######", "1#################.#", "1##########.", "-"},
		{"#?,#??", "-1??,###", "1?.###", "1.###,##", "1???????,#???????", "#"},
		{"20##-0#-2#", "1###-1#-3#", "0#.0#.20##", "2#/0#/20##", "0#/2#/20##", "20##-02-29", "####-##-##", "167#-0#-0#", "226#-1#-0#", "0#0#20##"},
		{"20##-0#-1# 1#:5#:##", "2###-12-31T2#:00:00.#????????", "20##-01-01T00:00:00.###000000", "20##-0#-1#", "20##-01-01 10:30"},
		{"20##-0#-1#T1#:5#:0#Z", "2###-12-31 20:00:00.#??????+0#:#0", "20##-01-01T00:00:00-1#", "20##-01-01T00:00:00+0#00", "20##-01-01T00:00:00.#########Z"},
		{"true", "FALSE", "True", "", "tru"},
	}
	locales := testLocales()
	random := rand.New(rand.NewPCG(7, 7))
	for range 6000 {
		family := families[random.IntN(len(families))]
		var patterns, cells []string
		for range 1 + random.IntN(3) {
			patterns = append(patterns, family[random.IntN(len(family))])
		}
		for range 2 + random.IntN(24) {
			cells = append(cells, randomCell(random, patterns[random.IntN(len(patterns))]))
		}
		checkColumn(t, cells, locales[[]string{"plain", "plain", "semicolons", "semicolons", "comma", "point", "american", "packed"}[random.IntN(8)]])
	}
}
