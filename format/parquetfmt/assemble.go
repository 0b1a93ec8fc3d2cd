package parquetfmt

import (
	"bytes"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// slots describes the rows of one node's array.
type slots struct {
	rows, nulls int
	valid       []byte // pooled: 0 or 1 for each row; nil when there are no nulls
}

// slotsOf finds the rows of n, which is r's leaf or lies above it.
func (r *leafReader) slotsOf(n *node) slots {
	if r.leaf.present == 0 || r.leaf.repeat == 0 && bytes.Count(r.definitions, []byte{r.leaf.present}) == r.entries {
		return slots{rows: r.entries}
	}
	valid := vector.Alloc(r.entries + slack)[:r.entries]
	switch {
	case r.leaf.repeat > 0:
		rows := 0
		for i, definition := range r.definitions {
			valid[rows] = atLeast(definition, n.present)
			rows += int(atLeast(definition, n.slot) & atLeast(n.repeat, r.repetitions[i]))
		}
		valid = valid[:rows]
	case r.leaf.present == 1 && n.present == 1:
		copy(valid, r.definitions)
	default:
		for i, definition := range r.definitions {
			valid[i] = atLeast(definition, n.present)
		}
	}
	s := slots{rows: len(valid), nulls: bytes.Count(valid, []byte{0}), valid: valid}
	if s.nulls == 0 {
		vector.Free(valid)
		s.valid = nil
	}
	return s
}

// atLeast is level >= least as a number, without a branch.
func atLeast(level, least uint8) uint8 { return uint8((uint32(least) - uint32(level) - 1) >> 31) }

// array takes over the slots, the buffers and the children.
func (s slots) array(n *node, children []arrow.Array, buffers ...[]byte) arrow.Array {
	wrapped := make([]*memory.Buffer, 1, 1+len(buffers))
	if s.valid != nil {
		wrapped[0] = vector.Wrap(vector.PackBools(s.valid))
	}
	for _, buffer := range buffers {
		wrapped = append(wrapped, vector.Wrap(buffer))
	}
	return vector.Assemble(n.arrowType, s.rows, wrapped, children, s.nulls)
}

// build makes the leaf's own array from what was read, unless it is made already.
func (r *leafReader) build() error {
	if r.array != nil {
		return nil
	}
	v := &r.values
	if err := r.decoder.resolve(r.leaf, v); err != nil {
		return err
	}
	v.lastSize = len(v.data)
	if err := v.convert(r.leaf); err != nil {
		return err
	}
	s := r.slotsOf(r.leaf)
	if s.rows-s.nulls != v.count || r.leaf.typ.Kind == schema.Null && v.count > 0 {
		vector.Free(s.valid)
		return errBadLevels
	}
	r.array = v.toArray(r.leaf, s)
	return nil
}

var errBadLevels = damaged("its levels do not fit its schema")

// asArray takes over stored values among which there are no nulls.
func (v *values) asArray(leaf *node) (arrow.Array, error) {
	if err := v.convert(leaf); err != nil {
		v.free()
		return nil, err
	}
	return v.toArray(leaf, slots{rows: v.count}), nil
}

// toArray takes over the converted values, one for each valid slot.
func (v *values) toArray(leaf *node, s slots) arrow.Array {
	defer v.free()
	if leaf.typ.Kind == schema.Null {
		vector.Free(s.valid)
		return array.NewNull(s.rows)
	}
	if s.nulls > 0 {
		v.spread(leaf, s)
	}
	data, offsets := v.data, v.offsets
	v.data, v.offsets = nil, nil
	switch {
	case leaf.typ.Kind == schema.Bool:
		return s.array(leaf, nil, vector.PackBools(data))
	case offsets != nil:
		return s.array(leaf, nil, offsets, data)
	}
	return s.array(leaf, nil, data)
}

// spread moves the values apart to make room for nulls.
func (v *values) spread(leaf *node, s slots) {
	if v.offsets != nil {
		extend(&v.offsets, 4*s.nulls)
		spreadValues(vector.View[int32](v.offsets), s.valid, v.count)
		return
	}
	width := leaf.arrowType.(arrow.FixedWidthDataType).Bytes()
	clear(extend(&v.data, width*s.nulls)[:width]) // for the nulls that no value follows
	switch width {
	case 1:
		spreadValues(v.data, s.valid, v.count)
	case 2:
		spreadValues(vector.View[uint16](v.data), s.valid, v.count)
	case 4:
		spreadValues(vector.View[uint32](v.data), s.valid, v.count)
	case 8:
		spreadValues(vector.View[uint64](v.data), s.valid, v.count)
	case 16:
		spreadValues(vector.View[[2]uint64](v.data), s.valid, v.count)
	default:
		spreadValues(vector.View[[4]uint64](v.data), s.valid, v.count)
	}
}

// spreadValues works in place from the end. A null gets the value after it,
// which is also what offsets need, so the loop has no branch.
func spreadValues[T any](values []T, valid []byte, count int) {
	if len(values) > len(valid) {
		values[len(valid)] = values[count]
	}
	for row := len(valid) - 1; row >= 0; row-- {
		count -= int(valid[row])
		values[row] = values[count]
	}
}

// assembleAll builds the arrays of nodes, using up the readers of their leaves.
func assembleAll(nodes []*node, readers *[]*leafReader) ([]arrow.Array, error) {
	return vector.BuildEach(len(nodes), func(i int) (arrow.Array, error) { return assemble(nodes[i], readers) })
}

func assemble(n *node, readers *[]*leafReader) (a arrow.Array, err error) {
	first := (*readers)[0]
	if n.isLeaf() {
		a, first.array, *readers = first.array, nil, (*readers)[1:]
		return a, nil
	}
	children, err := assembleAll(n.children, readers)
	if err != nil {
		return nil, err
	}
	s := first.slotsOf(n)
	var buffers [][]byte
	childRows := s.rows
	if n.typ.Kind != schema.Struct {
		buffers = append(buffers, first.offsetsOf(n, s.rows))
		childRows = int(vector.View[int32](buffers[0])[s.rows])
	}
	switch {
	case slices.ContainsFunc(children, func(child arrow.Array) bool { return child.Len() != childRows }):
		err = errBadLevels
	case n.typ.Kind == schema.Map && children[0].NullN() > 0:
		err = errors.New("a map has a null key")
	default:
		return s.array(n, children, buffers...), nil
	}
	vector.ReleaseAll(children)
	for _, buffer := range append(buffers, s.valid) {
		vector.Free(buffer)
	}
	return nil, first.leaf.blame(err)
}

// offsetsOf returns, in a pooled buffer, where each row of a list or map starts.
func (r *leafReader) offsetsOf(n *node, rows int) []byte {
	buffer := vector.Alloc(4 * (rows + 1))
	offsets, inner := vector.View[int32](buffer), n.inList()
	row, elements := 0, int32(0)
	for i, definition := range r.definitions {
		offsets[row] = elements // until an entry starts the row
		row += int(atLeast(definition, n.slot) & atLeast(n.repeat, r.repetitions[i]))
		elements += int32(atLeast(definition, inner.slot) & atLeast(inner.repeat, r.repetitions[i]))
	}
	offsets[row] = elements
	return buffer
}
