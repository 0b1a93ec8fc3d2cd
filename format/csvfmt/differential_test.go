package csvfmt_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft-data/weft/batch"
)

// cellsOf returns rows of text whose columns are named a, b and c. Null is "".
func cellsOf(t *testing.T, rows []string) (cells [][]string) {
	t.Helper()
	for _, row := range rows {
		var r struct{ A, B, C string }
		if err := json.Unmarshal([]byte(row), &r); err != nil {
			t.Fatal(err)
		}
		cells = append(cells, []string{r.A, r.B, r.C})
	}
	return cells
}

// checkAgainstStandard compares with encoding/csv on the text that it accepts. It
// changes carriage returns, so text with any is left out.
func checkAgainstStandard(t *testing.T, body string) {
	t.Helper()
	text := "a,b,c\n" + body
	want, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || strings.Contains(text, "\r") || !utf8.ValidString(text) {
		return
	}
	got := readEveryWay(t, options{Text: true, KeepEmptyRows: true, HeaderRow: "1", Delimiter: ","}, batch.Request{}, text)
	if !slices.EqualFunc(cellsOf(t, got.Rows), want[1:], slices.Equal) {
		t.Fatalf("%q: got %q %q %s, want %q", text, got.Rows, got.Rejected, got.Error, want[1:])
	}
}

func randomText(random *rand.Rand, pieces []string, most int) string {
	var text strings.Builder
	for range random.IntN(1 + random.IntN(most)) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestReaderAgreesWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"x", "word ", "é良", ",", `"`, "\n", `""`}
	for round := range 150 {
		var text strings.Builder
		writer := csv.NewWriter(&text)
		for range 1 + random.IntN(20) + round/148*4000 {
			_ = writer.Write([]string{randomText(random, pieces, 4), randomText(random, pieces, 50), randomText(random, pieces[:3], 4)})
		}
		writer.Flush()
		checkAgainstStandard(t, text.String())
	}
}

// splitByHand is the dialect's rules, one byte at a time. A bad record is nil.
func splitByHand(text string, escapes, spaced bool) (records [][]string) {
	var cells []string
	var cell, after string
	var quoted, inside, bad bool
	resume := 0 // after the line on which the last quote opened
	for i := 0; i < len(text); i++ {
		c, next := text[i], (text + " ")[i+1]
		literal := text[i : i+1]
		switch {
		case escapes && c == '\\' && strings.IndexByte("\\\",\r\n", next) >= 0, inside && c == '"' && next == '"':
			literal = string(next)
			i++
		case c == '"' && (inside || !quoted && cell == ""):
			quoted, inside, resume = true, !inside, 0
			continue
		case inside:
			if resume == 0 && (c == '\n' || c == '\r') {
				resume = i + 1
			}
		case c == ' ' && spaced && !quoted && cell == "":
			continue
		case c == ',' || c == '\n' || c == '\r':
			if spaced && !quoted {
				cell = strings.TrimRight(cell, " ")
			}
			cells, bad = append(cells, cell), bad || strings.Trim(after, " ") != ""
			if blank := len(cells) == 1 && !quoted && strings.Trim(cell, " ") == ""; c != ',' {
				if bad {
					records = append(records, nil)
				} else if !blank {
					records = append(records, cells)
				}
				cells, bad = nil, false
			}
			cell, after, quoted = "", "", false
			continue
		}
		if quoted && !inside {
			after += literal
		} else {
			cell += literal
		}
	}
	if quoted || cell != "" || cells != nil {
		records = append(records, nil)
	}
	if inside && resume > 0 && strings.Trim(text[resume:], ", \r\n") != "" {
		records = append(records, splitByHand(text[resume:], escapes, spaced)...)
	}
	return records
}

func TestMalformedTextFollowsTheRules(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	pieces := []string{"x", "some words", ",", ",", `,"`, `",`, `"`, `""`, " ", "\n", "\n", "\r", "\r\n", `\`}
	for round := range 500 {
		escapes, spaced := round%4 == 1, round%3 == 1
		o, header := options{Text: true, KeepEmptyRows: true, PadRagged: true, HeaderRow: "1", Delimiter: ","}, "a,b,c\nx,x,x\n"
		if escapes {
			o.Escape = `\`
		}
		if spaced {
			header = "a, b, c\nx,x,x\n"
		}
		text := header + randomText(random, pieces, 120) + "\n"
		var want [][]string
		bad := 0
		for _, record := range splitByHand(text, escapes, spaced)[1:] {
			switch {
			case len(record) > 3 && strings.Trim(strings.Join(record, ""), " ") == "":
				want = append(want, make([]string, 3))
			case record == nil || len(record) > 3:
				bad++
			default:
				want = append(want, append(record, "", "")[:3])
			}
		}
		got := readEveryWay(t, o, batch.Request{}, text)
		if !slices.EqualFunc(cellsOf(t, got.Rows), want, slices.Equal) || len(got.Rejected) != bad {
			t.Fatalf("%q (%+v):\ngot  %q, %q %s\nwant %q and %d bad", text, o, cellsOf(t, got.Rows), got.Rejected, got.Error, want, bad)
		}
	}
}

// optionsOf gives each bit a meaning, so that a fuzzer can try them all.
func optionsOf(bits uint16) (o options) {
	for bit, set := range []func(){
		func() { o.NoHeader = true }, func() { o.PadRagged = true }, func() { o.KeepEmptyRows = true }, func() { o.SkipFooter = 2 },
		func() { o.Escape = `\` }, func() { o.Quote = "none" }, func() { o.Delimiter = "§" }, func() { o.HeaderRow = "2-3" },
		func() { o.Range = "B2:D9" }, func() { o.Decimal = "," }, func() { o.DateFormat = "%d%m%Y" }, func() { o.Nulls = []string{"", "x"} },
	} {
		if bits>>bit&1 == 1 {
			set()
		}
	}
	return o
}

func TestAnyTextReadsTheSameEveryWay(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	cells := []string{"", "", "1", "1.250", "3,5", "007", "x", "Total", "NA", "04/05/2025", "23/05/2025", `"a` + "\n" + `"`, `""`, `"`, `\`, " ", "\xff"}
	for range 500 {
		var text strings.Builder
		width, delimiter := 1+random.IntN(4), []string{",", ";", ", ", "§"}[random.IntN(4)]
		for range random.IntN(30) {
			for column := range width + random.IntN(20)/19 {
				fmt.Fprint(&text, []string{"", delimiter}[min(column, 1)], cells[random.IntN(1+random.IntN(len(cells)))])
			}
			text.WriteString([]string{"\n", "\r\n", "\r"}[random.IntN(3)])
		}
		request := batch.Request{Declared: declared(t, "x: float64, column_2: date")[:random.IntN(3)]}
		readEveryWay(t, optionsOf(uint16(random.Uint32()&random.Uint32()&random.Uint32())), request, text.String())
	}
}

func FuzzReader(f *testing.F) {
	f.Add("1,\"x\"\"\n\",2.5\n,,\n", uint16(0))
	f.Add("sep=;\rT\rk;v\r1.250,5;14.03.2026\rTotal;\r", uint16(8))
	f.Fuzz(func(t *testing.T, text string, bits uint16) {
		checkAgainstStandard(t, text)
		readEveryWay(t, optionsOf(bits), batch.Request{}, text)
	})
}
