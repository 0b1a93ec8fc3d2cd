package value

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Slack is how many bytes past the end of a cell may be read.
const Slack = 64

// Cells is a column of text. Row i is Text[Starts[i*Stride]:Ends[i*Stride]].
// Reads are unchecked: every cell, and [Slack] bytes after it, must lie in Text,
// and there must be at least one row.
type Cells struct {
	Text         []byte
	Starts, Ends []uint32
	Stride, Rows int
}

// At returns a row's text.
func (c *Cells) At(row int) []byte { return c.Text[c.Starts[row*c.Stride]:c.Ends[row*c.Stride]] }

// walker steps through cells without bounds checks.
type walker struct {
	text, starts, ends unsafe.Pointer
	step               uintptr
}

func (c *Cells) walker() walker {
	last := (c.Rows - 1) * c.Stride
	_, _ = c.Starts[last], c.Ends[last]
	return walker{unsafe.Pointer(&c.Text[0]), unsafe.Pointer(&c.Starts[0]), unsafe.Pointer(&c.Ends[0]), 4 * uintptr(c.Stride)}
}

func (w walker) bounds(row int) (start, end uint32) {
	return *(*uint32)(unsafe.Add(w.starts, uintptr(row)*w.step)), *(*uint32)(unsafe.Add(w.ends, uintptr(row)*w.step))
}

func (w walker) cell(row int) (at unsafe.Pointer, length uint64) {
	start, end := w.bounds(row)
	return unsafe.Add(w.text, start), uint64(end - start)
}

func load(at unsafe.Pointer, offset uint64) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(at, offset))[:])
}

// bit turns a condition into a number without a branch.
func bit(condition bool) uint64 {
	if condition {
		return 1
	}
	return 0
}

// Measure returns the cells' total length, and the rows of the empty ones in
// scratch, which has room for every row.
func (c *Cells) Measure(scratch []int32) (size int, empty []int32) {
	w, n := c.walker(), 0
	for row := range scratch[:c.Rows] {
		_, length := w.cell(row)
		scratch[n] = int32(row)
		size, n = size+int(length), n+int(bit(length == 0))
	}
	return size, scratch[:n]
}

// Concat copies the cells after text, whose capacity must hold their size and
// [Slack] more bytes, and sets where each one ends.
func (c *Cells) Concat(text []byte, ends []int32, size int) {
	// Most cells should take one copy, since the end of a loop is hard to predict.
	switch mean := size / c.Rows; {
	case mean < 10:
		concat[[16]byte](c.walker(), text, ends)
	case mean < 20:
		concat[[32]byte](c.walker(), text, ends)
	default:
		concat[[Slack]byte](c.walker(), text, ends)
	}
}

func concat[Piece any](w walker, text []byte, ends []int32) {
	base, end, piece := unsafe.Pointer(unsafe.SliceData(text)), uint64(len(text)), uint64(unsafe.Sizeof(*new(Piece)))
	for row := range ends {
		at, length := w.cell(row)
		to := unsafe.Add(base, end)
		copyPiece[Piece](to, at)
		for done := piece; done < length; done += piece {
			copyPiece[Piece](unsafe.Add(to, done), unsafe.Add(at, done))
		}
		end += length
		ends[row] = int32(end)
	}
}

// copyPiece moves 16 bytes at a time: the compiler makes a longer copy a call.
func copyPiece[Piece any](to, from unsafe.Pointer) {
	dst, src, size := (*[4][16]byte)(to), (*[4][16]byte)(from), unsafe.Sizeof(*new(Piece))
	if dst[0] = src[0]; size > 16 {
		dst[1] = src[1]
	}
	if size > 32 {
		dst[2] = src[2]
		dst[3] = src[3]
	}
}

// NoQuote stands for a quote that a text lacks. It is no byte of UTF-8.
const NoQuote = 0xFF

// NotNull returns the rows whose cell has text or is followed by a quote, in
// scratch, which has room for every row.
func (c *Cells) NotNull(quote byte, scratch []int32) []int32 {
	w, rows := c.walker(), scratch[:0]
	for first := 0; first < c.Rows; first += 64 {
		// A mask first: a store whose place depends on each load would hold up the next.
		var mask uint64
		last := min(first+64, c.Rows) - 1
		for row := last; row >= first; row-- {
			_, length := w.cell(row)
			mask = mask<<1 | bit(length > 0)
		}
		for row := last; row >= first && quote != NoQuote; row-- {
			at, _ := w.cell(row)
			mask |= bit(*(*byte)(at) == quote) << ((row - first) & 63)
		}
		for ; mask != 0; mask &= mask - 1 {
			rows = append(rows, int32(first+bits.TrailingZeros64(mask)))
		}
	}
	return rows
}
