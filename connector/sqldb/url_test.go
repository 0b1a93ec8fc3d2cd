package sqldb

import (
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for location, want := range map[string][2]string{
		"postgres://u:p@h:5432/db?sslmode=disable":     {"postgres://u@h:5432/db", "p"},
		"PostgreSQL+psycopg2://u:a%40b@h1:1,h2:2/db":   {"postgres://u@h1:1,h2:2/db", "a@b"},
		"postgres://u:12/#@:%x@[::1]:5432/db?user=a@b": {"postgres://u@[::1]:5432/db", "12/#@:%x"},
		"postgres://u:a?b=c@h/db":                      {"postgres://u@h/db", "a?b=c"},
		"postgres://u:12?b@h/db":                       {"postgres://u@h/db", "12?b"},
		"postgres://h/db?password=a@b":                 {"postgres://h/db", ""},
		"postgres://u:p@/db?host=/run/x":               {"postgres://u@/db", "p"},
		"mariadb+mariadbconnector://u:p@h":             {"mysql://u@h/", "p"},
	} {
		parsed, _ := ParseURL(Scheme(location), location)
		if got := [2]string{parsed.String(), parsed.Password}; got != want {
			t.Errorf("%s gives %q, want %q", location, got, want)
		}
	}
	if _, err := ParseURL("mysql", "mysql://u:secret/db"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a URL without its host gave %v", err)
	}
	for _, location := range []string{"a.csv", "mysql:dump.csv", "s3://bucket/a", "sqlite", "C:/postgres://"} {
		if scheme := Scheme(location); scheme != "" {
			t.Errorf("%s is taken for %s", location, scheme)
		}
	}
}

func TestSplitName(t *testing.T) {
	for name, want := range map[string]Name{"t": {"", "t"}, "s.t.u": {"s", "t.u"}, `"v1.2"`: {"", "v1.2"}, `"a""b".c`: {`a"b`, "c"}, `my "t`: {"", `my "t`}} {
		if schema, table := SplitName(name); (Name{schema, table}) != want {
			t.Errorf("%s gives %q and %q", name, schema, table)
		}
	}
}
