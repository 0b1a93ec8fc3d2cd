package ipcfmt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// forLayouts runs check for the file and the stream, and then looks for lost buffers.
func forLayouts(t *testing.T, check func(*testing.T, starter)) {
	for name, start := range map[string]starter{"file": startFile, "stream": startStream} {
		t.Run(name, func(t *testing.T) {
			before := vector.Outstanding()
			if check(t, start); vector.Outstanding() != before {
				t.Errorf("%d pooled buffers were not released", vector.Outstanding()-before)
			}
		})
	}
}

// stored returns what arrow-go writes for the records.
func stored(start starter, records ...arrow.RecordBatch) []byte {
	var out bytes.Buffer
	w := must(start(&out, ipc.WithSchema(records[0].Schema())))
	for _, record := range records {
		must(0, w.Write(record))
	}
	must(0, w.Close())
	return out.Bytes()
}

func recordOf(rows string, fields ...arrow.Field) arrow.RecordBatch {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	return must(record, err)
}

func field(name string, t arrow.DataType) arrow.Field {
	return arrow.Field{Name: name, Type: t, Nullable: true}
}

// read returns the schema, then a line for each row and each bad row.
func read(t *testing.T, content []byte, request batch.Request) (lines []string, err error) {
	stream, err := reader{}.Read(t.Context(), batchtest.Input("in.arrow", content), request)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	lines = append(lines, stream.Schema().String())
	for b, err := range stream.Batches() {
		if err != nil {
			return lines, err
		}
		lines = append(lines, batchtest.Table{Schema: stream.Schema(), Record: b.RecordBatch}.Rows()...)
		for _, bad := range b.Rejected {
			lines = append(lines, bad.Error())
		}
	}
	return lines, nil
}

func expect(t *testing.T, content []byte, request batch.Request, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, must(read(t, content, request))); diff != "" {
		t.Fatal(diff)
	}
}

func expectError(t *testing.T, content []byte, part string) {
	t.Helper()
	if _, err := read(t, content, batch.Request{}); err == nil || !strings.HasPrefix(err.Error(), "in.arrow: ") || !strings.Contains(err.Error(), part) {
		t.Fatalf("%d bytes gave the error %v, want one with %q", len(content), err, part)
	}
}

func randomOptions(r *rand.Rand) format.WriteOptions {
	return format.WriteOptions{Compression: []string{"", "lz4", "zstd"}[r.IntN(3)], Metadata: map[string]string{"key": "value"}}
}

func TestAnySliceOfAnyTableRoundTrips(t *testing.T) {
	forLayouts(t, func(t *testing.T, start starter) {
		for seed := range uint64(150) {
			r := rand.New(rand.NewPCG(seed, 2))
			whole := batchtest.Random(r, batchtest.RandomSchema(r, 3), r.IntN(1<<r.IntN(8)))
			from := r.Int64N(whole.Record.NumRows() + 1)
			table := batchtest.Table{Schema: whole.Schema, Record: whole.Record.NewSlice(from/2, from)}
			options := randomOptions(r)
			content := table.Encode(t, must(newWriter(start)(options)))
			expect(t, content, batch.Request{}, append([]string{table.Schema.String()}, table.Rows()...)...)
			summary := must(reader{}.Summarize(t.Context(), batchtest.Input("in", content)))
			if diff := cmp.Diff(batch.Summary{Rows: table.Record.NumRows(), Metadata: options.Metadata}, summary); diff != "" {
				t.Error(diff)
			}
			table.Release()
			whole.Release()
		}
	})
}

func TestOtherArrowTypesAreNormalisedOrPassThrough(t *testing.T) {
	words := field("w", &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String})
	record := recordOf(`[{"w":"x","v":"view","l":[null]}, {"v":"a text too long to be inline"}]`,
		words, field("v", arrow.BinaryTypes.StringView), field("l", arrow.LargeListOf(arrow.Null)))
	months := recordOf(`[{"m":{"months":3}}]`, field("m", arrow.FixedWidthTypes.MonthInterval))
	forLayouts(t, func(t *testing.T, start starter) {
		expect(t, stored(start, record), batch.Request{}, "w: string, v: string, l: list<null>",
			`{"w":"x","v":"view","l":[null]}`, `{"w":null,"v":"a text too long to be inline","l":null}`)
		expect(t, stored(start, record), batch.Request{Columns: []string{"w"}}, "w: string", `{"w":"x"}`, `{"w":null}`)

		stream := must(reader{}.Read(t.Context(), batchtest.Input("in", stored(start, months)), batch.Request{}))
		defer stream.Close()
		for b, err := range stream.Batches() {
			copied := batchtest.Table{Schema: stream.Schema(), Record: must(b.RecordBatch, err)}.Encode(t, writer{start: startStream})
			if back := must(must(ipc.NewReader(bytes.NewReader(copied))).Read()); !array.RecordEqual(back, months) {
				t.Errorf("got %v", back)
			}
		}
	})
}

func TestValuesThatTheirFieldForbidsAreRejected(t *testing.T) {
	record := recordOf(`[{"s":"a","n":1}, {"s":"b","n":2}, {"s":"c"}]`, field("s", arrow.BinaryTypes.String), field("n", arrow.PrimitiveTypes.Int8))
	record.Column(0).Data().Buffers()[2].Bytes()[1] = 0xFF
	strict := arrow.NewSchema([]arrow.Field{record.Schema().Field(0), {Name: "n", Type: arrow.PrimitiveTypes.Int8}}, nil)
	record = array.NewRecordBatch(strict, record.Columns(), 3)
	forLayouts(t, func(t *testing.T, start starter) {
		lines := must(read(t, stored(start, record, record), batch.Request{}))
		if len(lines) != 7 || !strings.HasPrefix(lines[5], `in.arrow, row 5, column "s", value "\xff": the text is not UTF-8`) ||
			!strings.HasPrefix(lines[6], `in.arrow, row 6, column "n": the value is null`) {
			t.Errorf("got %q", lines)
		}
		asBytes := batch.Request{Columns: []string{"s"}, Declared: []schema.Field{{Name: "s", Type: schema.Bytes.Type()}}}
		expect(t, stored(start, record), asBytes, "s: bytes", `{"s":"YQ=="}`, `{"s":"/w=="}`, `{"s":"Yw=="}`)
	})
}

func TestDecimalsPastTheirPrecisionAreRejected(t *testing.T) {
	for _, typ := range []arrow.DataType{&arrow.Decimal128Type{Precision: 3, Scale: 1}, &arrow.Decimal256Type{Precision: 40, Scale: 1}} {
		record := recordOf(`[{"d":"-99.9"}, {"d":"1.0"}, {}]`, field("d", typ))
		values, width := record.Column(0).Data().Buffers()[1].Bytes(), typ.(arrow.FixedWidthDataType).Bytes()
		clear(values[width:])
		values[2*width-1], values[3*width-1] = 0x80, 0x80 // the least number that there is, and the same under a null
		forLayouts(t, func(t *testing.T, start starter) {
			lines := must(read(t, stored(start, record), batch.Request{}))
			if len(lines) != 4 || lines[1] != `{"d":-99.9}` || !strings.HasPrefix(lines[3], `in.arrow, row 2, column "d"`) || !strings.Contains(lines[3], "more digits") {
				t.Errorf("got %q", lines)
			}
		})
	}
}

func TestLargeRecordsAreCutInReadingAndWriting(t *testing.T) {
	const rows = 3000
	record := recordOf("["+strings.Repeat(`{"s":"`+strings.Repeat("x", 2000)+`"},`, rows-1)+"{}]", field("s", arrow.BinaryTypes.String))
	s, _ := vector.SchemaOf(record.Schema())
	forLayouts(t, func(t *testing.T, start starter) {
		stream := must(reader{}.Read(t.Context(), batchtest.Input("in", stored(start, record)), batch.Request{}))
		defer stream.Close()
		for b, err := range stream.Batches() {
			if size := columnar.Size(must(b.RecordBatch, err)); size > batchBytes || b.Origin.Position(0).Row != 1 {
				t.Errorf("the first batch has %d bytes", size)
			}
			break
		}
	})
	written := must(ipc.NewFileReader(bytes.NewReader(batchtest.Table{Schema: s, Record: record}.Encode(t, writer{start: startFile}))))
	if written.NumRecords() < 3 {
		t.Errorf("wrote %d record batches", written.NumRecords())
	}
}

func TestEveryCutIsAnError(t *testing.T) {
	record := recordOf(`[{"s":"a"}]`, field("s", arrow.BinaryTypes.String))
	forLayouts(t, func(t *testing.T, start starter) {
		content := stored(start, record, record)
		for size := len(ipc.Magic); size < len(content); size++ {
			expectError(t, content[:size], "cut short")
		}
	})
	expectError(t, nil, "empty")
	expectError(t, []byte("a,b\n1,2\n"), "--from")
	expectError(t, []byte("FEA1...."), "Feather version 1")
	expectError(t, slices.Repeat(stored(startStream, record), 2), "follows the end")
}

func TestDamageNeverPanicsOrAllocatesMuch(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 3))
		table := batchtest.Random(r, batchtest.RandomSchema(r, 2), 9)
		content := table.Encode(t, must(newWriter([]starter{startFile, startStream}[seed%2])(randomOptions(r))))
		table.Release()
		for range 250 {
			changed := bytes.Clone(content)
			copy(changed[r.IntN(len(changed)):], [][]byte{{byte(r.Uint32())}, {0}, {0xFF}, {0xFF, 0xFF, 0xFF, 0x7F}}[r.IntN(4)])
			buffers := vector.Outstanding()
			lines, err := read(t, changed, batch.Request{})
			if left := vector.Outstanding() - buffers; left != 0 {
				t.Fatalf("seed %d: %d pooled buffers were not released after the error %v", seed, left, err)
			}
			if panicked := new(parallel.PanicError); errors.As(err, &panicked) {
				t.Fatalf("seed %d: %v\n%s", seed, panicked, panicked.Stack)
			}
			if err == nil && len(lines) != 10 || err != nil && !strings.HasPrefix(err.Error(), "in.arrow: ") {
				t.Errorf("seed %d: read %d rows, with the error %v", seed, len(lines)-1, err)
			}
		}
	}
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 4<<30 {
		t.Errorf("reading took %d MiB", (after.TotalAlloc-before.TotalAlloc)>>20)
	}
}

func FuzzReader(f *testing.F) {
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 3))
		table := batchtest.Random(r, batchtest.RandomSchema(r, 1), 3)
		f.Add(table.Encode(f, must(newWriter([]starter{startFile, startStream}[seed%2])(randomOptions(r)))))
		table.Release()
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if left, err := batchtest.ReadDamaged(t, reader{}, file); left != 0 {
			t.Errorf("%d pooled buffers were not released; the error was %v", left, err)
		}
	})
}

func TestADiscardedStreamHasNoEndMarker(t *testing.T) {
	table := batchtest.Random(rand.New(rand.NewPCG(1, 1)), schema.New(schema.Field{Name: "n", Type: schema.Int64.Type()}), 10_000)
	defer table.Release()
	var out bytes.Buffer
	e := must(writer{start: startStream}.Begin(t.Context(), &out, table.Schema))
	must(0, e.Write(batch.Batch{RecordBatch: table.Record}))
	e.Discard()
	expectError(t, out.Bytes(), "cut short")
}

func TestRefusals(t *testing.T) {
	if _, err := newWriter(startFile)(format.WriteOptions{Compression: "snappy"}); !strings.Contains(fmt.Sprint(err), "lz4, zstd") {
		t.Errorf("got %v", err)
	}
	deep := schema.Int8.Type()
	for range columnar.MaxArrowDepth {
		deep = schema.ListOf(deep)
	}
	s := schema.New(schema.Field{Name: "c", Type: deep})
	nulls := batchtest.Table{Schema: s, Record: vector.NewRecord(vector.ArrowSchema(s), []arrow.Array{vector.Nulls(deep, 1)}, 1)}
	defer nulls.Release()
	expect(t, nulls.Encode(t, writer{start: startFile}), batch.Request{}, s.String(), `{"c":null}`)
	_, err := writer{start: startFile}.Begin(t.Context(), io.Discard, schema.New(schema.Field{Name: "c", Type: schema.ListOf(deep)}))
	if !strings.Contains(fmt.Sprint(err), "nested 64 deep") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedLengthOfNestedNullsIsAnError(t *testing.T) {
	content := stored(startStream, recordOf(`[{"l":[null,null,null]}]`, field("l", arrow.ListOf(arrow.Null))))
	lengthAndNulls := slices.Repeat([]byte{3, 0, 0, 0, 0, 0, 0, 0}, 2)
	content[bytes.Index(content, lengthAndNulls)+6] = 1
	expectError(t, content, "nested nulls")
}

func TestPiecesOfLargeAndEncodedTextKeepTheirRows(t *testing.T) {
	long := strings.Repeat("x", batchBytes/2)
	cells := []string{`"a"`, `"` + long + `"`, "null", `""`, `"` + long + `y"`, `"a"`, `"` + long + `"`, "null"}
	want := []string{"s: string"}
	for _, cell := range cells {
		want = append(want, `{"s":`+cell+"}")
	}
	types := []arrow.DataType{arrow.BinaryTypes.LargeString}
	for _, index := range []arrow.DataType{arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64} {
		types = append(types, &arrow.DictionaryType{IndexType: index, ValueType: arrow.BinaryTypes.String})
	}
	for _, typ := range types {
		expect(t, stored(startFile, recordOf("["+strings.Join(want[1:], ",")+"]", field("s", typ))), batch.Request{}, want...)
	}
}
