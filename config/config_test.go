package config_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/storage/local"
)

func validator() config.Validator {
	database := document.Descriptor{
		Type: "database",
		Options: []document.Option{
			{Name: "url", Type: document.URL}, {Name: "url_env", Type: document.Variable},
			{Name: "table_name", Required: true}, {Name: "parameters", Type: document.ScalarMap},
		},
		OneOf: [][]string{{"url", "url_env"}},
	}
	sample := document.Descriptor{Type: "sample", Options: []document.Option{
		{Name: "every", Type: document.Count}, {Name: "shuffle", Type: document.Bool}, {Name: "by", List: true},
	}}
	return config.Validator{Sources: []document.Descriptor{database}, Processors: []document.Descriptor{sample}, Sinks: []document.Descriptor{database}}
}

func validate(t *testing.T, text string) (*config.Config, error) {
	t.Helper()
	root, err := config.YAMLReader{}.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return validator().Validate("p.yaml", root)
}

const ends = "version: 1\nsource: {type: database, url_env: FROM, table_name: a}\nsink: {type: database, url_env: TO, table_name: b}\n"

func TestValidatorListsEveryMistake(t *testing.T) {
	_, err := validate(t, `version: 1
source:
  type: databse
  url_env: postgres://u:hunter2@h/db
  table: orders
processors:
  - {type: sample, every: -1, shuffle: maybe}
  - {type: sample, by: [a, [b]]}
  - {every: 2}
  - limit
sink: {type: database, url: x, url_env: Y, parameters: {a: [1]}}
partition: {column: at, every: days}
max_rejects: many
colour: red
`)
	want := `p.yaml, line 3: source.type: unknown type "databse"; did you mean "database"?
p.yaml, line 4: source.url_env: expected the name of an environment variable, such as WAREHOUSE_URL, and not its value
p.yaml, line 5: source.table: unknown key; did you mean "table_name"?
p.yaml, line 7: processors[0].every: expected a whole number, 0 or more
p.yaml, line 7: processors[0].shuffle: expected true or false, found text
p.yaml, line 8: processors[1].by[1]: expected text, found a list
p.yaml, line 9: processors[2]: give a "type": one of sample
p.yaml, line 10: processors[3]: expected a mapping with a "type", found text
p.yaml, line 11: sink.parameters.a: expected one value, found a list
p.yaml, line 11: sink: give only one of url and url_env
p.yaml, line 11: sink: the key "table_name" is missing
p.yaml, line 12: partition.every: "days" is not allowed; did you mean "day"?
p.yaml, line 13: max_rejects: "many" is neither a number of rows, such as 100, nor a share, such as 0.5%
p.yaml, line 14: colour: unknown key; expected one of version, source, processors, sink, partition, window, rejects, max_rejects, report, threads, dry_run, quiet`
	if err == nil {
		t.Fatal("no error")
	}
	if diff := cmp.Diff(want, err.Error()); diff != "" {
		t.Error(diff)
	}
}

func TestSettingsThatDependOnEachOther(t *testing.T) {
	for text, want := range map[string]string{
		ends + "max_rejects: 5": "line 4: max_rejects: bad rows need a place",
		ends + "partition: {column: at, every: day}\nwindow: 2026-02-30": "line 5: window:",
		ends + "partition: {column: at, every: day, tz: Mars}":           "line 4: partition:",
		ends + `report: "C:\temp\new.json"`:                              "single quotes",
		"version: 2\nsteps: []":                                          "reads version 1, not 2",
		strings.TrimPrefix(ends, "version: 1\n"):                         `the key "version" is missing`,
	} {
		if _, err := validate(t, text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want only %q", text, err, want)
		}
	}
}

func TestConfigTravelsAsJSON(t *testing.T) {
	first, err := validate(t, ends+"processors: [{type: sample, by: [010, no], shuffle: yes}]\npartition: {column: at, every: day}")
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(first)
	if err != nil {
		t.Fatal(err)
	}
	root, err := config.JSONReader{}.Read(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	second, err := validator().Validate("", root)
	if err != nil {
		t.Fatal(err)
	}
	sample := second.Processors[0]
	if !cmp.Equal(sample.Get("by").Texts(), []string{"010", "no"}) || !sample.Get("shuffle").Bool() ||
		!second.Scheme.Equal(first.Scheme) || len(second.Variables()) != 2 {
		t.Errorf("%s came back as %+v", text, second)
	}
}

func TestPasswordsStayHidden(t *testing.T) {
	for _, url := range []string{
		"postgres://u:hunter2@h/db", "postgres://u:a@hunter2/x@h/db", "mysql://:hunter2@h", "postgres://u:my hunter2@h/db",
		"postgres://h/db?user=u&password=hunter2&a=b", "host=h sslpassword=hunter2", "azblob://c/x.csv?sig=hunter2",
		"postgres:/u:hunter2@h/db", "root:hunter2@tcp(h:3306)/db",
	} {
		if hidden := config.HidePasswords(`cannot open "` + url + `": refused`); strings.Contains(hidden, "hunter2") || !strings.HasSuffix(hidden, ": refused") {
			t.Errorf("%s is shown as %s", url, hidden)
		}
		c, err := validate(t, strings.Replace(ends, "url_env: TO", "url: '"+url+"'", 1))
		if err != nil {
			t.Fatal(err)
		}
		if text, err := json.Marshal(c); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s is serialised as %s, %v", url, text, err)
		}
	}
	for _, plain := range []string{"postgres://u@h:5432/db", "s3://bucket/token=a/x.csv", "http://h:9000/a: no user a@b"} {
		if hidden := config.HidePasswords(plain); hidden != plain {
			t.Errorf("%s is shown as %s", plain, hidden)
		}
	}
}

func TestLoaderChoosesTheReaderAndNamesTheFile(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"p.yaml", "p.JSON"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("a: 1"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	loader := config.Loader{Files: local.FileSystem{Base: dir}}
	if root, err := loader.Load(t.Context(), "p.yaml"); err != nil || root.Get("a").Int() != 1 {
		t.Errorf("got %v, %v", root, err)
	}
	if _, err := loader.Load(t.Context(), "p.JSON"); err == nil || !strings.HasPrefix(err.Error(), "p.JSON, line 1: ") {
		t.Errorf("YAML in a JSON file gave %v", err)
	}
	if _, err := loader.Load(t.Context(), "absent.yaml"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("an absent file gave %v", err)
	}
}
