package parquetfmt

import (
	"math"
	"testing"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
)

// inPairs writes two rows to each row group.
func inPairs(t *testing.T, typ string, cells ...any) []byte {
	return must(encodeInBatches(t.Context(), column(t, typ, cells...), format.WriteOptions{}, 2, true))
}

func expectSkipped(t *testing.T, file []byte, bound batch.Bound, want int64) {
	t.Helper()
	bound.Column = "c"
	s := must(open(t.Context(), batchtest.Input("in.parquet", file)))
	must(0, s.plan(t.Context(), batch.Request{Bounds: []batch.Bound{bound}}))
	var skipped int64
	for _, group := range s.footer.RowGroups {
		if s.excludes(&group) {
			skipped += group.NumRows
		}
	}
	if skipped != want {
		t.Errorf("%s %v: skipped %d rows, want %d", bound.Op, bound.Value, skipped, want)
	}
}

func TestBoundsSkipRowGroups(t *testing.T) {
	numbers := inPairs(t, "int64", 1, 2, 3, nil, 5, 6, nil, nil)
	for op, want := range map[batch.Op]int64{batch.Equal: 6, batch.Less: 6, batch.LessOrEqual: 4, batch.Greater: 6, batch.GreaterOrEqual: 4} {
		expectSkipped(t, numbers, batch.Bound{Op: op, Value: int64(3)}, want)
	}
	expectSkipped(t, numbers, batch.Bound{Op: batch.Greater, Value: value.NewDecimal(25, 1)}, 4)
	expectSkipped(t, inPairs(t, "int64", 1, 2), batch.Bound{Op: batch.Equal, Value: "3"}, 0)
	expectSkipped(t, inPairs(t, "uint64", 1, uint64(math.MaxUint64), 2, 3), batch.Bound{Op: batch.Greater, Value: int64(3)}, 2)
	expectSkipped(t, inPairs(t, "float64", 1.0, math.NaN(), 1.0, 2.0), batch.Bound{Op: batch.Greater, Value: 2.0}, 2)
	expectSkipped(t, inPairs(t, "string", "a", "é", "b", "z"), batch.Bound{Op: batch.Greater, Value: "z"}, 2)
}

func TestUntrustworthyStatisticsSkipNothing(t *testing.T) {
	legacy := func(f *footer) {
		s := &f.RowGroups[0].Columns[0].Metadata.Statistics
		f.ColumnOrders, s.LegacyMin, s.LegacyMax, s.Min, s.Max = nil, s.Min, s.Max, nil, nil
	}
	above := func(v any) batch.Bound { return batch.Bound{Op: batch.Greater, Value: v} }
	expectSkipped(t, withFooter(inPairs(t, "int32", 1, 2), legacy), above(int64(5)), 2)
	expectSkipped(t, withFooter(inPairs(t, "uint32", 1, 2), legacy), above(int64(5)), 0)
	expectSkipped(t, withFooter(inPairs(t, "string", "a", "b"), legacy), above("z"), 0)
	expectSkipped(t, withFooter(inPairs(t, "string", "a", "b"), func(f *footer) { f.ColumnOrders = nil }), above("z"), 0)
	expectSkipped(t, withFooter(inPairs(t, "decimal(30,0)", 1, 2), func(f *footer) { f.CreatedBy = "parquet-cpp version 1.5.1" }), above(int64(5)), 0)
	for _, stored := range [][]byte{nil, {1}, {0, 0, 0xC0, 0x7F}, {0, 0, 0x80, 0x7F}} { // none, short, NaN, above the greatest
		file := withFooter(inPairs(t, "float32", 1.0, 2.0), func(f *footer) { f.RowGroups[0].Columns[0].Metadata.Statistics.Min = stored })
		expectSkipped(t, file, above(5.0), 0)
	}
}

func TestWindowsSkipRowGroups(t *testing.T) {
	at := func(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }
	day := batch.Bound{Op: batch.InWindow, Scheme: partition.Scheme{Column: "c", Every: partition.Day}, Window: partition.Window{{Text: "2026-03-14"}}}
	instants := inPairs(t, "timestamp", at(13, 1), at(13, 23), at(13, 1), at(14, 0), at(15, 0), at(16, 0), at(20, 0), nil)
	expectSkipped(t, instants, day, 4)
	day.Scheme.Zone = time.FixedZone("", 2*3600)
	expectSkipped(t, instants, day, 2)
	date := func(day int) any { return value.Date(at(day, 0).Unix() / 86400) }
	expectSkipped(t, inPairs(t, "date", date(12), date(13), date(14), date(14), date(15), date(15)), day, 4)
}
