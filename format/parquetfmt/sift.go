package parquetfmt

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// judgeOf returns a function that gives 1 for each value within a bound, or nil
// if the bound is not one that the column's values can be compared with.
func judgeOf(bound batch.Bound, t schema.Type) func(arrow.Array) []uint8 {
	verdicts, isComparison := vector.VerdictsOf[uint8](string(bound.Op), 1)
	if !isComparison || t.Kind == schema.JSON || t.Kind == schema.Null {
		return nil
	}
	return verdicts.Against(t, bound.Value)
}

// sieve applies a bound to the rows of one chunk.
type sieve struct {
	reader *leafReader
	judge  func(arrow.Array) []uint8
	// byIndex holds the verdicts on the chunk's dictionary.
	byIndex []uint8
}

func (s *source) sieves(readers []*leafReader) (sieves []sieve) {
	for _, test := range s.tests {
		if test.judge != nil {
			sieves = append(sieves, sieve{reader: readers[slices.Index(s.leaves, test.leaf)], judge: test.judge})
		}
	}
	return sieves
}

// sift reads the tested columns and lists the rows that pass, or returns nil if all do.
func (g *groupReader) sift(from int64, rows int) (_ []int32, err error) {
	if len(g.sieves) == 0 {
		return nil, nil
	}
	scratch := vector.Alloc(4 * rows)
	defer vector.Free(scratch)
	kept := allRows()[:rows]
	for i := 0; i < len(g.sieves) && len(kept) > 0; i++ {
		s := &g.sieves[i]
		if err = g.advance(s.reader, from, rows); err == nil {
			kept, err = s.apply(vector.View[int32](scratch), kept)
		}
		if err != nil {
			return nil, s.reader.leaf.blame(err)
		}
	}
	if len(kept) == rows {
		return nil, nil
	}
	return append([]int32{}, kept...), nil
}

// apply returns the rows that pass, in room, which may be where rows is.
func (s *sieve) apply(room, rows []int32) ([]int32, error) {
	r := s.reader
	if r.holdsIndexes() {
		return s.applyByIndex(room, rows)
	}
	if err := r.build(); err != nil {
		return nil, err
	}
	verdicts := s.judge(r.array)
	if r.array.NullN() > 0 {
		rows = keepMarked(room, rows, r.definitions)
	}
	return keepMarked(room, rows, verdicts), nil
}

func keepMarked(room, rows []int32, marks []uint8) []int32 {
	n := 0
	for _, row := range rows {
		room[n] = row
		n += int(marks[row])
	}
	return room[:n]
}

func (s *sieve) applyByIndex(room, rows []int32) ([]int32, error) {
	r := s.reader
	if s.byIndex == nil {
		dictionary, err := r.decoder.dictionary.clone().asArray(r.leaf)
		if err != nil {
			return nil, err
		}
		defer dictionary.Release()
		s.byIndex = s.judge(dictionary)
	}
	indexes := vector.View[int32](r.decoder.pending)
	if len(indexes) < r.entries {
		spread := r.indexesByRow()
		defer vector.Free(spread)
		indexes, rows = vector.View[int32](spread), keepMarked(room, rows, r.definitions)
	}
	n, verdicts := 0, s.byIndex
	for _, row := range rows {
		index := uint(indexes[row])
		if index >= uint(len(verdicts)) {
			return nil, errBadIndex
		}
		room[n] = row
		n += int(verdicts[index])
	}
	return room[:n], nil
}

// holdsIndexes reports whether r reads a top-level column, and has looked none
// of its latest values up yet.
func (r *leafReader) holdsIndexes() bool {
	return r.leaf.parent == nil && r.values.count == 0 && len(r.decoder.pending) > 0
}

// indexesByRow returns, in a pooled buffer, the pending indexes with a gap for each null.
func (r *leafReader) indexesByRow() []byte {
	spread := vector.Alloc(4 * r.entries)
	clear(spread[copy(spread, r.decoder.pending):][:4])
	spreadValues(vector.View[int32](spread), r.definitions, len(r.decoder.pending)/4)
	return spread
}

// keepIndexes drops all but the given rows from a reader that holds indexes.
func (r *leafReader) keepIndexes(rows []int32) {
	indexes, n := vector.View[int32](r.decoder.pending), len(rows)
	if len(indexes) == r.entries {
		gather(indexes, indexes, rows)
	} else {
		spread := r.indexesByRow()
		defer vector.Free(spread)
		gather(r.definitions, r.definitions, rows)
		byRow := vector.View[int32](spread)
		gather(byRow, byRow, rows)
		n = 0
		for i, present := range r.definitions[:len(rows)] {
			byRow[n] = byRow[i]
			n += int(present)
		}
		copy(indexes, byRow[:n])
	}
	r.entries, r.definitions, r.decoder.pending = len(rows), r.definitions[:min(len(rows), len(r.definitions))], r.decoder.pending[:4*n]
}
