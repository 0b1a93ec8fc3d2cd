package schemafile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/schemafile"
)

func TestWriteGivesBackWhatReadTook(t *testing.T) {
	const file = `columns:
  - {name: id, type: int64, nullable: false}
  - {name: "2026", type: "decimal(12,2)", truncate: true, default: 1.50, description: "Gross, in €"}
  - {name: "null", type: date, format: "%d.%m.%Y", default: "2026-03-14"}
  - {name: at, type: timestamp, tz: "Europe/Berlin"}
  - {name: tags, type: "list<string>", default: ["a"]}
  - {name: nothing, type: "null"}
`
	s, err := schemafile.Read("s.yaml", strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := schemafile.Write(&out, s); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(file, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestAnyNameAndRemarkSurvive(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"null", "010", "true", "1e3", "0x1", "<<", "a: b", "#", "1_0", "no"}))
	rapid.Check(t, func(t *rapid.T) {
		inner := schema.Field{Name: text.Draw(t, "inner"), Type: schema.Date.Type()}
		want := schema.New(schema.Field{Name: text.Draw(t, "name"), Type: schema.StructOf(inner), Remark: text.Draw(t, "remark")})
		var out strings.Builder
		if err := schemafile.Write(&out, want); err != nil {
			t.Fatal(err)
		}
		got, err := schemafile.Read("s.yaml", strings.NewReader(out.String()))
		if err != nil || !got.Equal(want) {
			t.Fatalf("%s: got %v, %v", &out, got, err)
		}
	})
}

func TestDefaultsAreReadAsTyped(t *testing.T) {
	for column, want := range map[string]string{
		"type: string, default: 010":                          `"010"`,
		"type: string, default: no":                           `"no"`,
		"type: string, default: 1.50":                         `"1.50"`,
		"type: string, default: 2026-03-14":                   `"2026-03-14"`,
		"type: int64, default: 010":                           `10`,
		"type: bool, default: no":                             `false`,
		"type: date, format: '%d.%m.%Y', default: 14.03.2026": `"2026-03-14"`,
		"type: 'decimal(20,2)', default: 4400000000000000.07": `4400000000000000.07`,
		"type: json, default: {b: 1.50, a: [x]}":              `{"b":1.50,"a":["x"]}`,
		"type: 'list<string>', default: [010, no]":            `["010","no"]`,
	} {
		s, err := schemafile.Read("s.yaml", strings.NewReader(fmt.Sprintf("columns: [{name: v, %s}]", column)))
		if err != nil {
			t.Errorf("%s: %v", column, err)
		} else if got := string(value.AppendJSON(nil, s.Fields()[0].Default)); got != want {
			t.Errorf("%s: got %s, want %s", column, got, want)
		}
	}
}

func TestEveryMistakeHasItsLine(t *testing.T) {
	_, err := schemafile.Read("s.yaml", strings.NewReader(`columns:
  - {name: a, type: integer}
  - {name: b, type: decimal(12,2)}
  - {name: c, type: date, nulable: false}
  - {name: d, type: int64, default: 2.75}
  - {name: e, type: timestamp, tz: Berlin}
  - {name: f, type: date, format: "%Q"}
  - {type: string}
`))
	for _, want := range []string{
		"s.yaml, line 2: columns[0].type:", "line 3: columns[1].type:", "needs quotes", `line 4: columns[2].nulable: unknown key; did you mean "nullable"?`,
		"line 5: columns[3].default:", "line 6: columns[4].tz:", "line 7: columns[5].format:", `line 8: columns[6]: the key "name" is missing`,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in:\n%v", want, err)
		}
	}
	_, err = schemafile.Read("s.yaml", strings.NewReader("columns:\n- {name: a, type: date}\n- {name: a, type: bool}"))
	if err == nil || !strings.Contains(err.Error(), "lines 2 and 3") {
		t.Errorf("a repeated column gave %v", err)
	}
}
