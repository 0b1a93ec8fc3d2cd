package vector_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// randomSlice returns random rows that start inside their buffers.
func randomSlice(t *testing.T, r *rand.Rand, s schema.Schema, rows int) batchtest.Table {
	skipped := r.IntN(11)
	whole := batchtest.Random(r, s, skipped+rows+2)
	defer whole.Release()
	slice := batchtest.Table{Schema: s, Record: whole.Record.NewSlice(int64(skipped), int64(skipped+rows))}
	t.Cleanup(slice.Release)
	return slice
}

func TestTakeAndConcatKeepEveryValue(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		table := randomSlice(t, r, batchtest.RandomSchema(r, 3), 1+r.IntN(40))
		all := table.Rows()
		rows, want := make([]int32, r.IntN(60)), slices.Clone(all)
		for i := range rows {
			rows[i] = r.Int32N(int32(len(all)))
			want = append(want, all[rows[i]])
		}
		taken := vector.Take(table.Record, rows)
		joined, err := vector.Concat([]arrow.RecordBatch{table.Record, taken})
		if err != nil {
			t.Fatal(err)
		}
		if got := (batchtest.Table{Schema: table.Schema, Record: joined}).Rows(); !slices.Equal(got, want) {
			t.Errorf("%s, rows %v:\n got %q\nwant %q", table.Schema, rows, got, want)
		}
		taken.Release()
		joined.Release()
	}
}

func TestGoValuesSpellAndRebuildLikeTheColumn(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		table := randomSlice(t, r, batchtest.RandomSchema(r, 3), 20)
		for c, field := range table.Schema.Fields() {
			checkGoValues(t, field.Type, table.Record.Column(c))
		}
	}
}

func checkGoValues(t *testing.T, typ schema.Type, a arrow.Array) {
	column := vector.NewColumn(typ, 0)
	for row := range a.Len() {
		v := vector.Get(typ, a, row)
		if got, want := string(vector.JSON(typ, a)(nil, row)), string(value.AppendJSON(nil, v)); got != want {
			t.Errorf("%s: the column spells %s and the Go value %s", typ, got, want)
		}
		if err := column.AppendValue(v); err != nil {
			t.Errorf("%s, %v: %v", typ, v, err)
			column.AppendNull()
		}
	}
	rebuilt := column.Finish()
	defer rebuilt.Release()
	for row := range a.Len() {
		if got, want := vector.JSON(typ, rebuilt)(nil, row), vector.JSON(typ, a)(nil, row); !slices.Equal(got, want) {
			t.Errorf("%s: %s was rebuilt as %s", typ, want, got)
		}
	}
}

func normalized(a arrow.Array) (batchtest.Table, error) {
	record := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "x", Type: a.DataType(), Nullable: true}}, nil), []arrow.Array{a}, int64(a.Len()))
	defer record.Release()
	s, _ := vector.SchemaOf(record.Schema())
	plain, err := vector.Normalize(record, s, vector.ArrowSchema(s))
	return batchtest.Table{Schema: s, Record: plain}, err
}

func TestNormalize(t *testing.T) {
	text, number := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int32
	members := []arrow.Field{{Name: "n", Type: number, Nullable: true}, {Name: "s", Type: arrow.BinaryTypes.LargeString, Nullable: true}}
	codes := []arrow.UnionTypeCode{5, 7}
	for _, test := range []struct {
		from            arrow.DataType
		in, typ, second string // the first value of in is sliced off
	}{
		{arrow.BinaryTypes.LargeString, `["a","b",null]`, "string", `"b"`},
		{arrow.BinaryTypes.StringView, `["a","longer than twelve bytes",null]`, "string", `"longer than twelve bytes"`},
		{&arrow.FixedSizeBinaryType{ByteWidth: 2}, `["AAA=","AQI=",null]`, "bytes", `"AQI="`},
		{arrow.FixedWidthTypes.Float16, `[0,1.5,null]`, "float32", `1.5`},
		{arrow.FixedWidthTypes.Date64, `[0,-86400000,null]`, "date", `"1969-12-31"`},
		{&arrow.TimestampType{Unit: arrow.Second, TimeZone: "+02:00"}, `[0,60,null]`, "timestamp(s)", `"1970-01-01T00:01:00Z"`},
		{&arrow.Decimal32Type{Precision: 5, Scale: 2}, `["0","-1.25",null]`, "decimal(5,2)", `-1.25`},
		{&arrow.Decimal256Type{Precision: 5, Scale: 2}, `["0","-1.25",null]`, "decimal(5,2)", `-1.25`},
		{&arrow.DictionaryType{IndexType: number, ValueType: text}, `["a","b",null]`, "string", `"b"`},
		{arrow.RunEndEncodedOf(number, text), `["a","a",null]`, "string", `"a"`},
		{arrow.FixedSizeListOf(2, number), `[[1,2],[3,null],null]`, "list<int32>", `[3,null]`},
		{arrow.LargeListOf(arrow.BinaryTypes.LargeString), `[["a"],["b","c"],null]`, "list<string>", `["b","c"]`},
		{arrow.ListViewOf(number), `[[1],[2,3],null]`, "list<int32>", `[2,3]`},
		{arrow.MapOf(arrow.BinaryTypes.LargeString, number), `[[{"key":"a","value":1}],[{"key":"b","value":2}],null]`, "map<string,int32>", `{"b":2}`},
		{arrow.StructOf(members...), `[{},{"n":1,"s":"x"},null]`, "struct<n: int32, s: string>", `{"n":1,"s":"x"}`},
		{arrow.DenseUnionOf(members, codes), `[[5,1],[7,"x"],[5,null]]`, "", `"x"`},
		{arrow.SparseUnionOf(members, codes), `[[7,"x"],[5,2],[5,null]]`, "", `2`},
		{arrow.FixedWidthTypes.DayTimeInterval, `[null,{"days":1,"milliseconds":2},null]`, "", `{"days":1,"milliseconds":2}`},
	} {
		t.Run(test.from.String(), func(t *testing.T) {
			slice := array.NewSlice(fromJSON(t, test.from, test.in), 1, 3)
			defer slice.Release()
			table, err := normalized(slice)
			if err != nil {
				t.Fatal(err)
			}
			defer table.Release()
			if got := table.Schema.Fields()[0].Type; test.typ != got.String() && (test.typ != "" || got.Kind != schema.Foreign) {
				t.Errorf("the type is %s, want %q", got, test.typ)
			}
			reversed := batchtest.Table{Schema: table.Schema, Record: vector.Take(table.Record, []int32{1, 0})}
			defer reversed.Release()
			if got, want := reversed.Rows(), []string{`{"x":null}`, `{"x":` + test.second + `}`}; !slices.Equal(got, want) {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestNormalizeKeepsOrRefusesOddValues(t *testing.T) {
	hundreds := array.NewDecimal32Builder(memory.DefaultAllocator, &arrow.Decimal32Type{Precision: 3, Scale: -2})
	hundreds.Append(-12)
	table, err := normalized(hundreds.NewArray())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, table.Record.Column(0), schema.DecimalOf(5, 0), `["-1200"]`)
	if _, err := normalized(fromJSON(t, arrow.FixedWidthTypes.Date64, `[1]`)); err == nil {
		t.Error("a date with a time of day was cut")
	}
}

func TestHalvesWidenExactly(t *testing.T) {
	for half, want := range map[uint16]float64{0x3C00: 1, 0xC100: -2.5, 0x7BFF: 65504, 0x0001: 0x1p-24, 0x83FF: -1023 * 0x1p-24, 0x7C00: math.Inf(1)} {
		stored := memory.NewBufferBytes(arrow.GetBytes([]uint16{half}))
		table, err := normalized(vector.Assemble(arrow.FixedWidthTypes.Float16, 1, []*memory.Buffer{nil, stored}, nil, 0))
		if err != nil {
			t.Fatal(err)
		}
		if got := vector.Values[float32](table.Record.Column(0))[0]; float64(got) != want {
			t.Errorf("%#x is %v, want %v", half, got, want)
		}
		table.Release()
	}
}
