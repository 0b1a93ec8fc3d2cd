package xlsxfmt

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// written is a workbook and what became of the rows.
type written struct {
	file     []byte
	rows     []string
	rejected []batch.BadRow
	notices  string
}

func write(t testing.TB, table batchtest.Table) (w written) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := batch.WithNotices(context.Background(), func(n batch.Notice) { w.notices += n.Message })
	step, err := limits{}.Bind(ctx, table.Schema)
	must(err)
	rows, err := step.Apply(ctx, batch.Batch{RecordBatch: table.Record})
	must(err)
	defer rows.Release()
	var file bytes.Buffer
	encoder, err := writer{defaultSheet}.Begin(ctx, &file, table.Schema)
	must(err)
	must(encoder.Write(rows))
	must(encoder.Finish())
	w.file, w.rejected, w.rows = file.Bytes(), rows.Rejected, batchtest.Table{Schema: table.Schema, Record: rows}.Rows()
	return w
}

// oneColumn returns a table of values given as text.
func oneColumn(t testing.TB, typ string, texts ...string) batchtest.Table {
	t.Helper()
	parsed, err := schema.ParseType(typ)
	if err != nil {
		t.Fatal(err)
	}
	field, column := schema.Field{Name: "v", Type: parsed}, vector.NewColumn(parsed, len(texts))
	for _, text := range texts {
		v, err := value.Convert(text, field, true)
		if err != nil || column.AppendValue(v) != nil {
			t.Fatalf("%s as %s: %v", text, typ, err)
		}
	}
	s := schema.New(field)
	table := batchtest.Table{Schema: s, Record: vector.FinishRecord(vector.ArrowSchema(s), []*vector.Column{column}, len(texts))}
	t.Cleanup(table.Release)
	return table
}

func open(t testing.TB, file []byte) *excelize.File {
	t.Helper()
	opened, err := excelize.OpenReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func TestCellsAsASpreadsheetShowsThem(t *testing.T) {
	for _, c := range []struct {
		typ, text, shown string
		isText           bool
	}{
		{"string", "=1+1", "=1+1", true},
		{"string", " 007 <&>_x0041_\r\n", " 007 <&>_x0041_\r\n", true},
		{"bool", "true", "TRUE", false},
		{"int64", "999999999999999", "999999999999999", false},
		{"int64", "1234567890123456", "1234567890123456", true},
		{"float64", "0.000123456789012345", "", false},
		{"float64", "0.30000000000000004", "0.30000000000000004", true},
		{"float64", "NaN", "NaN", true},
		{"decimal(20,2)", "1250.50", "1250.50", false},
		{"decimal(20,2)", "4400000000000000.07", "4400000000000000.07", true},
		{"date", "2026-03-14", "2026-03-14", false},
		{"date", "1899-12-31", "1899-12-31", true},
		{"datetime", "2026-03-14T09:30:00", "2026-03-14 09:30:00", false},
		{"datetime", "2026-03-14T09:30:00.000001", "2026-03-14T09:30:00.000001", true},
		{"timestamp", "2026-03-14T09:30:00+01:00", "2026-03-14 08:30:00 UTC", false},
		{"time", "09:30:00", "09:30:00", false},
		{"duration", "PT36H", "36:00:00", false},
	} {
		w := write(t, oneColumn(t, c.typ, c.text))
		file := open(t, w.file)
		shown, _ := file.GetCellValue(defaultSheet, "A2")
		kind, _ := file.GetCellType(defaultSheet, "A2")
		formula, _ := file.GetCellFormula(defaultSheet, "A2")
		if c.shown != "" && shown != c.shown || (kind == excelize.CellTypeInlineString) != c.isText || formula != "" {
			t.Errorf("%s %q is shown as %q, of type %v, with the formula %q", c.typ, c.text, shown, kind, formula)
		}
		if (w.notices != "") != (c.isText && c.typ != "string") {
			t.Errorf("%s %q: notices %q", c.typ, c.text, w.notices)
		}
		inferable := !c.isText && !slices.Contains([]string{"time", "duration", "decimal(20,2)"}, c.typ) || c.typ == "string"
		if got := read(t, w.file, format.ReadOptions{}); inferable && (got.Schema != "v: "+c.typ || got.Rows != w.rows[0]) {
			t.Errorf("%s %q came back as %+v", c.typ, c.text, got)
		}
	}
}

func TestHeaderIsBoldAndFrozen(t *testing.T) {
	file := open(t, write(t, oneColumn(t, "string")).file)
	id, _ := file.GetCellStyle(defaultSheet, "A1")
	style, _ := file.GetStyle(id)
	if panes, _ := file.GetPanes(defaultSheet); !style.Font.Bold || !panes.Freeze || panes.YSplit != 1 {
		t.Errorf("font %+v, panes %+v", style.Font, panes)
	}
}

func TestTextThatACellCannotHoldIsRejected(t *testing.T) {
	longest := strings.Repeat("é", excelize.TotalCellChars)
	w := write(t, oneColumn(t, "string", longest, longest+"x", strings.Repeat("😀", 16384), "a\x01", "_x0041_x0042_"))
	if got := read(t, w.file, format.ReadOptions{}); len(w.rejected) != 4 || got.Rows != `{"v":"`+longest+`"}` {
		t.Errorf("%d rows rejected, read back %.80s", len(w.rejected), got.Rows)
	}
}

func TestTooManyRows(t *testing.T) {
	s := schema.New(schema.Field{Name: "v"})
	encoder, err := writer{defaultSheet}.Begin(t.Context(), &bytes.Buffer{}, s)
	if err != nil {
		t.Fatal(err)
	}
	defer encoder.Discard()
	column := vector.NewColumn(schema.Type{}, 0)
	column.AppendNulls(excelize.TotalRows)
	rows := vector.FinishRecord(vector.ArrowSchema(s), []*vector.Column{column}, excelize.TotalRows)
	defer rows.Release()
	if err := encoder.Write(batch.Batch{RecordBatch: rows}); err == nil || !strings.Contains(err.Error(), "1048575 rows") {
		t.Errorf("error %v", err)
	}
}

func TestAnyTableComesBackGivenItsSchema(t *testing.T) {
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 1))
		table := batchtest.Random(r, batchtest.RandomSchema(r, 2), r.IntN(40))
		w := write(t, table)
		table.Release()
		got := read(t, w.file, format.ReadOptions{KeepEmptyRows: true, HeaderRow: "1"}, table.Schema.Fields()...)
		// A header's names lose their outer spaces, so only the values are compared.
		want := strings.Join(w.rows, " ")
		for _, name := range table.Schema.Names() {
			want = strings.ReplaceAll(want, fmt.Sprintf("%q:", name), fmt.Sprintf("%q:", strings.TrimSpace(name)))
		}
		if got.Rows != want {
			t.Fatalf("seed %d, %s:\n got %+v\nwant %s", seed, table.Schema, got, want)
		}
	}
}

// The reader's own walk over the XML must find the cells that excelize finds.
func TestReaderAgreesWithExcelize(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", " ", "é😀", "<&>\"'", "\n", "_x0041_", "_", "]]>", "</row>", "007"}
	made := excelize.NewFile()
	defer made.Close()
	for range 2000 {
		var v any = r.IntN(1000) - 500
		if r.IntN(2) == 0 {
			v = pieces[r.IntN(len(pieces))] + "-" + pieces[r.IntN(len(pieces))]
		}
		if err := made.SetCellValue(defaultSheet, cellName(r.IntN(40), 1+r.Int64N(200)), v); err != nil {
			t.Fatal(err)
		}
	}
	file, err := made.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	want, _ := open(t, file.Bytes()).GetRows(defaultSheet, excelize.Options{RawCellValue: true})
	reader, _ := newReader(format.ReadOptions{ChunkBytes: 500})
	p := parser{Options: reader.(tableReader).options}
	a, err := p.load(t.Context(), batchtest.Input("in", file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range a.spelled(1, int64(len(want))) {
		if padded := append(want[i], make([]string, a.width-len(want[i]))...); !slices.Equal(row.Cells, padded) { //nolint:gocritic // a padded copy
			t.Fatalf("row %d is %q, want %q", i+1, row.Cells, padded)
		}
	}
}

func BenchmarkWorkbook(b *testing.B) {
	var fields []schema.Field
	for _, kind := range []schema.Kind{schema.Int32, schema.Float32, schema.Bool, schema.UUID, schema.Int8} {
		fields = append(fields, schema.Field{Name: kind.String(), Type: kind.Type()})
	}
	table := batchtest.Random(rand.New(rand.NewPCG(1, 3)), schema.New(fields...), 20_000)
	defer table.Release()
	file := write(b, table).file
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			write(b, table)
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			if _, err := readOnce(file, format.ReadOptions{}, nil); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("read with excelize", func(b *testing.B) {
		for b.Loop() {
			if _, err := open(b, file).GetRows(defaultSheet, excelize.Options{RawCellValue: true}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
