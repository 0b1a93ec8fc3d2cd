package sqldb

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// survey finds the type that holds every value of a loose column.
type survey struct {
	declared   schema.Type
	lasting    bool        // later runs must fit the type too
	candidates []candidate // those that held so far, the best first
	kinds      uint        // a bit for each kind of cell seen
	// wholeDigits and scale are the most seen in an exact number.
	wholeDigits, scale int
	notFinite          bool
	misfit             string  // the first value that the declared type did not hold
	elements           *survey // of a list
}

type candidate struct {
	store   storer
	scratch *vector.Column
}

func newSurvey(declared schema.Type, lasting bool) *survey {
	s := &survey{declared: declared, lasting: lasting}
	if declared.Kind == schema.List {
		s.elements = newSurvey(declared.Elem(), lasting)
	}
	for _, t := range alternatives(declared) {
		s.candidates = append(s.candidates, candidate{newStorer(t, declared), vector.NewColumn(t, 1)})
	}
	return s
}

// alternatives lists the types to try by converting each value.
func alternatives(t schema.Type) []schema.Type {
	fine := func(kind schema.Kind) schema.Type { return schema.Type{Kind: kind, Unit: schema.Nanosecond} }
	switch {
	case t.Kind == schema.List:
		return nil
	case isOpen(t):
		return []schema.Type{schema.Float64.Type()}
	case t.Kind == schema.Date || t.Kind == schema.DateTime || t.Kind == schema.Timestamp:
		return []schema.Type{t, schema.DateTime.Type(), fine(schema.DateTime), schema.Timestamp.Type(), fine(schema.Timestamp)}
	case t.Kind == schema.Time:
		return []schema.Type{t, fine(schema.Time), schema.Duration.Type()}
	case t.Kind.IsNumber() && t.Kind != schema.Float64:
		return []schema.Type{t, schema.Float64.Type()}
	}
	return []schema.Type{t}
}

func (s *survey) add(c *cell) {
	switch c.kind {
	case nullCell:
		return
	case numberCell:
		whole, fraction, _ := bytes.Cut(bytes.TrimLeft(c.bytes, "-0"), []byte("."))
		s.wholeDigits, s.scale = max(s.wholeDigits, len(whole)), max(s.scale, len(fraction))
		s.notFinite = s.notFinite || !isFinite(c.bytes)
	case listCell:
		if s.elements != nil {
			for element := range c.elements {
				s.elements.add(element)
			}
		}
	}
	if s.kinds |= 1 << c.kind; !s.fitsAll(c) {
		s.candidates = slices.DeleteFunc(s.candidates, func(try candidate) bool { return !s.holds(try, c) })
	}
}

// fitsAll spares the commonest cells the conversions.
func (s *survey) fitsAll(c *cell) bool {
	const exactInFloat = 1 << 53
	switch s.declared.Kind {
	case schema.Int64:
		return c.kind == intCell && -exactInFloat <= c.n && c.n <= exactInFloat
	case schema.Float64:
		return c.kind == floatCell
	}
	return s.declared.Kind == schema.String && c.kind == textCell
}

func (s *survey) holds(try candidate, c *cell) bool {
	err := try.store(try.scratch, c)
	try.scratch.Truncate(0)
	// No type would mend bad text, which stays a bad row.
	if err == nil || errors.Is(err, errEncoding) {
		return true
	}
	if s.misfit == "" && try.scratch.Type().Equal(s.declared) {
		s.misfit = fmt.Sprintf("%.40q", c.appendText(nil, s.declared))
	}
	try.scratch.Release()
	return false
}

func (s *survey) release() {
	for _, try := range s.candidates {
		try.scratch.Release()
	}
	if s.elements != nil {
		s.elements.release()
	}
}

func (s *survey) only(kinds ...cellKind) bool {
	rest := s.kinds
	for _, kind := range kinds {
		rest &^= 1 << kind
	}
	return rest == 0
}

// result returns the type to read the column as and, where that is not what the
// database led one to expect, the reason.
func (s *survey) result() (t schema.Type, reason string) {
	switch {
	case s.declared.Kind == schema.List:
		if t, reason = s.elements.result(); !s.only(listCell) {
			return schema.Any.Type(), "has arrays whose first index is not 1"
		} else if !s.elements.only(intCell, floatCell, daysCell, microsCell, textCell, numberCell, blobCell) {
			return schema.Any.Type(), "has arrays of several dimensions"
		} else if t.Kind == schema.Any {
			return t, reason
		}
		return schema.ListOf(t), reason
	case !isOpen(s.declared) && s.misfit == "":
		return s.declared, ""
	}
	switch t = s.byValues(); {
	case s.misfit != "":
		reason = fmt.Sprintf("is declared as %s but holds %s", s.declared, s.misfit)
	case t.Kind == schema.Any:
		reason = "holds values of several kinds"
	case t.Kind != schema.Decimal && s.kinds == 1<<numberCell:
		reason = "holds numbers that no decimal does"
	}
	return t, reason
}

const (
	narrowDigits     = 38 // past which other tools read a decimal as a float
	roomyWholeDigits = 20 // leaves room for a later run's larger numbers
)

func (s *survey) byValues() schema.Type {
	digits := s.wholeDigits + s.scale
	switch {
	case s.kinds == 0 && s.declared.Kind == schema.Null:
		return schema.String.Type()
	case s.only(numberCell) && !s.notFinite && digits <= narrowDigits:
		whole, scale := max(s.wholeDigits, roomyWholeDigits), s.scale
		if s.lasting {
			scale = max(scale, narrowDigits-whole)
		}
		return schema.DecimalOf(min(whole+scale, narrowDigits), scale)
	case s.only(numberCell) && !s.notFinite && digits <= schema.MaxPrecision:
		return schema.DecimalOf(schema.MaxPrecision, s.scale)
	case s.only(intCell):
		return schema.Int64.Type()
	case s.only(floatCell):
		return schema.Float64.Type()
	case s.only(blobCell):
		return schema.Bytes.Type()
	}
	// Text is never taken for a number unless the column's type says so.
	if len(s.candidates) > 0 && (!isOpen(s.declared) || s.only(intCell, floatCell, numberCell)) {
		return s.candidates[0].scratch.Type()
	}
	if s.only(textCell, numberCell, daysCell, microsCell) {
		return schema.String.Type()
	}
	return schema.Any.Type()
}
