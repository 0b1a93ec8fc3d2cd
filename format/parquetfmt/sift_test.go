package parquetfmt

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

var passingSigns = map[batch.Op][]int{batch.Equal: {0}, batch.Less: {-1}, batch.LessOrEqual: {-1, 0}, batch.Greater: {1}, batch.GreaterOrEqual: {0, 1}}

// expectSifted checks that reading keeps just the rows within the bounds, and counts the rest.
func expectSifted(t *testing.T, table batchtest.Table, rows []string, file []byte, bounds ...batch.Bound) {
	t.Helper()
	var want []string
	for row, text := range rows {
		if !slices.ContainsFunc(bounds, func(b batch.Bound) bool {
			at := table.Schema.Index(b.Column)
			sign, ok := value.Compare(vector.Get(table.Schema.Fields()[at].Type, table.Record.Column(at), row), b.Value)
			return !ok || !slices.Contains(passingSigns[b.Op], sign)
		}) {
			want = append(want, text)
		}
	}
	got := read(t.Context(), file, batch.Request{Bounds: bounds})
	if got.err != nil || int(got.filtered) != len(rows)-len(want) {
		t.Fatalf("%v: filtered %d of %d rows, want to keep %d; %v", bounds, got.filtered, len(rows), len(want), got.err)
	}
	expectRows(t, got.rows, want)
}

func TestBoundsKeepJustThePassingRowsOfAnyType(t *testing.T) {
	for i, typ := range batchtest.ScalarTypes() {
		if typ.Kind == schema.JSON {
			continue
		}
		t.Run(fmt.Sprint(typ), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(i), 9))
			distinct := batchtest.Random(r, schema.New(schema.Field{Name: "c", Type: typ}, schema.Field{Name: "l", Type: schema.ListOf(typ)}), 12)
			defer distinct.Release()
			picks := make([]int32, 600)
			for i := range picks {
				picks[i] = r.Int32N(12)
			}
			table := batchtest.Table{Schema: distinct.Schema, Record: vector.Take(distinct.Record, picks)}
			defer table.Release()
			rows := table.Rows()
			for _, groupRows := range []int{7, 600} { // plain, and with a dictionary
				file := must(encodeInBatches(t.Context(), table, format.WriteOptions{}, groupRows, true))
				for op := range passingSigns {
					pivot := vector.Get(typ, table.Record.Column(0), r.IntN(len(rows)))
					if _, _, ok := vector.Nearest(typ, pivot); ok {
						expectSifted(t, table, rows, file, batch.Bound{Column: "c", Op: op, Value: pivot})
					}
				}
			}
		})
	}
}

func TestColumnsCatchUpAfterRowsThatAllFail(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	table := generated(t, "id: int64, few: string, many: string, list: list<int64>", 40_000, func(column, row int) any {
		return []any{row, pickOne[any](r, nil, "a", "b"), pickOne[any](r, nil, fmt.Sprint(row/3)), []any{row, nil}[:row%3]}[column]
	})
	rows := table.Rows()
	// The dictionaries fill up midway, so that one batch has both kinds of page.
	file := libraryEncode(table.Record, 39_000, parquet.WithDictionaryPageSizeLimit(20_000), parquet.WithDataPageSize(3000))
	id := func(op batch.Op, n int64) batch.Bound { return batch.Bound{Column: "id", Op: op, Value: n} }
	isA := batch.Bound{Column: "few", Op: batch.Equal, Value: "a"}
	expectSifted(t, table, rows, file, id(batch.Equal, 38_999))
	expectSifted(t, table, rows, file, id(batch.Greater, 38_000), isA, id(batch.Less, 39_500))
	expectSifted(t, table, rows, file, isA, batch.Bound{Column: "many", Op: batch.Less, Value: "2"}, isA)
}

func TestColumnsAreLeftUnreadWhileNoRowPasses(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	table := generated(t, "even: int64, noise: int64", 700_000, func(column, row int) any { return []any{row % 5 * 2, r.Int64()}[column] })
	file := libraryEncode(table.Record, math.MaxInt32, parquet.WithDictionaryFor("noise", false))
	in := counted(file, math.MaxInt64)
	must(0, drain(t.Context(), in, batch.Request{Bounds: []batch.Bound{{Column: "even", Op: batch.Equal, Value: int64(3)}}}))
	if in.bytes.Load() > maxFetchBytes+int64(len(file))/10 {
		t.Errorf("read %d of %d bytes", in.bytes.Load(), len(file))
	}
}

func TestASiftedRowKeepsItsNumber(t *testing.T) {
	table := generated(t, "n: int64, s: bytes", 1000, func(column, row int) any { return []any{row % 300, []byte{byte(row / 800 * 0xFF)}}[column] })
	claimed := generated(t, "n: int64, s: string", 0, nil)
	file := withFooter(encode(t, table), func(f *footer) { f.Schema = must(elementsOf(claimed.Schema)) })
	got := read(t.Context(), file, batch.Request{Bounds: []batch.Bound{{Column: "n", Op: batch.Equal, Value: int64(7)}}})
	if len(got.rows) != 3 || got.filtered != 996 || len(got.rejected) != 1 {
		t.Fatalf("got %+v", got)
	}
	expectError(t, &got.rejected[0], `row 908, column "s"`)
}

func TestSiftingPassesOverAndKeepsRowsThatSpanPages(t *testing.T) {
	huge := slices.Repeat([]any{strings.Repeat("x", 1000)}, hugePageBytes/900)
	table := generated(t, "n: int64, list: list<string>", 600, func(column, row int) any {
		if column == 1 && row == 300 {
			return huge
		}
		return []any{row % 550, []any{"a"}}[column]
	})
	file, rows := encode(t, table), table.Rows()
	for _, n := range []int64{300, 549} {
		expectSifted(t, table, rows, file, batch.Bound{Column: "n", Op: batch.Equal, Value: n})
	}
}

func TestBatchesAreSizedByTheRowsDecodedNotThoseKept(t *testing.T) {
	zeros := slices.Repeat([]any{int64(0)}, 500)
	table := generated(t, "n: int64, list: list<int64>", 2000, func(column, row int) any { return []any{row % 300, zeros}[column] })
	request := batch.Request{Bounds: []batch.Bound{{Column: "n", Op: batch.Equal, Value: int64(299)}}}
	for b, err := range must(reader{}.Read(t.Context(), batchtest.Input("in", encode(t, table)), request)).Batches() {
		if must(0, err); b.Count()*int64(len(zeros))*8 > 2*batchBytes {
			t.Fatalf("%d rows were decoded at once", b.Count())
		}
	}
}
