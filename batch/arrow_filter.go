package batch

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

func (arrowRepresentation) Filter(data any, keep table.Condition) (any, error) {
	return withRecord(data, func(s schema.Schema, record arrow.RecordBatch) (any, error) {
		at := s.Index(keep.Column)
		if at < 0 {
			return nil, errors.ErrUnsupported
		}
		rows, err := matchingRows(s.Fields()[at].Type, record.Column(at), keep)
		if err != nil {
			return nil, err
		}
		taken := vector.Take(record, rows)
		defer taken.Release()
		return like(data, s, taken)
	})
}

// matchingRows compares physical values where it can, and otherwise asks about each one.
func matchingRows(t schema.Type, a arrow.Array, keep table.Condition) ([]int32, error) {
	if rows, ok := quickRows(t, a, keep); ok {
		return rows, nil
	}
	get := vector.Getter(t, a)
	positions, err := keep.Positions(a.Len(), func(row int) (any, error) { return get(row), nil })
	rows := make([]int32, len(positions))
	for i, row := range positions {
		rows[i] = int32(row)
	}
	return rows, err
}

func quickRows(t schema.Type, a arrow.Array, keep table.Condition) ([]int32, bool) {
	if keep.Range {
		interval, _ := value.NewInterval(keep.From, keep.To) // the table has checked the bounds
		return rowsInInterval(t, a, interval)
	}
	want, _ := value.NewEquality(keep.Value)
	switch {
	case t.Kind == schema.JSON:
		return nil, false
	case want.Null:
		validity := vector.ValidityOf(a)
		return rowsWhere(a.Len(), validity.IsNull), true
	case t.Kind == schema.String:
		texts := vector.TextsOf(a)
		return validRowsWhere(a, func(row int) bool { return string(texts.At(row)) == want.Text }), true
	}
	format := vector.Text(t, a)
	var text []byte
	return validRowsWhere(a, func(row int) bool {
		text = format(text[:0], row)
		return want.MatchText(text, t.Kind)
	}), true
}

// rowsInInterval finds, by bisection, the physical values at which each bound is reached.
func rowsInInterval(t schema.Type, a arrow.Array, interval value.Interval) ([]int32, bool) {
	switch t.Kind {
	case schema.Int32, schema.Date:
		return rowsBetween[int32](t, a, interval)
	case schema.Int64, schema.DateTime, schema.Timestamp:
		return rowsBetween[int64](t, a, interval)
	}
	return nil, false
}

func rowsBetween[T int32 | int64](t schema.Type, a arrow.Array, interval value.Interval) ([]int32, bool) {
	values, valid := vector.Values[T](a), validRowsWhere(a, func(int) bool { return true })
	if len(valid) == 0 {
		return nil, true
	}
	least, most := values[valid[0]], values[valid[0]]
	for _, row := range valid {
		least, most = min(least, values[row]), max(most, values[row])
	}
	ordered := true
	reached := func(physical T) [2]bool {
		v, _ := value.FromWords(t, value.Words{uint64(physical)}) // fails only for durations
		from, to, err := interval.Reached(v)
		ordered = ordered && err == nil
		return [2]bool{from, to}
	}
	var first [2]T
	for end := range first {
		low, high := least, most
		for low < high {
			if middle := low&high + (low^high)>>1; reached(middle)[end] {
				high = middle
			} else {
				low = middle + 1
			}
		}
		first[end] = low
	}
	atMost := reached(most)
	return slices.DeleteFunc(valid, func(row int32) bool {
		return !atMost[0] || values[row] < first[0] || atMost[1] && values[row] >= first[1]
	}), ordered
}

func validRowsWhere(a arrow.Array, keep func(row int) bool) []int32 {
	validity := vector.ValidityOf(a)
	return rowsWhere(a.Len(), func(row int) bool { return !validity.IsNull(row) && keep(row) })
}

func rowsWhere(count int, keep func(row int) bool) (rows []int32) {
	for row := range count {
		if keep(row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
