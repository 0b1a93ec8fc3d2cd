package schema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/schema"
)

func parse(t *testing.T, text string) schema.Type {
	t.Helper()
	typ, err := schema.ParseType(text)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func TestTypeSpelling(t *testing.T) {
	for typed, want := range map[string]string{
		"int64":                      "int64",
		" Decimal( 12 , 2 ) ":        "decimal(12,2)",
		"timestamp(us)":              "timestamp",
		"duration(NS)":               "duration(ns)",
		"map<string, list<time(s)>>": "map<string,list<time(s)>>",
		"union<int64, string>":       "union<int64,string>",
		`struct<größe:bool,"p q": struct<"": json>>`: `struct<größe: bool, "p q": struct<"": json>>`,
	} {
		if got := parse(t, typed).String(); got != want {
			t.Errorf("%q reads as %q, want %q", typed, got, want)
		}
	}
}

func TestBadTypes(t *testing.T) {
	for text, want := range map[string]string{
		"integer":                      "int64",
		"":                             "not one of",
		"decimal":                      "decimal(12,2)",
		"decimal(77,0)":                "1 to 76",
		"decimal(2,3)":                 "scale",
		"time(min)":                    "unit",
		"list<int64":                   `">"`,
		"map<string>":                  "a map two",
		"struct<a: int8, a: int8>":     "twice",
		"int64 x":                      "unexpected",
		strings.Repeat("list<", 10000): "100 deep",
	} {
		if _, err := schema.ParseType(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %.200v, want an error with %q", text, err, want)
		}
	}
}

func FuzzParseType(f *testing.F) {
	f.Add(`struct<a: list<decimal(9,2)>, "b c": map<string,timestamp(ns)>>`)
	f.Fuzz(func(t *testing.T, text string) {
		typ, err := schema.ParseType(text)
		if err != nil {
			return
		}
		if again := parse(t, typ.String()); !again.Equal(typ) {
			t.Errorf("%s reads back as %s", typ, again)
		}
	})
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		want, have []string
		found      []int
	}{
		{[]string{"k", "v"}, []string{" V ", "k"}, []int{1, 0}},
		{[]string{"v"}, []string{"V", "v"}, []int{1}},
		{[]string{"id"}, []string{"ID", "Id"}, []int{-1}},
		{[]string{"ID", "Id"}, []string{"id"}, []int{-1, -1}},
		{[]string{"A", "a"}, []string{"A"}, []int{0, -1}},
	} {
		if got := schema.Match(c.want, c.have); !slices.Equal(got, c.found) {
			t.Errorf("Match(%q, %q) = %v, want %v", c.want, c.have, got, c.found)
		}
	}
}

func TestCommon(t *testing.T) {
	for _, c := range [][3]string{
		{"null", "date", "date"},
		{"int8", "int32", "int32"},
		{"int8", "uint16", "int32"},
		{"int64", "uint64", "decimal(20,0)"},
		{"int64", "float32", "float64"},
		{"int32", "decimal(5,3)", "decimal(13,3)"},
		{"date", "datetime(ms)", "datetime(ms)"},
		{"timestamp", "timestamp(ns)", "timestamp(ns)"},
		{"list<null>", "list<bool>", "list<bool>"},
		{"struct<a: int8>", "struct<a: int64, b: string>", "struct<a: int64, b: string>"},
		{"decimal(76,0)", "decimal(2,1)", ""},
		{"datetime", "timestamp", ""},
		{"int64", "string", ""},
		{"list<int64>", "list<string>", ""},
	} {
		for _, pair := range [][2]string{{c[0], c[1]}, {c[1], c[0]}} {
			got, ok := schema.Common(parse(t, pair[0]), parse(t, pair[1]))
			if ok != (c[2] != "") || ok && got.String() != c[2] {
				t.Errorf("Common(%s, %s) = %s, %t; want %q", pair[0], pair[1], got, ok, c[2])
			}
		}
	}
}
