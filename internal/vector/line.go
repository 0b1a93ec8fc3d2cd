package vector

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/weft-data/weft/internal/value"
)

// Line says how rows are spelled: each cell's prefix and value, then End.
type Line struct {
	Cells []Cell
	End   string
}

// Formatter returns a formatter of single rows.
func (l Line) Formatter() Formatter {
	formats := make([]Formatter, len(l.Cells))
	for i, cell := range l.Cells {
		formats[i] = cell.formatter()
	}
	return func(dst []byte, row int) []byte {
		for i, format := range formats {
			dst = format(append(dst, l.Cells[i].Prefix...), row)
		}
		return append(dst, l.End...)
	}
}

const (
	// A block has about blockCells cells, so that it stays in the cache, and its
	// nulls fit one word of a bitmap.
	blockCells, leastBlockRows, mostBlockRows = 8192, 8, 56
	// deferredRoom is kept free for a cell that is spelled while its row is joined.
	deferredRoom = 4 << 10
)

// AppendRows appends the first rows to a pooled buffer, which it may replace. It
// spells a block of rows column by column, and then joins the block into lines.
func (l Line) AppendRows(pooled []byte, rows int) []byte {
	width := len(l.Cells)
	step := min(max(blockCells/max(width, 1), leastBlockRows), mostBlockRows)
	grid := Alloc(step * width * int(unsafe.Sizeof(value.Short{})))
	defer Free(grid)
	shorts, j := View[value.Short](grid), newJoiner(l)
	for start := 0; start < rows; start += step {
		end := min(start+step, rows)
		for i := range l.Cells {
			l.Cells[i].spell(block{shorts[i:], width, start, end})
		}
		for row := start; row < end; row++ {
			pooled = j.appendRow(pooled, shorts[(row-start)*width:][:width], row)
		}
	}
	return pooled
}

// block is where the rows from start up to end of one column are spelled.
type block struct {
	shorts     []value.Short
	stride     int
	start, end int
}

func (b block) at(row int) *value.Short { return &b.shorts[(row-b.start)*b.stride] }

// deferAll leaves the rows to the cell's formatter.
func (b block) deferAll() {
	for row := b.start; row < b.end; row++ {
		b.at(row).Len = value.Unspelled
	}
}

// spell fills the block whether rows are null or not, and then overwrites those
// that are, which is quicker than asking of each.
func (c *Cell) spell(b block) {
	if c.fill == nil {
		b.deferAll()
	} else if c.fill(b); c.quoted {
		b.quote()
	}
	if c.validity.bitmap == nil {
		return
	}
	var null [8]byte
	copy(null[:], c.Null)
	for nulls := c.validity.nullBits(b.start, b.end); nulls != 0; nulls &= nulls - 1 {
		s := b.at(b.start + bits.TrailingZeros64(nulls))
		*(*[8]byte)(s.Text[:]), s.Len = null, uint8(len(c.Null))
	}
}

// nullBits has a bit set for each null among at most mostBlockRows rows.
func (v Validity) nullBits(start, end int) uint64 {
	var word [8]byte
	at := v.offset + start
	copy(word[:], v.bitmap[at/8:])
	return ^binary.LittleEndian.Uint64(word[:]) >> (at % 8) & (1<<(end-start) - 1)
}

func (b block) quote() {
	for row := b.start; row < b.end; row++ {
		if s := b.at(row); s.Len <= value.ShortBytes {
			front, back := *(*half)(s.Text[:]), *(*half)(s.Text[halfBytes:])
			*(*half)(s.Text[1:]), *(*half)(s.Text[1+halfBytes:]) = front, back
			s.Text[0], s.Text[s.Len+1] = '"', '"'
			s.Len += 2
		}
	}
}

// half is what the processor moves in one instruction.
type half [halfBytes]byte

const halfBytes = value.ShortBytes / 2

func moveShort(to, from unsafe.Pointer) {
	*(*half)(to) = *(*half)(from)
	*(*half)(unsafe.Add(to, halfBytes)) = *(*half)(unsafe.Add(from, halfBytes))
}

// joiner turns a block's cells into lines.
type joiner struct {
	Line
	prefixes []prefix
	room     int // the most that a row takes, with what its fixed moves overshoot
}

type prefix struct {
	head half
	size int
}

func newJoiner(l Line) *joiner {
	j := &joiner{Line: l, prefixes: make([]prefix, len(l.Cells)), room: len(l.End)}
	for i, cell := range l.Cells {
		copy(j.prefixes[i].head[:], cell.Prefix)
		j.prefixes[i].size = len(cell.Prefix)
		j.room += max(len(cell.Prefix), halfBytes) + value.ShortBytes
	}
	return j
}

// appendRow writes through a pointer, since it has made room for the whole row.
func (j *joiner) appendRow(pooled []byte, shorts []value.Short, row int) []byte {
	pooled = Grow(pooled, j.room)
	base, n := unsafe.Pointer(unsafe.SliceData(pooled)), len(pooled)
	prefixes := j.prefixes[:len(shorts)]
	for i := range shorts {
		p, s := &prefixes[i], &shorts[i]
		*(*half)(unsafe.Add(base, n)) = p.head
		if p.size > halfBytes {
			copy(pooled[n:cap(pooled)], j.Cells[i].Prefix)
		}
		if n += p.size; s.Len > value.ShortBytes {
			pooled = j.appendDeferred(pooled[:n], j.Cells[i].format, row)
			base, n = unsafe.Pointer(unsafe.SliceData(pooled)), len(pooled)
			continue
		}
		moveShort(unsafe.Add(base, n), unsafe.Pointer(s))
		n += int(s.Len)
	}
	if len(j.End) == 1 { // saves a call
		return append(pooled[:n], j.End[0])
	}
	return append(pooled[:n], j.End...)
}

// appendDeferred leaves room for the rest of the row.
func (j *joiner) appendDeferred(pooled []byte, format Formatter, row int) []byte {
	pooled = Grow(pooled, deferredRoom)
	text := format(pooled, row)
	if cap(text) != cap(pooled) { // the value outgrew the room, and append moved it
		text = append(Grow(pooled, len(text)-len(pooled)), text[len(pooled):]...)
	}
	return Grow(text, j.room)
}
