package process_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/process"
)

func where(t testing.TB, text string) *process.Filter {
	t.Helper()
	filter, err := process.NewFilter(text)
	if err != nil {
		t.Fatal(err)
	}
	return filter
}

func sample(t testing.TB) batchtest.Table {
	return table(t, `id: string, n: int64, u: uint8, f: float64, g: float32, d: decimal(22,2), s: string, ok: bool, day: date, at: timestamp,
		clock: time, "unit price": int64, o: struct<x: int64>, j: json, none: string, count: int64`,
		`{"id":"a","n":1,"u":1,"f":0.1,"g":0.1,"d":4400000000000000.07,"s":"O'Neil","ok":true,"day":"2026-03-01","at":"2026-03-01T23:00:00Z","clock":"09:30:00","unit price":5,"o":{"x":1},"j":5,"count":1}`,
		`{"id":"b","n":9007199254740993,"u":200,"f":9007199254740992.0,"g":2,"d":4400000000000000.08,"s":"50%","ok":false,"day":"2026-03-02","at":"2026-03-02T00:00:00Z","o":{},"j":"5"}`,
		`{"id":"c","n":-3,"f":"NaN","d":-3,"s":"größe"}`,
		`{"id":"d"}`)
}

var idPattern = regexp.MustCompile(`\{"id":"(.)"`)

// kept returns the ids of the rows that pass, or the error.
func kept(t *testing.T, filter *process.Filter) (ids string) {
	got := outcome(t, filter, sample(t))
	if strings.HasPrefix(got, "error") {
		return got
	}
	for _, match := range idPattern.FindAllStringSubmatch(got, -1) {
		ids += match[1]
	}
	return ids
}

var conditions = map[string]string{
	"n = 1": "a", "n == 1.0": "a", "n <> 1": "bc", "n != 1": "bc", "n>-3": "ab", "0 > n": "c", "n = '1'": "a", "count >= 1": "a",
	"n = 9007199254740993": "b", "n = 9007199254740992": "", "n < 100000000000000000000": "abc", "n < 1e300": "abc",
	"n > 0.5": "ab", "n <= -2.5": "c", "n >= -2.5": "ab", "n = 1.5": "", "n != 1.5": "abc", "u > -1": "ab", "u < 300": "ab",
	"f = 0.1": "a", "g = 0.1": "a", "g <= 0.1": "a", "f = 9007199254740993": "", "f > 0": "ab", "f != 0.1": "bc",
	"d = 4400000000000000.07": "a", "d > 4400000000000000.075": "b",
	"n > f": "ab", "n = d": "c", "n = u": "a", "n > `unit price`": "", `n < "unit price"`: "a",
	"not n = 1": "bc", "NOT (n = 1 OR n < 0)": "b", "not n = 1 and n > 0": "b", "not not ok": "a", "!ok": "b", "ok": "a", "ok = 1": "a",
	"n = 1 or id = 'd'": "ad", "not (n = 1 and id = 'a')": "bcd", "id = 'a' or id = 'b' and n < 0": "a", "n > 0 && n < 5 || n = -3": "ac",
	"n IS NULL": "d", "n is not null": "abc", "n == null": "d", "n != nil": "abc", "not n is null": "abc", "n > null": "", "o is null": "cd",
	"n IN (1, -3)": "ac", "n not in [1]": "bc", "n NOT IN (1, NULL)": "", "n in (1, null)": "a", "n in ()": "",
	"n in (1.0, 2, 2.5, 4, 5, 9007199254740992)": "a", "id not in ('a', 'b', 'x', 'y', 'z')": "cd", "d in (-3, 1, 2, 3, 4)": "c",
	"n between -3 and 1": "ac", "n not between 0 and 5 and n < 0": "c", "0 < n < 5": "a",
	"s = 'O''Neil'": "a", `s == "größe"`: "c", `"unit price" = 5`: "a", `"a" = id`: "a", "s > 'a'": "c",
	"s startsWith 'O'": "a", "s like 'gr%'": "c", "s NOT LIKE '%e%'": "b", "s like 'gr__e'": "c", `s like '%\%'`: "b", "s like '5.%'": "", "day like '2026-03%'": "ab",
	"day = '2026-03-02'": "b", "day > '2026-03-01 12:00'": "b", "day >= DATE '2026-03-02'": "b", "clock < '10:00'": "a",
	"at >= '2026-03-02'": "b", "at = '2026-03-02T00:00:00+01:00'": "a", "at < '2026-03-01 23:00:00.000000001'": "a", "at < '9999-12-31'": "ab",
	"o.x = 1": "a", "o.x is null": "bcd", `"o".x = 1`: "a", "j = 5": "a", "j = '5'": "b", "j != 5": "b", "none > 1": "",
}

func TestWhere(t *testing.T) {
	for text, want := range conditions {
		if got := kept(t, where(t, text)); got != want {
			t.Errorf("%s: kept %q, want %q", text, got, want)
		}
	}
}

func TestWhereNamesTheCauseOfAMistake(t *testing.T) {
	for text, want := range map[string]string{
		"": "expected tests", "n >": "expected tests", "n = 1 and": "expected tests", "(n = 1": "not closed", "n = 1)": "not opened",
		"s = 'x": "quote", "unit price = 1": "double quotes", "n + 1 > 2": "cannot read", "day > 2026-03-01": "'2026-03-01'", "n is 1": "IS takes",
	} {
		if _, err := process.NewFilter(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	for text, want := range map[string]string{
		"cuont = 1": `did you mean "count"`, "s = paid": "single quotes", "s > 5": "--type", "n = 'x'": "no number", "day > 2026": "in quotes",
		"day = '2026-02-30'": "write a date", "day = '2026-03-01T00:00:00Z'": "no zone", "day < at": "cannot compare", "o = 1": "IS NULL", "1 = 1": "no column",
	} {
		if got := kept(t, where(t, text)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %q", text, got, want)
		}
	}
}

func TestFilterRowsReadsTextAsTheColumnsType(t *testing.T) {
	for _, test := range []struct {
		column, operator string
		value            any
		want             string
	}{
		{"n", ">=", "1", "ab"}, {"n", "!=", 1, "bc"}, {"f", "==", 0.1, "a"}, {"ok", "==", "no", "b"}, {"ok", "==", true, "a"},
		{"day", "<", "2026-03-02", "a"}, {"s", "==", "50%", "b"}, {"unit price", "==", "05", "a"}, {"j", ">", "4", "a"},
	} {
		filter, err := process.NewFilterRows(test.column, test.operator, test.value)
		if err != nil {
			t.Fatal(err)
		}
		if got := kept(t, filter); got != test.want {
			t.Errorf("%v: kept %q", test, got)
		}
	}
	if _, err := process.NewFilterRows("n", "=>", 1); err == nil {
		t.Error("an unknown operator was accepted")
	}
}

// FuzzWhere checks that no text panics, and that no row passes both a condition and its negation.
func FuzzWhere(f *testing.F) {
	for text := range conditions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := process.NewFilter(text); err != nil {
			return
		}
		both, err := process.NewFilter("(" + text + ") and not (" + text + ")")
		if err != nil {
			return // past the limit on size
		}
		pushed(both)
		if got := kept(t, both); got != "" && !strings.HasPrefix(got, "error") {
			t.Errorf("%q and its negation both keep %s", text, got)
		}
	})
}
