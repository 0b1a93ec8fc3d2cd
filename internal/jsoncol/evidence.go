package jsoncol

import (
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Evidence is what the values at one path, and those inside them, say about
// their type. It does not depend on how the records were shared out in texts.
type Evidence struct {
	name             string
	kinds            kind
	numbers, strings value.Evidence
	// inputs names those that have values here, if any column has a default.
	inputs []string
	// first is the first value that is not null, and stray the first of another kind.
	first, stray sighting

	fields   []*Evidence // in order of first appearance
	byName   map[string]*Evidence
	keyLimit int
	crowded  bool      // the objects have more than keyLimit distinct keys
	elem     *Evidence // of a list's elements, or of a map's values if isMap
	isMap    bool
}

// sighting is where a value of some kind stands. The zero sighting is none.
type sighting struct {
	kind kind
	at   batch.Position
}

func (e *Evidence) sight(s sighting) {
	if e.first.kind == 0 {
		e.first = s
	} else if e.stray.kind == 0 && s.kind != e.first.kind {
		e.stray = s
	}
}

// Merge adds the evidence of later records, which must not be used again.
func (e *Evidence) Merge(later *Evidence) {
	e.kinds |= later.kinds
	e.inputs = joinInputs(e.inputs, later.inputs)
	e.sight(later.first)
	e.sight(later.stray)
	e.numbers.Merge(&later.numbers)
	e.strings.Merge(&later.strings)
	if e.elem == nil {
		e.elem = later.elem
	} else if later.elem != nil {
		e.elem.Merge(later.elem)
	}
	if e.crowded = e.crowded || later.crowded; !e.crowded {
		e.mergeFields(later.fields)
	}
	if e.crowded = e.crowded || len(e.fields) > e.keyLimit; e.crowded {
		e.fields, e.byName, e.elem = nil, nil, nil
	}
}

func (e *Evidence) mergeFields(later []*Evidence) {
	if e.byName == nil && len(later) > 0 {
		e.byName = make(map[string]*Evidence, len(later))
		for _, field := range e.fields {
			e.byName[field.name] = field
		}
	}
	for _, field := range later {
		if known := e.byName[field.name]; known != nil {
			known.Merge(field)
		} else {
			e.fields, e.byName[field.name] = append(e.fields, field), field
		}
	}
}

// CheckColumns refuses records that have more keys between them than a table has columns.
func (e *Evidence) CheckColumns() error {
	if e.crowded {
		return fmt.Errorf("the records have more distinct keys than the limit of %d columns", schema.MaxColumns)
	}
	return nil
}

func (e *Evidence) names() []string {
	names := make([]string, len(e.fields))
	for i, field := range e.fields {
		names[i] = field.name
	}
	return names
}

// element never returns nil: lists that are all empty have no evidence inside.
func (e *Evidence) element() *Evidence {
	if e.elem == nil {
		return &Evidence{}
	}
	return e.elem
}

// isShapedAs reports whether the scanner kept what it takes to build a nested type.
func (e *Evidence) isShapedAs(t schema.Type) bool {
	if t.Kind != schema.Map {
		return !e.isMap && !e.crowded
	}
	return t.Key().Kind != schema.Null && t.Key().Kind < schema.JSON && (e.isMap || e.kinds&object == 0)
}

// Survey returns the evidence of the records, and builds nothing.
func (s *Scanner) Survey() *Evidence { return s.newBuilder().survey(s.root) }

// outline returns a node's evidence without its values and its children.
func (b *builder) outline(n *node) *Evidence {
	e := &Evidence{name: n.name, keyLimit: b.keyLimit(n), crowded: n.crowdedAt != 0, isMap: n.isMap()}
	if len(b.options.Nulls) > 0 && n.kinds&str != 0 {
		b.markNulls(n)
	}
	if b.undone || len(b.options.Nulls) > 0 {
		n.kinds &= escaped
		for _, v := range n.spans {
			n.kinds |= b.kindOf(v)
		}
	}
	if e.kinds = n.kinds &^ (null | escaped); n.kinds != 0 {
		e.inputs = b.inputs
	}
	for i := 0; e.stray.kind == 0 && e.first.kind != e.kinds; i++ {
		if v := b.cell(n, i); v.kind != null && v.kind != e.first.kind {
			e.sight(sighting{v.kind, b.locate(int(v.start))})
		}
	}
	return e
}

// markNulls makes the strings null that have one of the user's spellings of it.
func (b *builder) markNulls(n *node) {
	for i := range n.spans {
		v := b.cell(n, i)
		if v.kind == str && slices.Contains(b.options.Nulls, string(b.textOf(v))) {
			n.spans[i] = span{v.start - 1, v.start - 1}
		}
	}
}

func (b *builder) survey(n *node) *Evidence {
	e := b.outline(n)
	b.surveyContent(n, e)
	return e
}

func (b *builder) surveyContent(n *node, e *Evidence) {
	switch {
	case e.crowded:
		return
	case e.kinds == number || e.kinds == str:
		b.surveyScalars(n, e)
	}
	for _, field := range n.fields {
		e.fields = append(e.fields, b.survey(field))
	}
	if n.elem != nil && len(n.elem.spans) > 0 {
		e.elem = b.survey(n.elem)
	}
}
