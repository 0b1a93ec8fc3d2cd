package csvfmt

import (
	"math/bits"

	"github.com/weft-data/weft/internal/bytescan"
)

// The places of the four kinds of byte in a [bytescan.Masks].
const (
	delimiterMask = iota
	quoteMask
	lfMask
	crMask
)

// marks has a bit for each place in a window where a cell starts or ends.
type marks struct {
	masks        []bytescan.Masks // with an empty one after the last word
	starts, ends []uint64
	startCount   int
	endCount     int
	records      []record
	// odd lists places in fields whose value is not simply the text between their
	// quotes: doubled quotes, and anything beside the outer ones.
	odd []uint32
}

// record is where one ends, counting bytes and cells from the window's start.
type record struct{ end, cells uint32 }

// refine clears the bits of bytes that only look like marks in this dialect.
func (m *marks) refine(d *dialect, text []byte) {
	if d.escape == absent && d.quote != absent && len(d.delimiter) == 1 {
		return
	}
	for i := range m.masks {
		for kind, mask := range m.masks[i] {
			for ; mask != 0; mask &= mask - 1 {
				at := i*bytescan.Word + bits.TrailingZeros64(mask)
				if kind == delimiterMask && !d.endsInDelimiter(text[:at+1]) || kind != delimiterMask && (text[at] == absent || d.isEscaped(text, at)) {
					m.masks[i][kind] &^= mask & -mask
				}
			}
		}
	}
}

// prefixXOR sets each bit to the parity of the bits up to it.
func prefixXOR(mask uint64) uint64 {
	mask ^= mask << 1
	mask ^= mask << 2
	mask ^= mask << 4
	mask ^= mask << 8
	mask ^= mask << 16
	return mask ^ mask<<32
}

// after moves a mask on by one byte, bringing in the end of the word before.
func after(mask, previous uint64) uint64 { return mask<<1 | previous>>63 }

// before moves a mask back by one byte, bringing in the start of the next word.
func before(mask, next uint64) uint64 { return mask>>1 | next<<63 }

func separators(m *bytescan.Masks) uint64 { return m[delimiterMask] | m[lfMask] | m[crMask] }

// quoting is what one word's quotes mean.
type quoting struct {
	inside  uint64 // from an opening quote up to the byte before the closing one
	closing uint64
	opens   uint64 // the quotes that are the first byte of their field
	closes  uint64 // those that are the last
}

// find turns the masks into the cells' bounds, without their outer quotes.
func (m *marks) find(d *dialect, text []byte) {
	var q quoting
	var previousCR uint64
	previousLast, cells := uint64(1<<63), 0
	m.records, m.odd, m.startCount, m.endCount = m.records[:0], m.odd[:0], 0, 0
	for i := range m.starts {
		word, next := &m.masks[i], &m.masks[i+1]
		lf, cr := word[lfMask], word[crMask]
		// A separator's first and last byte differ only in CR LF.
		first := separators(word) &^ (lf & after(cr, previousCR))
		last := separators(word) &^ (cr & before(lf, next[lfMask]))
		starts, ends := after(last, previousLast), first
		if word[quoteMask]|(q.inside|q.closing)>>63 != 0 {
			previous := q
			q = m.readQuotes(d, text, i, previous, starts)
			last &^= q.inside
			starts = after(last, previousLast)&^q.opens | after(q.opens, previous.opens)
			ends = first&^q.inside&^after(q.closes, previous.closes) | q.closes
		}
		for lines := last & (lf | cr); lines != 0; lines &= lines - 1 {
			end := i*bytescan.Word + bits.TrailingZeros64(lines) + 1
			m.records = append(m.records, record{uint32(end), uint32(cells + bits.OnesCount64(last&(lines^(lines-1))))})
		}
		m.starts[i], m.ends[i] = starts, ends
		m.startCount += bits.OnesCount64(starts)
		m.endCount += bits.OnesCount64(ends)
		previousCR, previousLast, cells = cr, last, cells+bits.OnesCount64(last)
	}
}

// readQuotes works out word i. Its fields could start at the given places, were
// there no quotes in it.
func (m *marks) readQuotes(d *dialect, text []byte, i int, previous quoting, starts uint64) (q quoting) {
	quotes, carried := m.masks[i][quoteMask], -(previous.inside >> 63)
	for {
		q.inside = prefixXOR(quotes) ^ carried
		q.closing = quotes &^ q.inside
		// The first quote that seems to open in the middle of a field is text.
		stray := quotes & q.inside &^ starts &^ after(q.closing, previous.closing)
		for d.spaced && stray != 0 && d.startsField(text, i*bytescan.Word+bits.TrailingZeros64(stray)) {
			stray &= stray - 1
		}
		if stray == 0 {
			break
		}
		quotes &^= stray & -stray
	}
	q.opens = quotes & q.inside & starts
	q.closes = q.closing & before(separators(&m.masks[i]), separators(&m.masks[i+1]))
	odd := quotes &^ (q.opens | q.closes)
	if separators(&m.masks[i])&^q.inside == 0 {
		odd &= -odd // the word lies in one field, for which one place is enough
	}
	for ; odd != 0; odd &= odd - 1 {
		m.odd = append(m.odd, uint32(i*bytescan.Word+bits.TrailingZeros64(odd)))
	}
	return q
}
