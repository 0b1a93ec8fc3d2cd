package jsoncol

import (
	"fmt"
	"strings"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// scalars builds a column that is not nested. Evidence is gathered for a declared
// one too: a later key may match the declaration better and leave it to inference.
func (b *builder) scalars(n *node, c *column, e *Evidence, out *vector.Column, rows int) {
	if b.fixed(n, c, e, out, rows) {
		return
	}
	b.surveyContent(n, e)
	switch kind := c.Type.Kind; {
	case kind == schema.String && e.kinds&^str == 0:
		b.strings(n, out, rows)
	case kind == schema.Bool && e.kinds&^boolean == 0:
		slots := vector.Extend[bool](out, rows)
		clear(slots)
		for i, v := range n.spans {
			slots[n.rowOf(i)] = b.text[v.start] == 't'
		}
		b.markValid(n, out, rows, boolean)
	default:
		for v := range b.cells(n) {
			if v.kind != null {
				padTo(out, v.row)
				b.parse(c, v, out)
			}
		}
	}
}

// markValid makes null every row that has no value of the given kinds.
func (b *builder) markValid(n *node, out *vector.Column, rows int, kinds kind) {
	all := n.kinds&^(kinds|escaped) == 0
	if all && len(n.spans) == rows {
		return
	}
	bitmap := out.ClearValidity()
	for i, v := range n.spans {
		if row := n.rowOf(i); all || b.kindOf(v)&kinds != 0 {
			bitmap[row>>3] |= 1 << (row & 7)
		}
	}
}

// strings builds a column of nothing but strings and nulls.
func (b *builder) strings(n *node, out *vector.Column, rows int) {
	size := 0
	for _, v := range n.spans {
		size += int(v.end - v.start)
	}
	ends, text := out.ExtendText(rows, size+value.Slack)
	if n.kinds&escaped != 0 {
		for i, v := range n.spans {
			text = appendUnescaped(text, b.text, int(v.start), int(v.end))
			ends[i] = int32(len(text))
		}
	} else if len(n.spans) > 0 {
		b.view(n.spans).Concat(text, ends[:len(n.spans)], size)
	}
	if len(n.spans) < rows {
		n.spreadEnds(ends)
	}
	b.markValid(n, out, rows, ^null)
}

// spreadEnds moves the ends of a node's strings, which come first, to their rows.
func (n *node) spreadEnds(ends []int32) {
	next := len(ends)
	for i := len(n.spans) - 1; i >= 0; i-- {
		for end, row := ends[i], n.rowOf(i); next > row; {
			next--
			ends[next] = end
		}
	}
	clear(ends[:next])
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
		words, ok := b.parseFixed(c, v)
		if !ok {
			return false
		}
		out.AppendWords(words)
	}
	return true
}

func (b *builder) parseFixed(c *column, v cell) (w value.Words, ok bool) {
	var err error
	switch text := b.textOf(v); {
	case v.kind == number:
		w, err = c.parser.ParseNumber(text)
	case v.kind == boolean && c.Type.Kind.IsNumber() && text[0] == 't':
		w, err = c.parser.ParseNumber([]byte("1"))
	case v.kind == boolean && c.Type.Kind.IsNumber():
		w, err = c.parser.ParseNumber([]byte("0"))
	default:
		w, err = c.parser.Parse(text)
	}
	if err != nil {
		b.fault(c, v, err.Error())
	}
	return w, err == nil
}

// isNative reports whether JSON spells the column's type with this kind of value.
func (c *column) isNative(k kind, text []byte) bool {
	switch to := c.Type.Kind; {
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
