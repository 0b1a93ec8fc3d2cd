package jsonfmt_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/jsonfmt"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func writtenAsJSON(t *testing.T, newWriter func(format.WriteOptions) (batch.Writer, error), table batchtest.Table) string {
	t.Helper()
	writer, err := newWriter(format.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return string(table.Encode(t, writer))
}

func TestWritersGiveValidJSONWithEveryRow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 200 {
		table := batchtest.Random(r, batchtest.RandomSchema(r, 2), round)
		want := table.Rows()
		var records []json.RawMessage
		if err := json.Unmarshal([]byte(writtenAsJSON(t, jsonfmt.NewWriter, table)), &records); err != nil {
			t.Fatal(table.Schema, err)
		}
		if !slices.EqualFunc(records, want, func(got json.RawMessage, want string) bool { return string(got) == want }) {
			t.Errorf("the array holds %s, want %s", records, want)
		}
		if got := writtenAsJSON(t, jsonfmt.NewLinesWriter, table); got != strings.Join(append(want, ""), "\n") {
			t.Errorf("the lines are %s, want %s", got, want)
		}
		table.Release()
	}
}

func TestWriterSpellings(t *testing.T) {
	for _, test := range []struct {
		typ       schema.Type
		converted any
		want      string
	}{
		{schema.Float64.Type(), math.NaN(), `"NaN"`},
		{schema.Float32.Type(), float32(math.Inf(-1)), `"-Infinity"`},
		{schema.DecimalOf(20, 2), value.NewDecimal(440000000000000007, 2), `4400000000000000.07`},
		{schema.Bytes.Type(), []byte{0, 255}, `"AP8="`},
		{schema.Timestamp.Type(), value.InstantAt(1500, schema.Millisecond), `"1970-01-01T00:00:01.5Z"`},
		{schema.JSON.Type(), value.JSON("{\n \"a\": 1.50\n}"), `{"a":1.50}`},
		{schema.JSON.Type(), value.JSON(`not "json`), `"not \"json"`},
		{schema.MapOf(schema.Int8.Type(), schema.Bool.Type()), value.Map{{Key: int8(1)}}, `{"1":null}`},
	} {
		s := schema.New(schema.Field{Name: "v", Type: test.typ})
		table := batchtest.Table{Schema: s, Record: vector.NewRecord(vector.ArrowSchema(s), []arrow.Array{vector.Constant(test.typ, test.converted)}, 1)}
		if got := writtenAsJSON(t, jsonfmt.NewLinesWriter, table); got != `{"v":`+test.want+"}\n" {
			t.Errorf("%s: got %s, want %s", test.typ, got, test.want)
		}
		table.Release()
	}
}

func TestStructsAreSpelledAlikeWithAndWithoutNulls(t *testing.T) {
	typ, err := schema.ParseType("struct<a: struct<b: int64, c: struct<d: string>>, e: bool>")
	if err != nil {
		t.Fatal(err)
	}
	const full = `{"a":{"b":1,"c":{"d":"\""}},"e":true}`
	for _, last := range []string{full, `{"a":{"b":null,"c":{"d":null}},"e":null}`, `{"a":{"b":2,"c":null},"e":false}`, `{"a":null,"e":false}`, "null"} {
		column, want := vector.NewColumn(typ, 0), ""
		for _, text := range append(slices.Repeat([]string{full}, 99), last) {
			cell, err := value.JSON(text).Decode()
			if err == nil {
				err = column.AppendValue(cell)
			}
			if err != nil {
				t.Fatal(err)
			}
			want += `{"v":` + text + "}\n"
		}
		s := schema.New(schema.Field{Name: "v", Type: typ})
		table := batchtest.Table{Schema: s, Record: vector.FinishRecord(vector.ArrowSchema(s), []*vector.Column{column}, 100)}
		if got := writtenAsJSON(t, jsonfmt.NewLinesWriter, table); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		table.Release()
	}
}
