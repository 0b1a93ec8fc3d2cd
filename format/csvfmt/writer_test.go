package csvfmt_test

import (
	"encoding/csv"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/csvfmt"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func writtenAsCSV(t *testing.T, table batchtest.Table, delimiter string) string {
	t.Helper()
	writer, err := csvfmt.NewWriter(format.WriteOptions{Delimiter: delimiter})
	if err != nil {
		t.Fatal(err)
	}
	return string(table.Encode(t, writer))
}

func TestWriterAgreesWithEncodingCSV(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 300 {
		fields := append(batchtest.RandomSchema(r, 2).Fields(), schema.Field{Name: "last", Type: schema.String.Type()})
		table := batchtest.Random(r, schema.New(fields...), r.IntN(300))
		delimiter := []rune(",\t;.-1§")[round%7]
		reader := csv.NewReader(strings.NewReader(writtenAsCSV(t, table, string(delimiter))))
		reader.Comma = delimiter
		records, err := reader.ReadAll()
		if err != nil || int64(len(records)) != 1+table.Record.NumRows() {
			t.Fatalf("%s: %d records, %v", table.Schema, len(records), err)
		}
		for c, field := range fields {
			text := vector.Text(field.Type, table.Record.Column(c))
			for row, record := range records {
				want := field.Name
				if row > 0 { // encoding/csv drops the CR of a CRLF even inside quotes
					want = strings.ReplaceAll(string(text(nil, row-1)), "\r\n", "\n")
				}
				if record[c] != want {
					t.Fatalf("%s, line %d: got %q, want %q", field.Type, row+1, record[c], want)
				}
			}
		}
		table.Release()
	}
}

func TestWriterQuotesOnlyWhatCouldBeMisread(t *testing.T) {
	for want, names := range map[string][]string{
		"a\n\n\"\"\n\" \"\n\"x;y\"\n\"x,\"\"y\"\nz\n":                                {"a"},
		"\"a;b\",\" c\"\n,\n\"\",\"\"\n , \nx;y,x;y\n\"x,\"\"y\",\"x,\"\"y\"\nz,z\n": {"a;b", " c"},
	} {
		var fields []schema.Field
		var columns []arrow.Array
		for _, name := range names {
			column := vector.NewColumn(schema.String.Type(), 0)
			column.AppendNull()
			for _, text := range []string{"", " ", "x;y", `x,"y`, "z"} {
				column.AppendString(text)
			}
			fields, columns = append(fields, schema.Field{Name: name, Type: column.Type()}), append(columns, column.Finish())
		}
		s := schema.New(fields...)
		table := batchtest.Table{Schema: s, Record: vector.NewRecord(vector.ArrowSchema(s), columns, 6)}
		if got := writtenAsCSV(t, table, ""); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		table.Release()
	}
}

func TestWriterRefusesUnusableDelimiters(t *testing.T) {
	for _, delimiter := range []string{`"`, "\n", "ab", "\xff"} {
		if _, err := csvfmt.NewWriter(format.WriteOptions{Delimiter: delimiter}); err == nil {
			t.Errorf("%q was accepted", delimiter)
		}
	}
}
