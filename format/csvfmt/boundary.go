package csvfmt

import (
	"bytes"
	"iter"
	"math/bits"

	"github.com/weft-data/weft/internal/bytescan"
)

// The functions in this file find where records end without finding their cells.
// Each takes text that starts with a record. They rest on three facts about a run
// of quotes. An even one never changes whether the text is inside quotes. An odd
// one where a field could start always changes it. Any other odd one leaves the
// text outside: it either closes a field or is part of an unquoted one.

// quoteRun returns the run of unescaped quotes around the quote at a place.
func (d *dialect) quoteRun(text []byte, at int) (start, end int) {
	for start = at; start > 0 && text[start-1] == d.quote; {
		start--
	}
	for end = at; end < len(text) && text[end] == d.quote; {
		end++
	}
	if d.isEscaped(text, start) {
		start++
	}
	return start, end
}

// unquoted yields the stretches of text that lie outside quotes, beginning at a
// place that does.
func (d *dialect) unquoted(text []byte, from int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for inside := false; from < len(text); {
			at := from + indexOrEnd(text[from:], d.quote)
			if !inside && !yield(from, at) || at == len(text) {
				return
			}
			start, end := d.quoteRun(text, at)
			if from = end; (end-start)%2 == 1 {
				inside = !inside && d.startsField(text, start)
			}
		}
	}
}

// lastCertainty returns the last run of quotes after which the text is outside
// quotes whatever came before, or 0, 0. Quoted says whether any quote follows it.
func (d *dialect) lastCertainty(text []byte) (start, end int, quoted bool) {
	for at := d.lastQuote(text); at >= 0; at = d.lastQuote(text[:min(start, at)]) {
		if start, end = d.quoteRun(text, at); (end-start)%2 == 1 && !d.startsField(text, start) {
			return start, end, quoted
		}
		quoted = true
	}
	return 0, 0, quoted
}

// lastQuote passes over text without quotes by IndexByte, which is far faster
// than LastIndexByte.
func (d *dialect) lastQuote(text []byte) int {
	const stride = 4096
	for len(text) > 0 {
		from := max(len(text)-stride, 0)
		if from+indexOrEnd(text[from:], d.quote) < len(text) {
			return bytes.LastIndexByte(text, d.quote)
		}
		text = text[:from]
	}
	return -1
}

// endsRecord reports whether a record ends with this byte outside quotes. A
// carriage return at the end of the text may yet be followed by a line feed.
func (d *dialect) endsRecord(text []byte, at int) bool {
	return (text[at] == '\n' || text[at] == '\r' && at+1 < len(text) && text[at+1] != '\n') && !d.isEscaped(text, at)
}

// lastBoundary returns where the last whole record ends, or 0. In most files it
// needs to look only at the last quoted field.
func (d *dialect) lastBoundary(text []byte) (boundary int) {
	for limit := len(text); limit > 0 && boundary == 0; {
		start, from, quoted := d.lastCertainty(text[:limit])
		if quoted {
			for first, end := range d.unquoted(text[:limit], from) {
				boundary = max(boundary, d.lastEnd(text, first, end))
			}
		} else {
			boundary = d.lastEnd(text, from, limit)
		}
		limit = start
	}
	return boundary
}

// lastEnd returns where the last record ends in a stretch outside quotes, or 0.
func (d *dialect) lastEnd(text []byte, first, end int) int {
	for ; end > first; end-- {
		if d.endsRecord(text, end-1) {
			return end
		}
	}
	return 0
}

// unclosedLineEnd returns the end of the line on which a quote opens that is never
// closed, or else the length of the text, which ends in a line feed.
func (d *dialect) unclosedLineEnd(text []byte) int {
	boundary := d.lastBoundary(text)
	open := len(text)
	for _, end := range d.unquoted(text[boundary:], 0) {
		open = boundary + end
	}
	for at := open; at < len(text); at++ {
		if d.endsRecord(text, at) {
			return at + 1
		}
	}
	return len(text)
}

// skipRecords returns where the first n whole records end, and how many there were.
func (d *dialect) skipRecords(text []byte, n int64) (boundary int, count int64) {
	if n <= 0 {
		return 0, 0
	}
	for at, end := range d.unquoted(text, 0) {
		for ; at < end; at++ {
			if text[at] <= '\r' && d.endsRecord(text, at) {
				if boundary, count = at+1, count+1; count == n {
					return boundary, count
				}
			}
		}
	}
	return boundary, count
}

// emptiness returns the characters of which rows without values consist.
func (d *dialect) emptiness() string { return d.delimiter + " \t\r\n" }

// skipEmpty returns where the first record with a value starts, or false.
func (d *dialect) skipEmpty(text []byte) (int, bool) {
	empty := len(text) - len(bytes.TrimLeft(text, d.emptiness()))
	return bytes.LastIndexAny(text[:empty], "\r\n") + 1, empty < len(text)
}

// trimEmpty cuts the rows without values from the end of whole records.
func (d *dialect) trimEmpty(text []byte) []byte {
	end := len(bytes.TrimRight(text, d.emptiness()))
	if end == 0 {
		return text[:0]
	}
	if d.lastBoundary(text) <= end { // the last record is never closed, or has the last value
		return text
	}
	for !d.endsRecord(text, end) {
		end++
	}
	return text[:end+1]
}

// countLines counts the line ends in text that does not stop between CR and LF.
func countLines(text []byte) (lines int64) {
	var masks [32]bytescan.Masks
	var last [bytescan.Word]byte
	var afterCR uint64
	for len(text) > 0 {
		words := min(len(text)/bytescan.Word, len(masks))
		if words == 0 {
			copy(last[:], text)
			text, words = last[:], 1
		}
		bytescan.Classify(masks[:words], text, [4]byte{lfMask: '\n', crMask: '\r'})
		for i := range masks[:words] {
			lf, cr := masks[i][lfMask], masks[i][crMask]
			lines += int64(bits.OnesCount64(cr | lf&^(cr<<1|afterCR)))
			afterCR = cr >> 63
		}
		text = text[words*bytescan.Word:]
	}
	return lines
}
