package jsoncol

import (
	"fmt"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// builder makes one trip over a scanner's nodes.
type builder struct {
	*Scanner
	missed bool // an undeclared value does not fit the plan
	faults []batch.Fault

	bulk     value.Bulk
	words    [longestBlock]int64
	viewed   value.Cells
	noLocale value.Locale
}

func (s *Scanner) newBuilder() *builder { return &builder{Scanner: s} }

// Build returns the records as columns, the rows whose values do not fit their
// declared types, and the evidence that Survey would give. There are no columns
// when an undeclared value does not fit the plan.
func (s *Scanner) Build(plan *Plan) (arrow.RecordBatch, []batch.Fault, *Evidence) {
	b := s.newBuilder()
	out := vector.NewColumn(plan.root.Type, s.Len())
	defer out.Release()
	e := b.outline(s.root)
	if b.missed = e.crowded; !b.missed {
		b.fields(s.root, plan.root, e, out, s.Len())
	}
	if b.missed {
		return nil, nil, e
	}
	return vector.FinishRecord(plan.arrow, out.Children, s.Len()), b.faults, e
}

// build fills out with a node's cells, and nulls in the rows between them.
func (b *builder) build(n *node, c *column, out *vector.Column, rows int) *Evidence {
	e := b.outline(n)
	switch kind := c.Type.Kind; {
	case kind == schema.JSON:
		b.surveyContent(n, e)
		b.compacted(n, out)
	case b.missed || !c.admits(e):
		b.missed = true
		b.surveyContent(n, e)
		return e
	case kind == schema.Struct:
		b.structs(n, c, e, out, rows)
	case kind.IsNested():
		b.sequences(n, c, e, out)
	default:
		b.scalars(n, c, e, out, rows)
	}
	padTo(out, rows)
	return e
}

// admits reports whether values of the evidence's kinds may be built under the plan.
func (c *column) admits(e *Evidence) bool {
	want := str
	switch kind := c.Type.Kind; {
	case kind.IsNested() && !e.isShapedAs(c.Type), kind == schema.Struct && e.kinds&object != 0 && c.byName == nil:
		return false
	case c.declared != nil:
		return true
	case kind == schema.Struct:
		want = object
	case kind == schema.List:
		want = array
	case kind == schema.Bool:
		want = boolean
	case kind.IsNumber():
		want = number
	}
	return e.kinds&^want == 0
}

func padTo(out *vector.Column, rows int) {
	if gap := rows - out.Len(); gap == 1 {
		out.AppendNull()
	} else if gap > 1 {
		out.AppendNulls(gap)
	}
}

func (b *builder) structs(n *node, c *column, e *Evidence, out *vector.Column, rows int) {
	b.fields(n, c, e, out, rows)
	for range rows {
		out.EndNested()
	}
	markValid(n, out, rows, object)
	if e.kinds != object {
		for _, v := range n.cells {
			if v.kind != object {
				b.refuse(c, v)
			}
		}
	}
}

func (b *builder) fields(n *node, c *column, e *Evidence, out *vector.Column, rows int) {
	e.fields = make([]*Evidence, len(n.fields))
	for i, field := range n.fields {
		at, planned := c.byName[field.name]
		switch {
		case planned:
			e.fields[i] = b.build(field, c.children[at], out.Children[at], rows)
		case b.closed:
			for _, cell := range field.cells {
				b.fault(c, cell, fmt.Sprintf("%s has no field %q; declare it, or the column as json", c.Type, field.name))
			}
		case c.unwanted[field.name]:
			e.fields[i] = b.outline(field)
		default:
			e.fields[i], b.missed = b.survey(field), b.missed || c.unwanted == nil
		}
	}
	for _, child := range out.Children {
		padTo(child, rows)
	}
}

// sequences builds a list or a map. Its entries are those that start inside it.
func (b *builder) sequences(n *node, c *column, e *Evidence, out *vector.Column) {
	want, entries := array, n.element()
	if c.Type.Kind == schema.Map {
		want = object
		b.keys(n.keys, c.children[0], out.Children[0])
	}
	last := len(c.children) - 1
	e.elem = b.build(entries, c.children[last], out.Children[last], len(entries.cells))
	used := 0
	for _, cell := range n.cells {
		for used < len(entries.cells) && entries.cells[used].start < cell.end {
			used++
		}
		padTo(out, int(cell.row))
		vector.Append(out, int32(used))
		if cell.kind != want {
			out.SetNull(int(cell.row))
			b.refuse(c, cell)
		}
	}
}

// keys builds a map's keys, which cannot be null even in a row that is bad.
func (b *builder) keys(n *node, c *column, out *vector.Column) {
	for _, key := range n.cells {
		switch {
		case b.parse(c, key, out):
		case c.Type.Kind == schema.Bytes:
			out.AppendBytes(nil)
		default:
			out.AppendWords(value.Words{})
		}
	}
}

func (b *builder) compacted(n *node, out *vector.Column) {
	for _, c := range n.cells {
		if c.kind != null {
			padTo(out, int(c.row))
			raw := b.rawOf(c)
			out.EndText(AppendCompact(out.Room(len(raw)), raw))
		}
	}
}

// refuse reports a value, unless it is null, as being of the wrong kind.
func (b *builder) refuse(c *column, v cell) {
	if v.kind != null {
		b.fault(c, v, fmt.Sprintf("%s is not a valid %s; correct the value or declare another type, such as json", v.kind, c.declared.Type))
	}
}

// fault reports a value that does not fit its column.
func (b *builder) fault(c *column, v cell, cause string) {
	if c.declared == nil {
		b.missed = true
		return
	}
	records := b.root.cells
	row := sort.Search(len(records), func(i int) bool { return records[i].start > v.start }) - 1
	b.faults = append(b.faults, batch.Fault{Row: int(records[row].row), Column: c.label(), Value: string(b.textOf(v)), Cause: cause})
}

// rawOf returns a value's JSON.
func (s *Scanner) rawOf(c cell) []byte {
	if c.kind&str != 0 {
		return s.text[c.start-1 : c.end+1]
	}
	return s.text[c.start:c.end]
}

// textOf returns a string's characters, or another value's JSON. The result may
// be overwritten by the next call.
func (s *Scanner) textOf(c cell) []byte {
	if c.kind&escaped == 0 {
		return s.text[c.start:c.end]
	}
	return s.unescaped(c)
}

func (s *Scanner) unescaped(c cell) []byte {
	s.decoded = appendUnescaped(s.decoded[:0], s.text, int(c.start), int(c.end))
	return s.decoded
}
