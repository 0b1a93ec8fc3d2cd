package jsoncol

import (
	"fmt"
	"strings"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// inferred builds a scalar column whose cells are all of its kind or null, and
// gathers their evidence in the same pass where it can.
func (b *builder) inferred(n *node, c *column, e *Evidence, out *vector.Column, rows int) {
	switch kind := c.Type.Kind; {
	case kind == schema.String:
		b.surveyStrings(n, &e.strings)
		b.strings(n, out, rows)
	case kind == schema.Bool:
		fill(b, n, out, rows, func(v cell) (bool, bool) { return b.text[v.start] == 't', true })
	case kind == schema.Int64:
		fill(b, n, out, rows, func(v cell) (int64, bool) { return e.numbers.Int(b.text[v.start:v.end]) })
	case kind == schema.Float64:
		fill(b, n, out, rows, func(v cell) (float64, bool) { return e.numbers.Float(b.text[v.start:v.end]) })
	case kind == schema.Decimal || b.options.Locale.Dates != nil:
		b.surveyContent(n, e)
		faults := len(b.faults)
		b.declared(n, c, out)
		b.missed = b.missed || len(b.faults) > faults
	case kind == schema.Date:
		fill(b, n, out, rows, func(v cell) (int32, bool) {
			days, ok := e.strings.Moment(b.textOf(v), kind, 0)
			b.place(&e.strings, v)
			return int32(days), ok
		})
	default:
		fill(b, n, out, rows, func(v cell) (int64, bool) {
			ticks, ok := e.strings.Moment(b.textOf(v), kind, c.Type.Unit)
			b.place(&e.strings, v)
			return ticks, ok
		})
	}
}

// fill builds a fixed-width column from what read makes of each value.
func fill[T any](b *builder, n *node, out *vector.Column, rows int, read func(cell) (T, bool)) {
	slots := vector.Extend[T](out, rows)
	if len(n.cells) < rows {
		clear(slots)
	}
	for _, c := range n.cells {
		var ok bool
		if c.kind == null {
			slots[c.row] = *new(T)
		} else if slots[c.row], ok = read(c); !ok {
			b.missed = true
		}
	}
	markValid(n, out, rows, ^null)
}

// markValid makes null every row that has no cell of the given kinds.
func markValid(n *node, out *vector.Column, rows int, kinds kind) {
	if len(n.cells) == rows {
		for row := range n.cells {
			if n.cells[row].kind&kinds == 0 {
				out.SetNull(row)
			}
		}
		return
	}
	bitmap := out.ClearValidity()
	for _, c := range n.cells {
		if c.kind&kinds != 0 {
			bitmap[c.row>>3] |= 1 << (c.row & 7)
		}
	}
}

func (b *builder) strings(n *node, out *vector.Column, rows int) {
	const short = 16 // a copy of fixed size needs no call; the padding keeps it in bounds
	size := short
	for i := range n.cells {
		size += int(n.cells[i].end - n.cells[i].start)
	}
	ends, text := out.ExtendText(rows, size)
	source, next := b.text, 0
	for _, c := range n.cells {
		used, length := len(text), int(c.end-c.start)
		for ; next < int(c.row); next++ {
			ends[next] = int32(used)
		}
		switch {
		case c.kind == str && length <= short:
			*(*[short]byte)(text[used : used+short]) = [short]byte(source[c.start : c.start+short])
			text = text[:used+length]
		case c.kind == str:
			text = append(text, source[c.start:c.end]...)
		case c.kind != null:
			text = appendUnescaped(text, source, int(c.start), int(c.end))
		}
		ends[next] = int32(len(text))
		next++
	}
	for ; next < rows; next++ {
		ends[next] = int32(len(text))
	}
	markValid(n, out, rows, ^null)
}

// declared builds a scalar column value by value. A value that does not fit is a
// fault, and null.
func (b *builder) declared(n *node, c *column, out *vector.Column) {
	for _, v := range n.cells {
		if v.kind != null {
			padTo(out, int(v.row))
			b.parse(c, v, out)
		}
	}
}

// parse appends a value that is not null, or reports a fault and returns false.
func (b *builder) parse(c *column, v cell, out *vector.Column) bool {
	kind, text := c.Type.Kind, b.textOf(v)
	switch {
	case kind == schema.Null || v.kind&(array|object) != 0 && kind != schema.String || kind == schema.Bytes && v.kind&str == 0:
		b.refuse(c, v)
		return false
	case !c.isNative(v.kind, text) && !c.declared.Reconcile:
		b.fault(c, v, fmt.Sprintf("%s is another kind of value than %s; --conform reconcile converts it where that is exact", v.kind, c.Type))
		return false
	case kind == schema.String && v.kind&(array|object) != 0:
		out.EndText(AppendCompact(out.Room(len(text)), text))
	case kind == schema.String:
		out.AppendBytes(text)
	case kind == schema.Bytes:
		decoded, err := value.ParseBytes(out.Room(len(text)), text)
		if err != nil {
			b.fault(c, v, "bytes must be in base64; correct the value or declare the column as string")
			return false
		}
		out.EndText(decoded)
	default:
		words, err := c.words(v.kind, text)
		if err != nil {
			b.fault(c, v, err.Error())
			return false
		}
		out.AppendWords(words)
	}
	return true
}

func (c *column) words(k kind, text []byte) (value.Words, error) {
	switch {
	case k == number:
		return c.parser.ParseNumber(text)
	case k == boolean && c.Type.Kind.IsNumber() && text[0] == 't':
		return c.parser.ParseNumber([]byte("1"))
	case k == boolean && c.Type.Kind.IsNumber():
		return c.parser.ParseNumber([]byte("0"))
	}
	return c.parser.Parse(text)
}

// isNative reports whether JSON spells the column's type with this kind of value.
func (c *column) isNative(k kind, text []byte) bool {
	switch to := c.Type.Kind; {
	case c.declared == nil:
		return true
	case k == boolean:
		return to == schema.Bool
	case k == number:
		return to.IsNumber() || strings.HasPrefix(c.declared.Format, "epoch")
	case k&str == 0:
		return false
	case c.untyped || c.declared.Format != "":
		return true
	case to.IsFloat():
		return IsNonFinite(text)
	default:
		return to != schema.Bool && !to.IsInteger()
	}
}
