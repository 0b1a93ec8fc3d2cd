package process_test

import (
	"context"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

// columns parses "name: type, ...".
func columns(text string) schema.Schema {
	t, err := schema.ParseType("struct<" + text + ">")
	if err != nil {
		panic(err)
	}
	return schema.New(t.Fields...)
}

// with returns the schema with one column's contract changed.
func with(s schema.Schema, name string, change func(*schema.Field)) schema.Schema {
	fields := append([]schema.Field{}, s.Fields()...)
	change(&fields[s.Index(name)])
	return schema.New(fields...)
}

// table builds a batch from JSON objects.
func table(t testing.TB, types string, rows ...string) batchtest.Table {
	t.Helper()
	s := columns(types)
	row := schema.Field{Type: schema.StructOf(s.Fields()...)}
	all := vector.NewColumn(row.Type, len(rows))
	for _, text := range rows {
		v, err := value.Convert(value.JSON(text), row, true)
		if err != nil || all.AppendConverted(v) != nil {
			t.Fatal(text, err)
		}
	}
	built := batchtest.Table{Schema: s, Record: vector.FinishRecord(vector.ArrowSchema(s), all.Children, len(rows))}
	t.Cleanup(built.Release)
	return built
}

// outcome applies a processor and spells, a line each, the resulting schema, the
// rows, the bad rows and the notices, or else the error.
func outcome(t testing.TB, p batch.Processor, in batchtest.Table) string {
	t.Helper()
	var notices []string
	ctx := batch.WithNotices(context.Background(), func(n batch.Notice) { notices = append(notices, "notice: "+n.Message) })
	step, err := p.Bind(ctx, in.Schema)
	if err != nil {
		return "error: " + err.Error()
	}
	b := batch.Batch{RecordBatch: in.Record, Origin: batch.RowOrigin("", 1, in.Schema, in.Record)}
	defer b.Origin.Release()
	if step.Apply == nil {
		step.Apply = func(_ context.Context, b batch.Batch) (batch.Batch, error) { return b.Reject(nil), nil }
	}
	out, err := step.Apply(ctx, b)
	if err != nil {
		return "error: " + err.Error()
	}
	defer out.Release()
	if out.Count() != b.Count() {
		t.Errorf("%d rows went in and %d are accounted for", b.Count(), out.Count())
	}
	lines := append([]string{step.Schema.String()}, batchtest.Table{Schema: step.Schema, Record: out.RecordBatch}.Rows()...)
	for _, bad := range out.Rejected {
		lines = append(lines, "bad: "+bad.Error())
	}
	return strings.Join(append(lines, notices...), "\n")
}

// expect compares an outcome line by line. A wanted line may end in "…".
func expect(t *testing.T, p batch.Processor, in batchtest.Table, want ...string) {
	t.Helper()
	got := strings.Split(outcome(t, p, in), "\n")
	same := len(got) == len(want)
	for i := 0; same && i < len(want); i++ {
		start, open := strings.CutSuffix(want[i], "…")
		same = got[i] == start || open && strings.HasPrefix(got[i], start)
	}
	if !same {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
