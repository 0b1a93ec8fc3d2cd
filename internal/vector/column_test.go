package vector_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

func parseType(t testing.TB, text string) schema.Type {
	t.Helper()
	typ, err := schema.ParseType(text)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

// fromJSON builds an array with arrow-go, which the tests take as the reference.
func fromJSON(t testing.TB, dataType arrow.DataType, text string) arrow.Array {
	t.Helper()
	a, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Release)
	return a
}

// expect takes over got.
func expect(t *testing.T, got arrow.Array, typ schema.Type, want string) {
	t.Helper()
	defer got.Release()
	if !array.Equal(got, fromJSON(t, vector.ArrowType(typ), want)) {
		t.Errorf("got %s %v, want %s %s", got.DataType(), got, typ, want)
	}
}

var everyType = []string{
	"null", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
	"decimal(9,2)", "decimal(38,0)", "decimal(50,10)", "string", "bytes", "date", "time(s)", "time", "time(ns)",
	"datetime(ms)", "datetime", "datetime(ns)", "timestamp(s)", "timestamp", "timestamp(ns)", "duration(s)", "duration", "uuid", "json",
	"list<int64>", "list<json>", "map<string,uuid>", "map<int32,list<bool>>", "struct<a: int32, b: list<struct<c: string>>>",
}

func TestNullsOfEveryType(t *testing.T) {
	for _, text := range everyType {
		typ := parseType(t, text)
		expect(t, vector.Nulls(typ, 9), typ, "[null"+strings.Repeat(",null", 8)+"]")
	}
}

func TestEveryTypeSurvivesArrow(t *testing.T) {
	for _, text := range everyType {
		want := schema.New(schema.Field{Name: "x", Type: parseType(t, text)})
		if got, _ := vector.SchemaOf(vector.ArrowSchema(want)); !got.Equal(want) {
			t.Errorf("%s came back as %s", want, got)
		}
		expect(t, vector.Nulls(parseType(t, text), 2), parseType(t, text), "[null,null]")
		vector.Empty(want).Release()
	}
}

func TestUniqueNamesDisplaceNoRealName(t *testing.T) {
	got := vector.UniqueNames([]string{"a", "a", "a_2", "a", "a_2"})
	if want := []string{"a", "a_3", "a_2", "a_4", "a_2_2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestColumnGrowsAndTruncates(t *testing.T) {
	typ := parseType(t, "struct<on: bool, at: time(s), tags: map<string,int64>>")
	column := vector.NewColumn(typ, 0)
	on, at, tags := column.Children[0], column.Children[1], column.Children[2]
	var want []string
	for row := range 3000 {
		column.AppendNull()
		tags.Children[0].AppendString("abandoned")
		if row%7 == 0 {
			column.Truncate(row + 1)
			want = append(want, "null")
			continue
		}
		column.Truncate(row)
		vector.Append(on, row%3 == 0)
		vector.Extend[int64](at, 1)[0] = int64(row)
		tags.Children[0].EndText(fmt.Append(tags.Children[0].Room(1), row))
		tags.Children[1].AppendNull()
		tags.EndNested()
		column.EndNested()
		want = append(want, fmt.Sprintf(`{"on":%t,"at":%d,"tags":[{"key":"%[2]d","value":null}]}`, row%3 == 0, row))
	}
	expect(t, column.Finish(), typ, "["+strings.Join(want, ",")+"]")
}

func TestAllocWastesLittle(t *testing.T) {
	for size := 0; size < 1<<22; size += size/9 + 1 {
		buffer := vector.Alloc(size)
		if len(buffer) != size || cap(buffer) > max(256, size+size/4) {
			t.Errorf("Alloc(%d) has length %d and capacity %d", size, len(buffer), cap(buffer))
		}
		vector.Free(buffer)
	}
}
