package csvfmt

import (
	"bytes"
	"math"

	"github.com/weft-data/weft/internal/vector"
)

// misleads reports whether text needs quotes where it may be all that a line
// holds, so that a reader could take it for a blank line or another dialect.
func (w writer) misleads(text []byte) bool {
	return len(text) == 0 || len(bytes.TrimSpace(text)) < len(text) ||
		bytes.ContainsAny(text, alwaysQuoted+usualDelimiters) || bytes.Contains(text, []byte(w.delimiter))
}

// anyQuoter spells each value of any type and then sees whether it needs quotes.
type anyQuoter struct {
	writer
	format vector.Formatter
	text   []byte
}

func (*anyQuoter) Plain(_, _ int) bool { return false }

func (q *anyQuoter) Append(dst []byte, row int) []byte {
	if q.text = q.format(q.text[:0], row); q.misleads(q.text) {
		return appendInQuotes(dst, q.text)
	}
	return append(dst, q.text...)
}

func appendInQuotes(dst, text []byte) []byte {
	dst = append(dst, '"')
	for {
		quote := bytes.IndexByte(text, '"')
		if quote < 0 {
			return append(append(dst, text...), '"')
		}
		dst, text = append(append(dst, text[:quote+1]...), '"'), text[quote+1:]
	}
}

// textQuoter formats a string column's rows in order. Rather than inspect each
// value, it searches the column's whole text for the next of each character
// that needs quotes, which the processor does many bytes at a time.
type textQuoter struct {
	vector.Texts
	marks   []textMark
	nearest int // the least of the marks' positions
}

// textMark is a character that needs quotes and where it next occurs.
type textMark struct {
	character []byte
	at        int
}

func newTextQuoter(texts vector.Texts, characters string) *textQuoter {
	q := &textQuoter{Texts: texts, nearest: -1}
	for _, character := range characters {
		q.marks = append(q.marks, textMark{[]byte(string(character)), -1})
	}
	return q
}

func (q *textQuoter) Plain(start, end int) bool {
	q.advance(int(q.Offsets[start]))
	return q.nearest >= int(q.Offsets[end])
}

func (q *textQuoter) Append(dst []byte, row int) []byte {
	start, end := int(q.Offsets[row]), int(q.Offsets[row+1])
	if q.nearest < start {
		q.advance(start)
	}
	if q.nearest < end || start == end {
		return appendInQuotes(dst, q.Data[start:end])
	}
	return append(dst, q.Data[start:end]...)
}

func (q *textQuoter) advance(start int) {
	rest := q.Data[start:q.Offsets[len(q.Offsets)-1]]
	q.nearest = math.MaxInt
	for i := range q.marks {
		mark := &q.marks[i]
		if mark.at < start {
			mark.at = math.MaxInt
			if found := bytes.Index(rest, mark.character); found >= 0 {
				mark.at = start + found
			}
		}
		q.nearest = min(q.nearest, mark.at)
	}
}
