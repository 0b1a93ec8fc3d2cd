package parquetfmt

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
)

// columnWriter turns one leaf's values into pages.
type columnWriter struct {
	leaf      *node
	field     int     // the top-level column
	route     []*node // from that column down to the leaf
	pageBytes int

	open         *page
	full         []*page
	dictionary   dictionary
	plain        bool // the dictionary was given up for this chunk
	indexedPages int  // that it was tried on
	// pastDistinct counts the bytes of values in all plain pages and ended dictionaries.
	pastDistinct int64
}

func newColumnWriter(leaf *node, field, pageBytes int) *columnWriter {
	c := &columnWriter{leaf: leaf, field: field, pageBytes: pageBytes, open: &page{leaf: leaf, capacity: pageBytes}}
	c.dictionary.largestSet = mostLargestSet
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
		c.endPage()
	}
	return nil
}

// appendValues adds the values for the open page's last entries.
func (c *columnWriter) appendValues(a arrow.Array, rows selection, entries int) error {
	if c.leaf.physical == parquet.ByteArray && !c.plain {
		if c.indexTexts(vector.TextsOf(a), rows, rows.count(a)) {
			return nil
		}
		if c.open.count > 0 {
			next := c.open.moveLevels(entries)
			c.endPage()
			c.open = next
		}
		c.plain = true
	}
	return c.open.appendValues(a, rows)
}

// indexTexts adds texts as indexes, which spares copying them. Numbers wait for the
// end of their page instead, when the dictionary is brought into the cache only once.
func (c *columnWriter) indexTexts(texts vector.Texts, rows selection, n int) bool {
	p, before := c.open, len(c.open.values)
	p.reserve(4 * n)
	pays := c.dictionary.index(0, vector.View[int32](extend(&p.values, 4*n)), func(indexes []int32, done int) {
		if rows != nil {
			c.dictionary.indexTexts(indexes, texts, rows[done:])
		} else {
			c.dictionary.indexTexts(indexes, vector.Texts{Offsets: texts.Offsets[done:], Data: texts.Data}, allRows())
		}
	})
	if !pays {
		p.values = p.values[:before]
		return false
	}
	p.count += n
	return true
}

// indexNumbers replaces the open page's values by indexes, if that pays.
func (c *columnWriter) indexNumbers() bool {
	p, width := c.open, c.leaf.width
	if c.leaf.physical == parquet.Boolean || c.leaf.physical == parquet.FixedLenByteArray {
		return false
	}
	buffer := vector.Alloc(4 * p.count)
	defer func() { vector.Free(buffer) }()
	pays := c.dictionary.index(width, vector.View[int32](buffer), func(indexes []int32, done int) {
		if width == 4 {
			indexNumbers(&c.dictionary, indexes, vector.View[uint32](p.values)[done:])
		} else {
			indexNumbers(&c.dictionary, indexes, vector.View[uint64](p.values)[done:])
		}
	})
	if pays {
		p.values, buffer = buffer, p.values
	}
	return pays
}

func (c *columnWriter) endPage() {
	p := c.open
	if !c.plain && p.count > 0 {
		if c.plain = c.leaf.physical != parquet.ByteArray && !c.indexNumbers(); !c.plain {
			p.indexBits = c.dictionary.indexBits()
		}
		c.indexedPages++
	}
	if c.plain && c.leaf.physical != parquet.Boolean {
		c.pastDistinct += int64(len(p.values))
	}
	c.full, c.open = append(c.full, p), &page{leaf: c.leaf, capacity: c.pageBytes}
}

func (c *columnWriter) endChunk() {
	last := c.open
	if last.entries > 0 {
		c.endPage()
	}
	c.dictionary.endDirect(c.leaf.width)
	c.pastDistinct += int64(len(c.dictionary.values))
	if last.indexBits > 0 && c.indexedPages == 1 {
		c.dictionary.dropUnlessItPays(last)
	}
	if d := &c.dictionary; d.count > 0 {
		c.full = append(c.full, &page{leaf: c.leaf, isDictionary: true, values: d.values, count: d.count})
		d.values = nil
	}
	c.dictionary.free()
	c.plain, c.indexedPages = false, 0
}

// distinctBytes returns how much of the column so far no dictionary could spare.
func (c *columnWriter) distinctBytes() int64 {
	return c.pastDistinct + int64(c.dictionary.distinctBytes(c.leaf.width))
}

// size returns the bytes that the column holds outside its full pages.
func (c *columnWriter) size() int { return c.open.size() + c.dictionary.size() }

func (c *columnWriter) free() {
	c.open.free()
	freePages(c.full)
	c.dictionary.free()
}
