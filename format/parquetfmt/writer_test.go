package parquetfmt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/google/go-cmp/cmp"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func TestDictionaryIsUsedWhereItPays(t *testing.T) {
	const rows = 70_000
	r := rand.New(rand.NewPCG(1, 1))
	later := func(first, then func(int) any) func(int) any {
		return func(row int) any {
			if row < rows/2 {
				return first(row)
			}
			return then(row)
		}
	}
	small, any64 := func(int) any { return r.IntN(200) - 100 }, func(int) any { return r.Int64() }
	for _, c := range []struct {
		name, typ, want string
		cell            func(row int) any
	}{
		{"small integers", "int64", "indexed", small},
		{"integers that widen", "int32", "indexed", later(small, func(int) any { return r.IntN(50) << 20 })},
		{"both ends of the range", "int64", "indexed", func(int) any { return pickOne[int64](r, math.MinInt64, math.MaxInt64, 0) }},
		{"ten thousand values", "int64", "indexed", func(int) any { return r.IntN(10_000) }},
		{"round floats", "float64", "indexed", func(int) any { return float64(r.IntN(3000)) / 4 }},
		{"words of every length", "string", "indexed", func(int) any { return strings.Repeat("\x00", r.IntN(30)) + pickOne(r, "", "a", "b") }},
		{"names that differ in one byte", "string", "indexed", func(int) any {
			name := bytes.Repeat([]byte{'x'}, 14+r.IntN(22))
			name[r.IntN(len(name))] = 'y'
			return string(name)
		}},
		{"distinct integers", "int64", "plain", any64},
		{"short runs", "int64", "plain", func(row int) any { return row / 4 }},
		{"distinct text", "string", "plain", func(row int) any { return fmt.Sprint("row ", row) }},
		{"distinct in the end", "string", "both", later(func(int) any { return "same" }, func(row int) any { return fmt.Sprintf("%40d", row) })},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := generated(t, "c: "+c.typ, rows, func(_, row int) any { return c.cell(row) })
			file := must(encodeInBatches(t.Context(), table, format.WriteOptions{}, 5000, false))
			read(t.Context(), file, batch.Request{}).expect(t, table)
			pages := pageEncodings(file)
			indexed, plain := slices.Contains(pages, parquet.RLEDictionary), slices.Contains(pages, parquet.Plain)
			if indexed != (c.want != "plain") || plain != (c.want != "indexed") {
				t.Errorf("the pages are %v, want %s", pages, c.want)
			}
		})
	}
}

func TestDictionariesAreAsLargeAsTheRowGroupsRepay(t *testing.T) {
	const set = 12_000
	r := rand.New(rand.NewPCG(2, 2))
	distinct := func(int) any { return r.Int64() }
	for _, c := range []struct {
		others int
		typ    string
		other  func(row int) any
		want   parquet.Encoding
	}{
		{800, "int64", distinct, parquet.Plain},
		{800, "bool", func(row int) any { return row%3 == 0 }, parquet.RLEDictionary},
		{800, "float64", func(int) any { return nil }, parquet.RLEDictionary},
	} {
		fields := "text: string"
		for i := range c.others {
			fields += fmt.Sprintf(", c%d: %s", i, c.typ)
		}
		table := generated(t, fields, 4500, func(column, row int) any {
			if column > 0 {
				return c.other(row)
			}
			return fmt.Sprint("value ", r.IntN(set))
		})
		file := must(encodeInBatches(t.Context(), table, format.WriteOptions{}, 200, false))
		if pages := pageEncodings(file); pages[len(pages)-1] != c.want {
			t.Errorf("%d values beside %d of %s have the pages %v", set, c.others, c.typ, pages)
		}
	}
}

func pageEncodings(file []byte) (encodings []parquet.Encoding) {
	m := footerOf(file).RowGroups[0].Columns[0].Metadata
	for pages := file[m.DataOffset : m.start()+m.CompressedSize]; len(pages) > 0; {
		var h pageHeader
		pages = pages[must(unmarshal(pages, &h))+int(h.CompressedSize):]
		encodings = append(encodings, h.Data.V.Encoding)
	}
	return encodings
}

func TestRowGroupsAreLargeAndDoNotDependOnThreads(t *testing.T) {
	table := generated(t, "a: int64, b: int32", 2*groupRows+10_000, func(column, row int) any { return row >> (8 * column) })
	file := must(encodeInBatches(parallel.WithThreads(t.Context(), 1), table, format.WriteOptions{}, 0, false))
	if again := must(encodeInBatches(parallel.WithThreads(t.Context(), 5), table, format.WriteOptions{}, 0, false)); !bytes.Equal(file, again) {
		t.Error("the file depends on the number of threads")
	}
	groups := footerOf(file).RowGroups
	if len(groups) != 3 || groups[0].NumRows < 64<<10 || groups[1].NumRows < 64<<10 {
		t.Errorf("there are %d row groups, the first of %d rows", len(groups), groups[0].NumRows)
	}
}

func TestLongRowsEndARowGroupEarly(t *testing.T) {
	noise := make([]byte, 1<<20)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	table := generated(t, "c: bytes", 60, func(_, row int) any { return noise[row:] })
	groups := footerOf(encode(t, table)).RowGroups
	if size := groups[0].CompressedSize; len(groups) != 2 || size < 16<<20 || size > groupBytes+sliceBytes {
		t.Errorf("there are %d row groups, the first of %d bytes", len(groups), size)
	}
}

func TestStatistics(t *testing.T) {
	long := strings.Repeat
	decimal := func(n int64) any { return value.NewDecimal(n, 2) }
	for _, c := range []struct {
		typ   string
		cells []any
		want  string
	}{
		{"int8", []any{3, nil, -128, nil}, "-128..3 nulls=2"},
		{"uint32", []any{1, math.MaxUint32}, "1..4294967295 nulls=0"},
		{"uint64", []any{uint64(math.MaxUint64), 2}, "2..18446744073709551615 nulls=0"},
		{"bool", []any{true, true}, "true..true nulls=0"},
		{"float64", []any{-1.5, math.Inf(-1), 2.5}, "-Infinity..2.5 nulls=0"},
		{"float64", []any{0.0}, "-0.0..0.0 nulls=0"},
		{"float32", []any{-2.0, math.Copysign(0, -1)}, "-2.0..0.0 nulls=0"},
		{"float64", []any{1.0, math.NaN()}, "none nulls=0"},
		{"float32", []any{float32(math.Copysign(math.NaN(), -1)), 1.0}, "none nulls=0"},
		{"decimal(5,2)", []any{decimal(-1), decimal(300)}, "-0.01..3.00 nulls=0"},
		{"decimal(30,2)", []any{decimal(255), decimal(-1), decimal(-256), decimal(1)}, "-2.56..2.55 nulls=0"},
		{"int64", []any{nil}, "none nulls=1"},
		{"string", []any{"z", "é", ""}, "..é nulls=0"},
		{"string", []any{"abcdefghz", "abcdefgh", "abcdefgha"}, "abcdefgh..abcdefghz nulls=0"},
		{"string", []any{long("a", 64)}, long("a", 64) + ".." + long("a", 64) + " nulls=0"},
		{"string", []any{long("良", 30)}, long("良", 21) + ".." + long("良", 20) + "艰 inexact nulls=0"},
		{"string", []any{"a" + long("\U0010FFFF", 20)}, "a" + long("\U0010FFFF", 15) + "..b inexact nulls=0"},
		{"bytes", []any{[]byte(long("\xff", 65))}, "none nulls=0"},
	} {
		// Repeated cells go through a dictionary.
		for _, repeats := range []int{1, 200} {
			table := column(t, c.typ, slices.Repeat(c.cells, repeats)...)
			f := footerOf(encode(t, table))
			tree := must(buildTree(f.Schema))
			bind(tree, table.Schema.Fields())
			s, got := f.RowGroups[0].Columns[0].Metadata.Statistics, "none"
			if s.Min != nil {
				got = value.Text(decodeBound(tree[0], s.Min)) + ".." + value.Text(decodeBound(tree[0], s.Max))
			}
			if s.Min != nil && (!s.MinExact.V || !s.MaxExact.V) {
				got += " inexact"
			}
			if got += fmt.Sprint(" nulls=", s.Nulls.V/int64(repeats)); got != c.want || !s.Nulls.Valid {
				t.Errorf("%s %v: got %s, want %s", c.typ, c.cells, got, c.want)
			}
		}
	}
}

func TestStatisticsCoverEveryPage(t *testing.T) {
	const rows = 100_000
	table := generated(t, "i: int64, u: uint64, f: float64, s: string", rows, func(column, row int) any {
		n := (row + rows/2) % rows
		return []any{n - 7, uint64(n) << 47, float64(n) - 1e9, fmt.Sprintf("%06d", n)}[column]
	})
	f := footerOf(must(encodeInBatches(t.Context(), table, format.WriteOptions{}, 5000, false)))
	tree := must(buildTree(f.Schema))
	bind(tree, table.Schema.Fields())
	for i, leaf := range tree {
		s, cells := f.RowGroups[0].Columns[i].Metadata.Statistics, vector.Getter(leaf.typ, table.Record.Column(i))
		if low, high := decodeBound(leaf, s.Min), decodeBound(leaf, s.Max); low != cells(rows/2) || high != cells(rows/2-1) {
			t.Errorf("%s is within %v and %v", leaf.name, low, high)
		}
	}
}

func TestSummaryHasRowsAndMetadata(t *testing.T) {
	want := batch.Summary{Rows: 2, Metadata: map[string]string{"weft": "{}", "empty": ""}}
	file := column(t, "int8", 1, 2).Encode(t, must(newWriter(format.WriteOptions{Metadata: want.Metadata})))
	if diff := cmp.Diff(want, must(reader{}.Summarize(t.Context(), batchtest.Input("in", file)))); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	_, err := newWriter(format.WriteOptions{Compression: "rar"})
	expectError(t, err, `"rar"`, "--compression", "zstd")
	for _, typ := range []schema.Type{schema.ListOf(schema.StructOf()), {Kind: schema.Foreign, Native: arrow.FixedWidthTypes.MonthInterval}} {
		_, err := limits{}.Bind(t.Context(), schema.New(schema.Field{Name: "odd", Type: typ}))
		expectError(t, err, `column "odd"`, "no form in Parquet")
	}

	nulls := column(t, "int64", 1, nil)
	nulls.Schema = schema.New(schema.Field{Name: "c", Type: schema.Int64.Type(), NotNull: true})
	_, err = encodeInBatches(t.Context(), nulls, format.WriteOptions{}, 0, false)
	expectError(t, err, `column "c"`, "null")

	overflowing := column(t, "decimal(9,0)", 1)
	vector.Values[decimal128.Num](overflowing.Record.Column(0))[0] = decimal128.FromI64(1 << 31)
	_, err = encodeInBatches(t.Context(), overflowing, format.WriteOptions{}, 0, false)
	expectError(t, err, "2147483648", "decimal(9,0)")
}

func TestSecondsPastTheRangeOfMillisecondsAreBadRows(t *testing.T) {
	noon := must(value.FromTicks(schema.Type{Kind: schema.Timestamp, Unit: schema.Second}, 43200))
	table := column(t, "list<timestamp(s)>", []any{noon}, nil, []any{noon, noon})
	vector.View[int64](table.Record.Column(0).Data().Children()[0].Buffers()[1].Bytes())[2] = math.MaxInt64/1000 + 1
	b := must(must(limits{}.Bind(t.Context(), table.Schema)).Apply(t.Context(), batch.Batch{RecordBatch: table.Record}))
	defer b.Release()
	if b.NumRows() != 2 || b.Column(0).IsValid(1) {
		t.Errorf("kept %v", b.Column(0))
	}
	expectError(t, &b.Rejected[0], `column "c"`, "milliseconds")
	_, err := encodeInBatches(t.Context(), table, format.WriteOptions{}, 0, false)
	expectError(t, err, "milliseconds")
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestWriteErrorsAreReported(t *testing.T) {
	table := generated(t, "c: int64", groupRows+1000, func(_, row int) any { return row })
	size := len(encode(t, table))
	for _, room := range []int{0, size / 2, size - 1000, size - 1} {
		e := must(must(newWriter(format.WriteOptions{})).Begin(t.Context(), &fullDisk{room}, table.Schema))
		err := e.Write(batch.Batch{RecordBatch: table.Record})
		if err == nil {
			err = e.Finish()
		}
		if e.Discard(); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("with room for %d of %d bytes: %v", room, size, err)
		}
	}
}

func TestAHugeRowSpansPages(t *testing.T) {
	huge := make([]any, hugePageBytes/100)
	for i := range huge {
		if huge[i] = []any{fmt.Sprintf("%0150d", i), nil}; i%1000 == 7 {
			huge[i] = []any{}
		}
	}
	table := column(t, "list<list<string>>", nil, []any{[]any{"first"}}, huge, []any{}, []any{nil, []any{"last"}})
	file := encode(t, table)
	if pages := len(pageEncodings(file)); pages < 2 {
		t.Errorf("the file has %d pages", pages)
	}
	read(t.Context(), file, batch.Request{}).expect(t, table)
	expectRows(t, libraryRows(t, file, table.Schema), table.Rows())
}

func TestADictionaryIsGivenUpInsideAPage(t *testing.T) {
	text := func(row int) any {
		switch {
		case row%7 == 0:
			return nil
		case row < 5000:
			return strings.Repeat("ab\x00", row%9)
		}
		return fmt.Sprintf("%0600d", row)
	}
	table := generated(t, "flat: string, nested: list<string>", 9000, func(column, row int) any {
		if column == 0 {
			return text(row)
		}
		return []any{text(row), text(row + 1)}[:row%3]
	})
	for _, batchRows := range []int{700, 2500} {
		file := must(encodeInBatches(t.Context(), table, format.WriteOptions{}, batchRows, false))
		if encodings := slices.Compact(pageEncodings(file)); !slices.Equal(encodings, []parquet.Encoding{parquet.RLEDictionary, parquet.Plain}) {
			t.Errorf("in batches of %d rows the pages are %v", batchRows, encodings)
		}
		expectRows(t, libraryRows(t, file, table.Schema), table.Rows())
	}
}
