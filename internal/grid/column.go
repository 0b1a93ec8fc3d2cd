package grid

import (
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// cells is one column of a block.
type cells struct {
	value.Cells
	block  *Block
	column int
	first  int // how many cells the column's reader has had before these
}

func (c *cells) index(row int) int { return row*c.Stride + c.column }

func (c *cells) kind(row int) Kind {
	if c.block.Kinds == nil {
		return Untyped
	}
	return c.block.Kinds[c.index(row)]
}

// columnReader reads one column of a chunk.
type columnReader struct {
	*columnEvidence
	loader *Loader
	learns bool           // its cells go into the evidence
	parse  *value.Parser  // nil for text
	out    *vector.Column // nil when only evidence is wanted
	// present lists the chunk's rows that are not null, if the column is sparse.
	// The reader then sees only their cells.
	present []int32
}

func (l *Loader) newReader(c *columnEvidence) columnReader {
	r := columnReader{columnEvidence: c, loader: l}
	r.learns = c.wanted && (c.parser != nil || c.declared == nil && !l.header.options.Text && !c.provenText.Load())
	if l.plan == nil {
		return r
	}
	at, ok := l.plan.index[c.key]
	if !ok {
		return r
	}
	planned, typ := &l.plan.columns[at], l.plan.schema.Fields()[at].Type
	c.Evidence = planned.seed
	switch {
	case planned.parser != nil:
		parser := *planned.parser
		parser.Locale, parser.Convention = l.header.locale, planned.reading.Convention
		r.parse, r.learns = &parser, true
	case planned.reading.Kind != schema.String:
		r.parse, r.learns = planned.reading.Parser(), true
		r.parse.Locale.Dates = l.header.locale.Dates
	case planned.holdsJSON():
		typ = schema.String.Type()
	}
	r.learns = r.learns && (r.parse != nil || !planned.text && planned.declared == nil && !planned.provenText.Load())
	r.column, r.out = planned.column, vector.NewColumn(typ, l.expected)
	return r
}

func (r *columnReader) read(c *cells) {
	for row := 0; !r.needed && row < c.Rows; row++ {
		r.needed = len(value.Trim(c.At(row))) > 0
	}
	switch {
	case r.parse != nil:
		r.readTyped(c)
		return
	case r.out == nil:
	case r.out.Type().Kind == schema.Bytes:
		r.readBytes(c)
	default:
		r.readText(c)
	}
	if r.learns {
		r.survey(c)
	}
}

// survey adds cells to the evidence until it is plain that the column is text.
func (r *columnReader) survey(c *cells) {
	l := r.loader
	var rest []int32
	if c.block.Kinds == nil {
		rest = l.bulk.Survey(&c.Cells, &r.Evidence, &l.header.locale)
	} else {
		rest, _ = l.bulk.Read(&c.Cells, nil, nil, nil, l.scratch)
	}
	for _, row := range rest {
		r.learn(c, int(row))
	}
	r.learns = r.parser != nil || !r.IsText()
}

// learn adds one cell to the evidence, and reports whether a typed column has a value there.
func (r *columnReader) learn(c *cells, row int) (hasValue bool) {
	text := value.Trim(c.At(row))
	if len(text) == 0 {
		return false
	}
	hasValue = !value.IsNullWord(text)
	kind := c.kind(row)
	if c.block.Kinds != nil && kind != Literal && hasValue {
		r.MarkTyped()
	}
	switch {
	case hasValue && r.parser != nil && !r.parser.NeedsEvidence():
	case kind == Number:
		r.AddNumber(text)
	case kind == Moment:
		r.AddString(text)
	case kind == Literal && hasValue && r.parser == nil:
		r.AddTextCell(text, &r.loader.header.locale)
	default:
		r.AddCell(text, &r.loader.header.locale)
	}
	if r.NeedsPlace() {
		r.Place(r.loader.origin.Position(r.rowOf(c.first + row)))
	}
	return hasValue
}

func (r *columnReader) readTyped(c *cells) {
	l, kind := r.loader, r.out.Type().Kind
	words, direct := l.scratch[:c.Rows], kind.Bits() == 64 || kind.HasUnit()
	if direct {
		words = vector.Extend[int64](r.out, c.Rows)
	}
	plain := r.parse
	if c.block.Kinds != nil {
		plain = nil // each cell has its own rules
	}
	rest, nulls := l.bulk.Read(&c.Cells, plain, &r.Evidence, &l.header.locale, words)
	wide := extendWide(r.out, words)
	size := len(wide) / c.Rows
	for _, high := range l.bulk.Highs {
		sign := uint64(high.Word >> 63)
		copy(wide[int(high.Row)*size+1:][:size-1], []uint64{uint64(high.Word), sign, sign})
	}
	for _, row := range rest {
		w, ok := r.readCell(c, int(row))
		if words[row] = w.Int(); !ok {
			nulls = append(nulls, row)
		}
		copy(wide[int(row)*size:], w[:size])
	}
	if !direct {
		extendNarrow(r.out, words)
	}
	r.out.MarkNulls(c.first, nulls)
}

func (r *columnReader) readCell(c *cells, row int) (w value.Words, ok bool) {
	if !r.learn(c, row) {
		return w, false
	}
	var err error
	switch text := c.At(row); c.kind(row) {
	case Number:
		w, err = r.parse.ParseNumber(text)
	case Moment:
		w, err = r.parse.ParseISO(text)
	default:
		w, err = r.parse.Parse(text)
	}
	if err != nil {
		r.fail(c, row, err.Error)
	}
	return w, err == nil
}

func (r *columnReader) fail(c *cells, row int, cause func() string) {
	if r.declared == nil {
		r.loader.missed = true
		return
	}
	r.loader.faults = append(r.loader.faults, batch.Fault{Row: r.rowOf(c.first + row), Column: r.name, Value: string(c.At(row)), Cause: cause()})
}
