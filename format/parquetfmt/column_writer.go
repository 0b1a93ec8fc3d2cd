package parquetfmt

import (
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/vector"
)

// columnWriter turns one leaf's values into pages.
type columnWriter struct {
	leaf      *node
	field     int     // the top-level column
	route     []*node // from that column down to the leaf
	pageBytes int

	open       *page
	full       []*page
	dictionary dictionary
	plain      bool // the dictionary was given up for this chunk
}

func newColumnWriter(leaf *node, field, pageBytes int) *columnWriter {
	c := &columnWriter{leaf: leaf, field: field, pageBytes: pageBytes, open: &page{leaf: leaf, capacity: pageBytes}}
	for n := leaf; n != nil; n = n.parent {
		c.route = append(c.route, n)
	}
	slices.Reverse(c.route)
	return c
}

// append adds whole rows of the top-level column.
func (c *columnWriter) append(column arrow.Array) error {
	p := c.open
	before := max(len(p.values), p.entries)
	if err := c.shred(column); err != nil {
		return err
	}
	// The page ends if as much again would outgrow its buffer.
	if size := max(len(p.values), p.entries); p != c.open || size+(size-before)*9/8 > c.pageBytes {
		c.endPage(false)
	}
	return nil
}

func (c *columnWriter) endPage(last bool) {
	p := c.open
	if !c.plain && p.count > 0 {
		indexes := vector.Alloc(4 * p.count)
		c.plain = !c.dictionary.index(c.leaf, vector.View[int32](indexes), p.values, last)
		if !c.plain {
			p.values, indexes = indexes, p.values
			p.indexBits = max(1, bits.Len(uint(c.dictionary.count-1)))
		}
		vector.Free(indexes)
	}
	c.full, c.open = append(c.full, p), &page{leaf: c.leaf, capacity: c.pageBytes}
}

func (c *columnWriter) endChunk() {
	if c.open.entries > 0 {
		c.endPage(true)
	}
	if d := &c.dictionary; d.count > 0 {
		d.endDirect(c.leaf.width)
		c.full = append(c.full, &page{leaf: c.leaf, isDictionary: true, values: d.values, count: d.count})
		d.values = nil
	}
	c.dictionary.free()
	c.plain = false
}

// size returns the bytes that the column holds outside its full pages.
func (c *columnWriter) size() int { return c.open.size() + c.dictionary.size() }

func (c *columnWriter) free() {
	c.open.free()
	freePages(c.full)
	c.dictionary.free()
}
