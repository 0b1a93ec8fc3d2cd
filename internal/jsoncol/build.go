package jsoncol

import (
	"bytes"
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
	err    error

	bulk     value.Bulk
	words    [longestBlock]int64
	viewed   value.Cells
	noLocale value.Locale
}

func (s *Scanner) newBuilder() *builder { return &builder{Scanner: s} }

// Build returns the records as columns, the rows whose values do not fit their
// declared types, and the evidence that Survey would give. The error is
// [batch.ErrWrongGuess] when an undeclared value does not fit the plan.
func (s *Scanner) Build(plan *Plan) (arrow.RecordBatch, []batch.Fault, *Evidence, error) {
	b, columns := s.newBuilder(), make([]*vector.Column, len(plan.root.children))
	defer func() {
		for _, out := range columns {
			if out != nil {
				out.Release()
			}
		}
	}()
	e := b.outline(s.root)
	if b.missed = e.crowded; !b.missed {
		b.fields(s.root, plan.root, e, columns, s.Len())
	}
	switch {
	case b.err != nil:
		return nil, nil, e, b.err
	case b.missed:
		return nil, nil, e, batch.ErrWrongGuess
	}
	return vector.NewRecord(plan.arrow, b.finish(plan.root, columns), s.Len()), b.faults, e, nil
}

// finish lets the columns without values share one array for each plain type,
// since with sparse keys they are nearly all.
func (b *builder) finish(root *column, columns []*vector.Column) []arrow.Array {
	arrays, nulls := make([]arrow.Array, len(columns)), map[arrow.DataType]arrow.Array{}
	for i, c := range root.children {
		if columns[i] != nil {
			arrays[i] = columns[i].Finish()
			continue
		}
		dataType := vector.ArrowType(c.Type)
		if arrays[i] = nulls[dataType]; arrays[i] != nil {
			arrays[i].Retain()
		} else {
			arrays[i] = vector.Nulls(c.Type, b.Len())
			nulls[dataType] = arrays[i]
		}
	}
	return arrays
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
	b.fields(n, c, e, out.Children, rows)
	for range rows {
		out.EndNested()
	}
	b.markValid(n, out, rows, object)
	if e.kinds != object {
		for v := range b.cells(n) {
			if v.kind != object {
				b.refuse(c, v)
			}
		}
	}
}

// fields builds the children of a struct. It makes those that are nil if they have any value.
func (b *builder) fields(n *node, c *column, e *Evidence, children []*vector.Column, rows int) {
	column := func(at int) *vector.Column {
		if children[at] == nil {
			children[at] = vector.NewColumn(c.children[at].Type, rows)
		}
		return children[at]
	}
	e.fields = make([]*Evidence, len(n.fields))
	for i, field := range n.fields {
		at, planned := c.byName[field.name]
		switch {
		case planned:
			e.fields[i] = b.build(field, c.children[at], column(at), rows)
		case b.closed:
			for cell := range b.cells(field) {
				b.fault(c, cell, fmt.Sprintf("%s has no field %q; declare it, or the column as json", c.Type, field.name))
			}
		case c.unwanted[field.name]:
			e.fields[i] = b.outline(field)
		default:
			e.fields[i], b.missed = b.survey(field), b.missed || c.unwanted == nil
		}
	}
	for at, child := range c.children {
		if child.lacking[b.options.Input] {
			child.fillDefault(column(at), rows)
		}
	}
	for _, child := range children {
		if child != nil {
			padTo(child, rows)
		}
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
	if width := c.children[last].width(); width > 1 && int64(width)*int64(entries.count()) > mostElementCells {
		b.missed, b.err = true, fmt.Errorf("%s: column %q has %d elements of %d fields each, which is past the limit of %d values in a record; --type %s=json keeps them as they are",
			b.locate(int(n.spans[0].start)), c.label(), entries.count(), width, mostElementCells, c.label())
	}
	e.elem = b.build(entries, c.children[last], out.Children[last], entries.count())
	used := 0
	for cell := range b.cells(n) {
		for used < len(entries.spans) && entries.spans[used].start < cell.end {
			used++
		}
		padTo(out, cell.row)
		vector.Append(out, int32(used))
		if cell.kind != want {
			out.SetNull(cell.row)
			b.refuse(c, cell)
		}
	}
}

// mostElementCells is as many values as the longest record can spell out. Only
// objects that lack most of each other's keys fill more.
const mostElementCells = 32 << 20

// keys builds a map's keys, which cannot be null even in a row that is bad.
func (b *builder) keys(n *node, c *column, out *vector.Column) {
	for key := range b.cells(n) {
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
	for c := range b.cells(n) {
		if c.kind != null {
			padTo(out, c.row)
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
	records := b.root.spans
	row := sort.Search(len(records), func(i int) bool { return records[i].start > v.start }) - 1
	b.faults = append(b.faults, batch.Fault{Row: b.root.rowOf(row), Column: c.label(), Value: string(b.textOf(v)), Cause: cause})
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
	text := s.text[c.start:c.end]
	if c.kind != str || bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	s.decoded = appendUnescaped(s.decoded[:0], s.text, int(c.start), int(c.end))
	return s.decoded
}
