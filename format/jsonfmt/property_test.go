package jsonfmt

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
)

func TestOwnOutputReadsBackGivenItsSchema(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 1))
		table := batchtest.Random(r, batchtest.RandomSchema(r, 3), 1+r.IntN(30))
		want := table.Rows()
		table.Release()
		request := batch.Request{Declared: table.Schema.Fields()}
		for _, text := range []string{strings.Join(want, "\n"), "[" + strings.Join(want, ",") + "]"} {
			if got := (reading{request: request}).read(t, text); !slices.Equal(got.Rows, want) {
				t.Fatalf("seed %d, %s:\n got %v\nwant %v\n%v %s", seed, table.Schema, got.Rows, want, got.Rejected, got.Err)
			}
		}
	}
}

// randomValue mostly keeps one kind for each key, so that columns get types.
func randomValue(r *rand.Rand, kind, depth int) string {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	if r.IntN(40) == 0 {
		kind = r.IntN(6)
	}
	var items []string
	switch {
	case r.IntN(8) == 0:
		return "null"
	case kind == 0:
		return pick("0", "-7", "123456789", "9223372036854775807", "-9223372036854775809")
	case kind == 1:
		return pick("1.5", "-0.0", "1e21", "2E-3", "0.1", "100", "4400000000000000.07")
	case kind == 2:
		return pick(`""`, `"a"`, `"q\"\\"`, `"é😀"`, `"\u00e9\ud83d\ude00\t"`, `"more than sixteen bytes, {[ and on"`)
	case kind == 3 || depth == 0:
		return pick("true", "false")
	case kind == 4:
		for range r.IntN(4) {
			items = append(items, randomValue(r, depth*5%6, depth-1))
		}
		return "[" + strings.Join(items, pick(",", " , ")) + "]"
	}
	return randomObject(r, depth-1)
}

func randomObject(r *rand.Rand, depth int) string {
	keys := []string{"a", "", `\u00e9`, "a key of more than sixteen bytes", "a key of more than sixteen bytes too", "o"}
	var items []string
	for _, kind := range r.Perm(len(keys))[:r.IntN(len(keys)+1)] {
		items = append(items, fmt.Sprintf(`"%s":%s%s`, keys[kind], " "[:r.IntN(2)], randomValue(r, kind, depth)))
	}
	return "{" + strings.Join(items, ", "[:1+r.IntN(2)]) + "}"
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 2))
		var records []string
		for range 1 + r.IntN(25) {
			record := []byte(randomObject(r, 3))
			if r.IntN(6) == 0 {
				const damage = `{}[]",:\0e-. x`
				record[r.IntN(len(record))] = damage[r.IntN(len(damage))]
			}
			records = append(records, string(record))
		}
		checkLines(t, records)
	}
}

// Long columns are parsed in bulk, and chunks of a record or two value by value.
func TestBulkParsingChangesNothing(t *testing.T) {
	families := [][]string{
		{"0", "-0", "7", "-128", "300", "123456789", "1.5", "1.250", "-0.0", "12.0", "12E3", "1e-7", "0.1234567890123456", "NaN",
			"9007199254740993", "9223372036854775808", "4400000000000000.07", "0.10000000000000001", "-70000000000000000001", "null"},
		{`"2026-03-14"`, `"2024-02-29"`, `"2025-02-29"`, `"0001-01-01"`, `"2026-03-14T09:30:00"`, `"2026-03-14 09:30:00.25"`, `"2026-03-14T09:30:00Z"`,
			`"2026-03-14T09:30:00.123456789+01:00"`, `"2026-03-14T09:30:00\u002B01:00"`, `"14.03.2026"`, `"12"`, `""`, "null"},
	}
	types := []string{"int8", "uint32", "float32", "float64", "decimal(6,2)", "date", "datetime(ms)", "timestamp"}
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 4))
		family := families[seed%2]
		few, values := r.Perm(len(family))[:1+r.IntN(3)], make([]string, 50)
		for i := range values {
			values[i] = family[few[r.IntN(1+i*len(few)/len(values))]]
		}
		checkLines(t, strings.Split(column(values...), "\n"))
		reading{dialect: lines, request: batch.Request{Declared: declare("v", types[r.IntN(len(types))])}}.read(t, column(values...))
	}
}

func FuzzLines(f *testing.F) {
	f.Add(`{"a":1,"b":[{"c":"\u00e9"},null]}` + "\n" + `{"a":-2.5e3,"b":{}}`)
	f.Add(strings.Repeat("\xA0", 80)) // no character starts in its excerpt
	f.Add(`{"a":"\ud83d\ude00","a":true}`)
	f.Fuzz(func(t *testing.T, text string) {
		checkLines(t, strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }))
	})
}

func FuzzDocuments(f *testing.F) {
	f.Add("[{\"a\":1},\r\n {\"a\":[2]}]", "")
	f.Add(`{"x":[1,{}],"a":[{"b":"]"}]}`, "a")
	f.Fuzz(func(t *testing.T, text, records string) {
		reading{options: format.ReadOptions{Records: records}}.read(t, text)
	})
}

var (
	// differing matches what this reader takes or respells and encoding/json does not.
	differing = regexp.MustCompile(`NaN|Infinity|\x{feff}|\d-\d|\\u00(2[dD]|3)|[eE][-+]?\d{4}`)
	stricter  = regexp.MustCompile(`appears twice|lone surrogate|100 deep`)
)

// checkLines wants a row for each line that encoding/json takes, with the same values.
func checkLines(t *testing.T, records []string) {
	t.Helper()
	text := "{}\n" + strings.Join(records, "\n")
	got := reading{dialect: lines}.read(t, text)
	if differing.MatchString(text) {
		return
	}
	rows, rejected := got.Rows[1:], got.Rejected
	for i, record := range records {
		valid := json.Valid([]byte(record)) && utf8.ValidString(record) && strings.TrimSpace(record)[0] == '{'
		switch {
		case strings.Trim(record, " \t") == "":
		case len(rejected) > 0 && rejected[0].Line == int64(i+2):
			if valid && !stricter.MatchString(rejected[0].Cause) {
				t.Fatalf("%s was rejected: %s", record, rejected[0].Cause)
			}
			rejected = rejected[1:]
		case !valid || !sameValue(decode(t, record), decode(t, rows[0])):
			t.Fatalf("%s was read as %s", record, rows[0])
		default:
			rows = rows[1:]
		}
	}
}

func decode(t *testing.T, text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

// sameValue lets got have null for a key that want lacks, and respell numbers.
func sameValue(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key := range want {
			_, has := got[key]
			ok = ok && has
		}
		for key, value := range got {
			ok = ok && sameValue(want[key], value)
		}
		return ok
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(want, got, sameValue)
	case json.Number:
		got, ok := got.(json.Number)
		return ok && sameNumber(want, got)
	}
	return want == got
}

// sameNumber also takes a float printed long, in 17 digits or more, as its shortest spelling.
func sameNumber(want, got json.Number) bool {
	a, _ := new(big.Rat).SetString(want.String())
	b, _ := new(big.Rat).SetString(got.String())
	x, _ := a.Float64()
	y, _ := b.Float64()
	mantissa, _, _ := strings.Cut(strings.ToLower(want.String()), "e")
	digits := len(strings.TrimLeft(strings.ReplaceAll(mantissa, ".", ""), "-0"))
	long, _ := new(big.Rat).SetString(fmt.Sprintf("%.*e", max(digits-1, 0), y))
	return a.Cmp(b) == 0 || x == y && long != nil && a.Cmp(long) == 0
}

func BenchmarkRead(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 3))
	var events, ragged []string
	for i := range 100_000 {
		events = append(events, fmt.Sprintf(`{"id":%d,"at":"2026-03-01T00:00:%02dZ","user":{"id":%d,"country":"JP"},"path":"/amber/engine","ms":%d}`,
			i, i%60, r.IntN(1e6), r.IntN(5000)))
		ragged = append(ragged, randomObject(r, 2))
	}
	for name, text := range map[string]string{
		"lines":  strings.Join(events, "\n"),
		"array":  "[" + strings.Join(events, ",") + "]",
		"ragged": strings.Join(ragged, "\n"),
	} {
		b.Run(name, func(b *testing.B) { benchmarkRead(b, []byte(text)) })
	}
}

func benchmarkRead(b *testing.B, text []byte) {
	reader, _ := document.newReader(format.ReadOptions{})
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		stream, err := reader.Read(b.Context(), batchtest.Input("in", text), batch.Request{})
		if err != nil {
			b.Fatal(err)
		}
		for _, err := range stream.Batches() {
			if err != nil {
				b.Fatal(err)
			}
		}
		_ = stream.Close()
	}
}
