// Package jsoncol turns JSON values into Arrow columns.
//
// A [Scanner] checks each record's syntax and files the place of every value
// under its path, in one pass that knows no types. Evidence is then gathered,
// and columns are built, one path at a time.
package jsoncol

import (
	"encoding/binary"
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
	escaped // beside str: the text has backslashes
)

func (k kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "an array", "an object"}[bits.TrailingZeros8(uint8(k))]
}

// cell is one value. Its span leaves out a string's quotes.
type cell struct {
	start, end uint32
	row        int32 // in the column that its node becomes
	kind       kind
}

// node holds the values at one path, in input order. A key that a record lacks
// has no cell, so ragged input costs no more to scan than regular input.
type node struct {
	cells []cell
	name  string
	path  []string // struct fields only, as in batch.Request.Declarations
	// declared is the type that the path is likely to be parsed into, or nil. It
	// only tells the scanner whether keys are a map's or a struct's.
	declared *schema.Type

	fields []*node          // those with cells, in order of first appearance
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

// forget drops the values that start at or after an offset.
func (n *node) forget(from uint32) {
	kept := len(n.cells)
	if from == 0 {
		kept = 0
	}
	for kept > 0 && n.cells[kept-1].start >= from {
		kept--
	}
	if kept == len(n.cells) {
		return
	}
	n.cells = n.cells[:kept]
	if n.crowdedAt > from {
		n.crowdedAt = 0
	}
	for _, field := range n.fields {
		field.forget(from)
	}
	n.fields = slices.DeleteFunc(n.fields, func(field *node) bool { return len(field.cells) == 0 })
	if n.elem != nil {
		n.elem.forget(from)
		n.keys.forget(from)
	}
	if kept == 0 && len(n.byName) > maxKeys && n.path != nil {
		n.byName, n.first = nil, nil // keys that are data seldom come again
	}
}

// guess is a key with all the text that led up to its value, as in `, "id": `.
// One comparison with it replaces the work of finding and looking up the key.
type guess struct {
	words, masks [2]uint64 // the first 16 bytes of lead
	field        *node
	lead         []byte
}

type guesses []guess

// learn remembers a lead. When full, it keeps the earliest and replaces the last.
func (g *guesses) learn(lead []byte, field *node) {
	const most, longest = 6, 256
	if len(lead) > longest {
		return
	}
	if len(*g) < most {
		*g = append(*g, guess{})
	}
	last := &(*g)[len(*g)-1]
	last.field, last.lead = field, append(last.lead[:0], lead...)
	var head [16]byte
	size := copy(head[:], lead)
	for w := range last.words {
		last.words[w] = binary.LittleEndian.Uint64(head[8*w:])
		last.masks[w] = 1<<(8*max(size-8*w, 0)) - 1
	}
}
