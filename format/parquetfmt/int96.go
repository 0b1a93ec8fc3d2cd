package parquetfmt

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// int96Time decodes nanoseconds of a Julian day.
func int96Time(stored []byte) time.Time {
	const julianEpoch, secondsPerDay, microsPerDay = 2_440_588, 86_400, 86_400_000_000
	nanos, day := int64(binary.LittleEndian.Uint64(stored)), int64(int32(binary.LittleEndian.Uint32(stored[8:])))
	if math.MinInt64/microsPerDay <= day && day < math.MinInt64/microsPerDay+julianEpoch && nanos%1000 == 0 {
		// Spark overflows in writing its latest years, and overflowing back restores them.
		return time.UnixMicro((day-julianEpoch)*microsPerDay + nanos/1000).UTC()
	}
	return time.Unix((day-julianEpoch)*secondsPerDay, nanos).UTC()
}

// settleInt96 reads the INT96 columns once to type them, since no Arrow type
// has both their range and their resolution.
func (s *source) settleInt96(ctx context.Context) error {
	for _, leaf := range s.leaves {
		if leaf.physical != parquet.Int96 {
			continue
		}
		fits := int96Units{true, true}
		for i := range s.footer.RowGroups {
			if err := s.scanInt96(ctx, &s.footer.RowGroups[i], leaf, &fits); err != nil {
				return leaf.blame(err)
			}
		}
		switch {
		case fits.microseconds:
		case fits.nanoseconds:
			leaf.retype(schema.Type{Kind: schema.DateTime, Unit: schema.Nanosecond})
		default:
			leaf.retype(schema.String.Type())
			batch.Notify(ctx, batch.Notice{Topic: "nanosecond-range", Column: leaf.path[0], Message: fmt.Sprintf(
				"%s: column %q is read as text, because it has nanoseconds and a year that they cannot reach; --type declares another type",
				s.name, leaf.path[0])})
		}
	}
	return nil
}

// retype changes a bound node's type, and with it those around it.
func (n *node) retype(t schema.Type) {
	n.typ, n.arrowType = t, vector.ArrowType(t)
	if n.parent != nil {
		outer := n.parent.typ
		outer.Fields = slices.Clone(outer.Fields)
		outer.Fields[n.position].Type = t
		n.parent.retype(outer)
	}
}

// int96Units says which units hold every value so far.
type int96Units struct{ microseconds, nanoseconds bool }

func (s *source) scanInt96(ctx context.Context, group *rowGroup, leaf *node, fits *int96Units) error {
	if group.NumRows == 0 {
		return nil
	}
	readers := s.leafReaders(group, []*node{leaf})
	defer freeReaders(readers)
	for r := readers[0]; r.nextRow < r.groupRows; {
		if err := cmp.Or(context.Cause(ctx), r.read(int(min(r.groupRows-r.nextRow, maxBatchRows)))); err != nil {
			return err
		}
		if err := r.decoder.resolve(leaf, &r.values); err != nil {
			return err
		}
		for stored := range slices.Chunk(r.values.data, int96Bytes) {
			t := int96Time(stored)
			fits.microseconds = fits.microseconds && time.UnixMicro(t.UnixMicro()).Equal(t)
			fits.nanoseconds = fits.nanoseconds && time.Unix(0, t.UnixNano()).Equal(t)
		}
	}
	return nil
}

func (v *values) convertInt96(t schema.Type) {
	old := v.replace(8)
	defer old.free()
	ticks := vector.View[int64](v.data)
	if t.Kind == schema.String {
		v.data = v.data[:0]
		clear(extend(&v.offsets, 4))
	}
	for i := range v.count {
		switch at := int96Time(old.data[i*int96Bytes:]); {
		case t.Kind == schema.String:
			const layout = "2006-01-02T15:04:05.999999999"
			v.data = at.AppendFormat(vector.Grow(v.data, 2*len(layout)), layout)
			binary.LittleEndian.PutUint32(extend(&v.offsets, 4), uint32(len(v.data)))
		case t.Unit == schema.Nanosecond:
			ticks[i] = at.UnixNano()
		default:
			ticks[i] = at.UnixMicro()
		}
	}
}
