package parquetfmt

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	pqschema "github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	pqformat "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// countedInput counts the reads of a file, and fails from the given one on.
type countedInput struct {
	batch.Input
	batch.RandomAccess
	reads, bytes atomic.Int64
	failFrom     int64
}

func counted(content []byte, failFrom int64) *countedInput {
	in := batchtest.Input("in.parquet", content)
	return &countedInput{Input: in, RandomAccess: must(in.OpenAt(context.Background())), failFrom: failFrom}
}

func (c *countedInput) OpenAt(context.Context) (batch.RandomAccess, error) { return c, nil }

var errOffline = errors.New("offline")

func (c *countedInput) ReadAt(p []byte, offset int64) (int, error) {
	if c.bytes.Add(int64(len(p))); c.reads.Add(1) >= c.failFrom {
		return 0, errOffline
	}
	return c.RandomAccess.ReadAt(p, offset)
}

func drain(ctx context.Context, in batch.Input, request batch.Request) error {
	stream, err := reader{}.Read(ctx, in, request)
	if err != nil {
		return err
	}
	defer stream.Close()
	for _, err = range stream.Batches() {
		if err != nil {
			break
		}
	}
	return err
}

func mixedTable(t *testing.T, rows int) batchtest.Table {
	r := rand.New(rand.NewPCG(3, 3))
	return generated(t, "big: int64, a: int8, b: list<int8>, c: string", rows, func(column, row int) any {
		return []any{r.Int64(), row % 3, []any{1, nil}[:row%3], "c"}[column]
	})
}

func TestReadsAreFewAndOnlyOfWantedColumns(t *testing.T) {
	content := encode(t, mixedTable(t, 50_000))
	in := counted(content, math.MaxInt64)
	must(0, drain(t.Context(), in, batch.Request{Columns: []string{"c", "A"}}))
	if in.reads.Load() != 2 || in.bytes.Load() > int64(len(content))/4 {
		t.Errorf("%d reads took %d of %d bytes", in.reads.Load(), in.bytes.Load(), len(content))
	}
	got := read(t.Context(), content, batch.Request{Columns: []string{"c", "A"}})
	expectRows(t, got.rows[:2], []string{`{"a":0,"c":"c"}`, `{"a":1,"c":"c"}`})
	if got := read(t.Context(), content, batch.Request{Columns: []string{}}); len(got.rows) != 50_000 {
		t.Errorf("there are %d rows without columns: %v", len(got.rows), got.err)
	}
}

func TestFailedReadsAndEarlyEndsLeaveNothingBehind(t *testing.T) {
	content := must(encodeInBatches(t.Context(), mixedTable(t, 40_000), format.WriteOptions{}, 10_000, true))
	ctx, cancel := context.WithCancel(parallel.WithThreads(t.Context(), 3))
	defer cancel()
	for failFrom := int64(1); ; failFrom++ {
		in := counted(content, failFrom)
		err := drain(ctx, in, batch.Request{})
		if in.reads.Load() < failFrom {
			break
		}
		expectError(t, err, "in.parquet", "offline")
	}
	for _, err := range must(reader{}.Read(ctx, batchtest.Input("in", content), batch.Request{})).Batches() {
		must(0, err)
		break
	}
	cancel()
	if err := read(ctx, content, batch.Request{}).err; !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read ended with %v", err)
	}
}

func TestBatchesStayBoundedWhenRowsSuddenlyGrow(t *testing.T) {
	text := strings.Repeat("x", 2000)
	content := encode(t, generated(t, "c: string", 25_000, func(_, row int) any { return text[:len(text)*min(row/300, 1)] }))
	for b, err := range must(reader{}.Read(t.Context(), batchtest.Input("in", content), batch.Request{})).Batches() {
		must(0, err)
		if size := int(b.NumRows()) * len(text); size > maxBatchBytes+len(text) {
			t.Fatalf("a batch has %d bytes", size)
		}
	}
}

func TestBadTextIsRejectedWithItsRow(t *testing.T) {
	asBytes := func(texts ...string) (cells []any) {
		for _, text := range texts {
			cells = append(cells, []byte(text))
		}
		return cells
	}
	for _, c := range []struct {
		stored, claimed, says string
		cells                 []any
	}{
		{"bytes", "string", "UTF-8", asBytes("a", "b", "\xc3", "\xa9")},
		{"bytes", "json", "JSON", asBytes("1", "{}", "{", "")},
		{"list<bytes>", "list<string>", "UTF-8", []any{asBytes("a", "b"), nil, asBytes("c", "\xff"), asBytes("\xff")}},
	} {
		content := must(encodeInBatches(t.Context(), column(t, c.stored, c.cells...), format.WriteOptions{}, 2, true))
		content = withFooter(content, func(f *footer) { f.Schema = must(elementsOf(column(t, c.claimed).Schema)) })
		got := read(t.Context(), content, batch.Request{})
		if len(got.rows) != 2 || len(got.rejected) != 2 || len(got.rejected[0].Record) == 0 {
			t.Fatalf("%s: %+v", c.claimed, got)
		}
		expectError(t, &got.rejected[0], `in.parquet, row 3, column "c"`, c.says, "--type")
		declared := column(t, c.stored, c.cells...)
		read(t.Context(), content, batch.Request{Declared: declared.Schema.Fields()}).expect(t, declared)
	}
}

func TestDecimalsPastTheirPrecisionAreRejected(t *testing.T) {
	for _, digits := range []int{4, 12, 25, 50} { // one for each way to store and to hold them
		cell := func(whole string) any {
			var d value.Decimal
			must(0, d.UnmarshalText([]byte(whole+".00")))
			return d
		}
		most, beyond := strings.Repeat("9", digits-2), "1"+strings.Repeat("0", digits-2)
		wider, claimed := fmt.Sprintf("list<decimal(%d,2)>", digits+1), fmt.Sprintf("list<decimal(%d,2)>", digits)
		table := column(t, wider, []any{cell(most), nil, cell("-" + most)}, []any{cell("1"), cell(beyond)}, []any{cell("-" + beyond)})
		content := withFooter(encode(t, table), func(f *footer) {
			f.Schema[len(f.Schema)-1].LogicalType.Value.(*pqformat.DecimalType).Precision--
		})
		got := read(t.Context(), content, batch.Request{})
		if got.schema.Fields()[0].Type.String() != claimed || len(got.rows) != 1 || len(got.rejected) != 2 {
			t.Fatalf("%s: %+v", claimed, got)
		}
		expectError(t, &got.rejected[0], `row 2, column "c"`, beyond+".00", "more digits", "--type")
		read(t.Context(), content, batch.Request{Declared: table.Schema.Fields()}).expect(t, table)
	}
}

// handmade returns a file of one leaf, whose values are those of the library's writer for its type.
func handmade[T any](root pqschema.Node, values []T, definitions, repetitions []int16) []byte {
	var content bytes.Buffer
	w := file.NewParquetWriter(&content, group("schema", parquet.Repetitions.Required, pqschema.ConvertedTypes.None, root))
	chunk := must(must(w.AppendRowGroupChecked()).NextColumn())
	must(chunk.(interface {
		WriteBatch([]T, []int16, []int16) (int64, error)
	}).WriteBatch(values, definitions, repetitions))
	must(0, w.Close())
	return content.Bytes()
}

func group(name string, repetition parquet.Repetition, converted pqschema.ConvertedType, fields ...pqschema.Node) *pqschema.GroupNode {
	return must(pqschema.NewGroupNodeConverted(name, repetition, fields, converted, -1))
}

func TestLegacyLists(t *testing.T) {
	required, repeated := parquet.Repetitions.Required, parquet.Repetitions.Repeated
	none, list := pqschema.ConvertedTypes.None, pqschema.ConvertedTypes.List
	leaf := func(repetition parquet.Repetition) pqschema.Node { return pqschema.NewInt32Node("n", repetition, -1) }
	for _, c := range []struct {
		root pqschema.Node
		deep int16
		want string
	}{
		{leaf(repeated), 1, `{"n":[1,2]}`},
		{group("c", required, list, leaf(repeated)), 1, `{"c":[1,2]}`},
		{group("c", repeated, none, leaf(required)), 1, `{"c":[{"n":1},{"n":2}]}`},
		{group("c", required, list, group("array", repeated, none, leaf(required))), 1, `{"c":[{"n":1},{"n":2}]}`},
		{group("c", required, list, group("c_tuple", repeated, none, leaf(required))), 1, `{"c":[{"n":1},{"n":2}]}`},
		{group("c", required, list, group("bag", repeated, none, leaf(required))), 1, `{"c":[1,2]}`},
		{group("c", required, list, group("array", repeated, list, leaf(repeated))), 2, `{"c":[[1],[2]]}`},
		{group("c", required, pqschema.ConvertedTypes.Map, group("key_value", repeated, none, leaf(required))), 1, `{"c":[1,2]}`},
	} {
		got := read(t.Context(), handmade(c.root, []int32{1, 2}, []int16{c.deep, c.deep}, []int16{0, 1}), batch.Request{})
		expectRows(t, got.rows, []string{c.want})
	}
}

func TestInt96NeverOverflows(t *testing.T) {
	int96 := func(day, nanos int64) (stored parquet.Int96) {
		binary.LittleEndian.PutUint64(stored[:], uint64(nanos))
		binary.LittleEndian.PutUint32(stored[8:], uint32(day))
		return stored
	}
	at := func(year int, nanos int64) parquet.Int96 {
		return int96(time.Date(year, 1, 2, 0, 0, 0, 0, time.UTC).Unix()/86400+2_440_588, nanos)
	}
	const microsPerDay = 86_400_000_000
	overflowed := int64(9089380393200000000)
	overflowed += 2_440_588 * microsPerDay
	for _, c := range []struct {
		stored []parquet.Int96
		want   string
	}{
		{[]parquet.Int96{at(1, 0), at(9999, 1000)}, `datetime "0001-01-02T00:00:00" "9999-01-02T00:00:00.000001"`},
		{[]parquet.Int96{at(1700, 0), at(2026, 1)}, `datetime(ns) "1700-01-02T00:00:00" "2026-01-02T00:00:00.000000001"`},
		{[]parquet.Int96{at(9999, 0), at(2026, 1)}, `string "9999-01-02T00:00:00" "2026-01-02T00:00:00.000000001" with a notice`},
		{[]parquet.Int96{int96(overflowed/microsPerDay, overflowed%microsPerDay*1000)}, `datetime "+290000-12-30T23:00:00"`},
	} {
		var notice string
		ctx := batch.WithNotices(t.Context(), func(batch.Notice) { notice = " with a notice" })
		root := group("s", parquet.Repetitions.Required, pqschema.ConvertedTypes.None, pqschema.NewInt96Node("c", parquet.Repetitions.Required, -1))
		r := read(ctx, handmade(root, c.stored, nil, nil), batch.Request{})
		got := fmt.Sprint(r.schema.Fields()[0].Type.Elem(), " ", strings.Join(r.rows, " "), notice)
		if got = strings.NewReplacer(`{"s":{"c":`, "", "}}", "").Replace(got); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestLZ4WithAndWithoutHadoopFrames(t *testing.T) {
	half := bytes.Repeat([]byte("page "), 40)
	block := func(plain []byte) []byte {
		packed := make([]byte, lz4.CompressBlockBound(len(plain)))
		return packed[:must(lz4.CompressBlock(plain, packed, nil))]
	}
	frame := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(half))), uint32(len(block(half)))), block(half)...)
	want := slices.Concat(half, half)
	for _, stored := range [][]byte{slices.Concat(frame, frame), block(want)} {
		const deprecatedLZ4 = 5
		if got := make([]byte, len(want)); decompress(deprecatedLZ4, got, stored) != nil || !bytes.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

func TestRunsAgreeWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for width := range 32 {
		var want []int32
		for len(want) < 2000 {
			want = append(want, slices.Repeat([]int32{int32(r.Int64N(1 << width))}, pickOne(r, 1, 1, 1, 1, 40))...)
		}
		encoded := slices.Grow(must((&rle.Encoding{BitWidth: width}).EncodeInt32(nil, want)), slack)
		expectRuns(t, r, indexRuns(encoded, width), want)
		if width <= 8 {
			expectRuns(t, r, levelRuns(encoded, width), want)
		}
	}
}

func expectRuns[T uint8 | int32](t *testing.T, r *rand.Rand, from runs[T], want []int32) {
	for len(want) > 0 {
		got := make([]T, min(len(want), r.IntN(50)))
		must(0, from.read(got))
		if !slices.EqualFunc(got, want[:len(got)], func(a T, b int32) bool { return int32(a) == b }) {
			t.Fatalf("at width %d got %v, want %v", from.width, got, want[:len(got)])
		}
		want = want[len(got):]
	}
}

func TestRepeatedNamesAreAnnounced(t *testing.T) {
	content := withFooter(encode(t, generated(t, "a: int8, b: int8", 1, func(column, _ int) any { return column })), func(f *footer) { f.Schema[2].Name = "a" })
	var notices []batch.Notice
	got := read(batch.WithNotices(t.Context(), func(n batch.Notice) { notices = append(notices, n) }), content, batch.Request{})
	if expectRows(t, got.rows, []string{`{"a":0,"a_2":1}`}); len(notices) != 1 {
		t.Errorf("the notices are %v", notices)
	}
}

func TestAnUnusableArrowSchemaIsPassedOver(t *testing.T) {
	table := column(t, "int64", 5)
	other := must(encodeArrowSchema(schema.New(schema.Field{Name: "other", Type: schema.Duration.Type()})))
	for _, stored := range []string{"", "not base64", other[:len(other)/2], other} {
		content := withFooter(encode(t, table), func(f *footer) { f.KeyValues = []keyValue{{arrowSchemaKey, stored}} })
		read(t.Context(), content, batch.Request{}).expect(t, table)
	}
}

func TestDeltasMayBeWiderThanTheirType(t *testing.T) {
	// DuckDB takes the deltas of uint32 values in 64 bits.
	wide := must(new(delta.BinaryPackedEncoding).EncodeInt64(nil, []int64{0, math.MaxUint32, 0, 1, math.MaxUint32}))
	var plain []byte
	must(decodeDeltas[int32](&plain, slices.Grow(wide, slack), 5))
	defer vector.Free(plain)
	if got := vector.View[uint32](plain); !slices.Equal(got, []uint32{0, math.MaxUint32, 0, 1, math.MaxUint32}) {
		t.Errorf("got %v", got)
	}
}
