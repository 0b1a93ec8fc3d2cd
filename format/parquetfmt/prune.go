package parquetfmt

import (
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// boundTest is a bound on a top-level column that is not nested.
type boundTest struct {
	batch.Bound
	leaf  *node
	judge func(arrow.Array) []uint8 // see judgeOf
}

func (s *source) boundTests(bounds []batch.Bound) (tests []boundTest) {
	for _, bound := range bounds {
		at := s.schema.Index(bound.Column)
		if at >= 0 && s.columns[at].isLeaf() {
			tests = append(tests, boundTest{bound, s.columns[at], judgeOf(bound, s.columns[at].typ)})
		}
	}
	return tests
}

// excludes reports whether statistics prove that no row of a group passes the bounds.
func (s *source) excludes(group *rowGroup) bool {
	return slices.ContainsFunc(s.tests, func(t boundTest) bool {
		stats := &group.Columns[t.leaf.column].Metadata.Statistics
		nulls, counted := stats.Nulls.Get()
		if t.Op != batch.InWindow && counted && nulls == group.NumRows && stats.Min == nil && stats.LegacyMin == nil {
			return true
		}
		least, greatest := s.footer.storedBounds(t.leaf, stats)
		low, high := decodeBound(t.leaf, least), decodeBound(t.leaf, greatest)
		if order, ok := value.Compare(low, high); !ok || order > 0 {
			return false
		}
		if t.Op == batch.InWindow {
			// A null key is a partition of its own or a bad row, so it must be seen.
			return (!t.leaf.optional || counted && nulls == 0) && outsideWindow(t.Bound, low, high)
		}
		return outsideBound(t.Bound, low, high)
	})
}

// storedBounds returns nil where the order of the statistics is not the type's.
func (f *footer) storedBounds(leaf *node, stats *statistics) (least, greatest []byte) {
	ordered := leaf.column < len(f.ColumnOrders) && f.ColumnOrders[leaf.column].Value != nil
	isBytes := leaf.physical == parquet.ByteArray || leaf.physical == parquet.FixedLenByteArray
	switch {
	case leaf.physical == parquet.Int96, leaf.typ.Kind == schema.Null, leaf.typ.Kind == schema.JSON:
		return nil, nil
	case isBytes && leaf.typ.Kind == schema.Decimal && slices.ContainsFunc(misorderingWriters, f.writtenBy):
		return nil, nil
	case ordered && stats.Min != nil:
		return stats.Min, stats.Max
	case isBytes || leaf.typ.Kind.IsUnsigned(): // older statistics compare as signed
		return nil, nil
	}
	return stats.LegacyMin, stats.LegacyMax
}

// misorderingWriters compared the bytes of decimals wrongly (PARQUET-1655).
var misorderingWriters = []string{"parquet-cpp version 1.", "parquet-cpp-arrow version 2.", "parquet-cpp-arrow version 3."}

func (f *footer) writtenBy(writer string) bool { return strings.HasPrefix(f.CreatedBy, writer) }

// decodeBound returns a statistic as a Go value, or nil if it is none.
func decodeBound(leaf *node, stored []byte) any {
	if stored == nil || leaf.width > 0 && len(stored) != leaf.width {
		return nil
	}
	var v values
	v.reset(leaf, 1)
	v.count = 1
	copy(extend(&v.data, len(stored)), stored)
	if leaf.width == 0 {
		vector.View[int32](extend(&v.offsets, 4))[0] = int32(len(stored))
	}
	a, err := v.asArray(leaf)
	if err != nil {
		return nil
	}
	defer a.Release()
	return vector.Get(leaf.typ, a, 0)
}

// outsideBound needs no care for NaN, which statistics leave out, since it passes no bound.
func outsideBound(bound batch.Bound, low, high any) bool {
	toLow, lowOK := value.Compare(bound.Value, low)
	toHigh, highOK := value.Compare(bound.Value, high)
	if !lowOK || !highOK {
		return false
	}
	switch bound.Op {
	case batch.Equal:
		return toLow < 0 || toHigh > 0
	case batch.Less:
		return toLow <= 0
	case batch.LessOrEqual:
		return toLow < 0
	case batch.Greater:
		return toHigh >= 0
	case batch.GreaterOrEqual:
		return toHigh > 0
	}
	return false
}

func outsideWindow(bound batch.Bound, low, high any) bool {
	if bound.Scheme.Every == "" || bound.Window == nil {
		return false
	}
	ranges, instants, err := bound.Scheme.Ranges(bound.Window)
	if _, isInstant := low.(time.Time); isInstant {
		ranges = instants
	}
	first, isTime := timeOf(low)
	last, _ := timeOf(high)
	return err == nil && isTime && !slices.ContainsFunc(ranges, partition.Range{Start: first, End: last.Add(time.Nanosecond)}.Overlaps)
}

func timeOf(v any) (time.Time, bool) {
	if wall, ok := v.(interface{ Time() time.Time }); ok {
		return wall.Time(), true
	}
	instant, ok := v.(time.Time)
	return instant, ok
}
