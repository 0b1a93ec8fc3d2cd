// Package jsoncol turns JSON values into Arrow columns.
//
// A [Scanner] checks each record's syntax and files the place of every value
// under its path, in one pass that knows no types. Evidence is then gathered,
// and columns are built, one path at a time.
package jsoncol

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/weft-data/weft/schema"
)

// maxKeys is the most distinct keys that the objects at one path may have and
// still be a struct.
const maxKeys = 1000

// kind is what a JSON value is. Kinds are bits, so that they also form sets.
type kind uint8

const (
	null kind = 1 << iota
	boolean
	number
	str
	array
	object
	escaped // beside str: some text has backslashes
)

func (k kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "an array", "an object"}[bits.TrailingZeros8(uint8(k))]
}

// span is where a value stands in the text. It leaves out a string's quotes, and
// that of a null is empty. A record may hold tens of millions, so it is kept small.
type span struct{ start, end uint32 }

// cell is one value.
type cell struct {
	span
	row  int // in the column that its node becomes
	kind kind
}

// node holds the values at one path, in input order. A key that a record lacks
// has no span, so ragged input costs no more to scan than regular input.
type node struct {
	spans   []span
	rows    []int32 // of each span, or none as long as span i is in row i
	nextRow int     // follows that of the last span
	kinds   kind

	name string
	path []string // struct fields only, as in batch.Request.Declarations
	// declared is the type that the path is likely to be parsed into, or nil. It
	// only tells the scanner whether keys are a map's or a struct's.
	declared *schema.Type

	fields []*node          // those with values, in order of first appearance
	byName map[string]*node // also those from earlier texts
	keys   *node            // of a declared map
	elem   *node            // a list's elements or a declared map's values
	// crowdedAt is where an object took the fields past their limit, or 0. The
	// content of a crowded node is only checked, since it will be kept as JSON.
	crowdedAt uint32

	first guesses // the keys that have opened this node's objects
	next  guesses // the keys that have followed this one
}

func (n *node) isMap() bool { return n.declared != nil && n.declared.Kind == schema.Map }

func (n *node) element() *node {
	if n.elem == nil {
		n.elem, n.keys = &node{path: n.path}, &node{}
		if t := n.declared; t != nil && (t.Kind == schema.List || t.Kind == schema.Map) {
			n.elem.declared = new(t.Elem())
		}
	}
	return n.elem
}

func (n *node) rowOf(i int) int {
	if len(n.rows) == 0 {
		return i
	}
	return int(n.rows[i])
}

// add lists a value in a row after that of the last.
func (s *Scanner) add(n *node, row, start, end int, k kind) {
	if len(n.spans) == cap(n.spans) {
		n.spans = append(make([]span, 0, roomFor(n.spans, start, len(s.text))), n.spans...)
	}
	if row != len(n.spans) {
		for len(n.rows) < len(n.spans) {
			n.rows = append(n.rows, int32(len(n.rows)))
		}
		n.rows = append(n.rows, int32(row))
	}
	n.spans, n.nextRow, n.kinds = append(n.spans, span{uint32(start), uint32(end)}), row+1, n.kinds|k
}

// roomFor doubles the room for spans, or goes straight to as many as the rest of the
// text seems to hold when that is near. Append would copy a long list dozens of times.
func roomFor(spans []span, scanned, size int) int {
	const many, near = 1 << 16, 8
	count := int64(len(spans))
	if count >= many {
		first := int(spans[0].start)
		if expected := count * int64(size-first) / int64(scanned-first); expected <= near*count {
			return int(expected + count/near)
		}
	}
	return int(2*count + 1)
}

func (s *Scanner) cell(n *node, i int) cell {
	return cell{n.spans[i], n.rowOf(i), s.kindOf(n.spans[i])}
}

// cells yields a node's values.
func (s *Scanner) cells(n *node) iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for i := range n.spans {
			if !yield(s.cell(n, i)) {
				return
			}
		}
	}
}

func (s *Scanner) kindOf(v span) kind {
	switch {
	case v.start > 0 && s.text[v.start-1] == '"':
		return str
	case v.start == v.end:
		return null
	}
	switch s.text[v.start] {
	case '{':
		return object
	case '[':
		return array
	case 't', 'f':
		return boolean
	}
	return number
}

// forget drops the values that start at or after an offset. Unless that is all
// of them, the node's kinds may then include some that it no longer has.
func (n *node) forget(from uint32) {
	kept := len(n.spans)
	if from == 0 {
		kept = 0
	}
	for kept > 0 && n.spans[kept-1].start >= from {
		kept--
	}
	if kept == len(n.spans) {
		return
	}
	n.keep(kept)
	if n.crowdedAt > from {
		n.crowdedAt = 0
	}
	for _, field := range n.fields {
		field.forget(from)
	}
	n.fields = slices.DeleteFunc(n.fields, func(field *node) bool { return len(field.spans) == 0 })
	if n.elem != nil {
		n.elem.forget(from)
		n.keys.forget(from)
	}
	if kept == 0 && len(n.byName) > maxKeys && n.path != nil {
		n.byName, n.first = nil, nil // keys that are data seldom come again
	}
}

func (n *node) keep(count int) {
	if n.spans = n.spans[:count]; count == 0 {
		n.nextRow, n.kinds = 0, 0
	} else {
		n.nextRow = n.rowOf(count-1) + 1
	}
	if n.nextRow == count {
		count = 0 // no gap is left
	}
	n.rows = n.rows[:count]
}
