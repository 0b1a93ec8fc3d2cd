package sqldb

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var testSyntax = Syntax{NameQuote: `"`, Placeholder: "$", Numbered: true, NestedComments: true, DollarQuotes: true, Inert: regexp.MustCompile(`^(?:'[^']*'|--.*)`)}

func TestBind(t *testing.T) {
	for query, want := range map[string]string{
		"a = :a AND b IN (:b,:a)":         "a = $1 AND b IN ($2,$1)",
		"x::int, :a::int, a[i:j], y := 1": "x::int, $1::int, a[i:j], y := 1",
		"':a' -- :a\n:größe":              "':a' -- :a\n$1",
		"/* /* */ :a */ $q$ :a $q$ a$b$":  "/* /* */ :a */ $q$ :a $q$ a$b$",
		"/* :a":                           "/* :a",
	} {
		if got, _ := testSyntax.bind(query); got != want {
			t.Errorf("%q gives %q, want %q", query, got, want)
		}
	}
	if text, names := (Syntax{Placeholder: "?", Inert: testSyntax.Inert}).bind(":a, :b, :a"); text != "?, ?, ?" || !slices.Equal(names, []string{"a", "b", "a"}) {
		t.Errorf("got %q and %q", text, names)
	}
}

func TestUnboundParametersAreRefusedWithoutAConnection(t *testing.T) {
	db := New(Driver{Syntax: testSyntax})
	for query, want := range map[string]string{"SELECT :typo": ":typo", "SELECT :window_end": "--window", "SELECT :odd": "chan"} {
		if _, err := db.Query(query, map[string]any{"odd": make(chan int)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", query, err)
		}
	}
}

func FuzzTokensLoseNothing(f *testing.F) {
	f.Add("SELECT 'a', $x$ \xff /* :b")
	f.Fuzz(func(t *testing.T, text string) {
		if got := strings.Join(testSyntax.Tokens(text), ""); got != text {
			t.Fatalf("%q became %q", text, got)
		}
	})
}
