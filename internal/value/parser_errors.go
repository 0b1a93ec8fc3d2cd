package value

import (
	"errors"
	"fmt"

	"github.com/weft-data/weft/schema"
)

var (
	errOtherKind    = errors.New("it is another kind of value; --conform reconcile converts it")
	errCode         = errors.New("a number would lose this spelling; declare the column's type with --type to consent, or store it as text")
	errDecorated    = errors.New("it has a unit or sign; give the column the format currency or percent in a schema file")
	errTwoMarks     = errors.New("the mark may set off thousands or decimals; name the decimal mark with --decimal")
	errOtherMark    = errors.New("it has another decimal mark; name the right one with --decimal")
	errTwoOrders    = errors.New("the day or the month may come first; give the layout with --date-format, as in %d/%m/%Y")
	errShortYear    = errors.New("the year has two digits; give the layout with --date-format, as in %d/%m/%y")
	errOtherLayout  = errors.New("it does not follow --date-format")
	errAlsoISO      = errors.New("the tag's format reads it otherwise than ISO 8601, in which the struct is written; give the format in a schema (weft.Schema), which takes no other spelling")
	errHasOffset    = errors.New("its UTC offset would be lost; declare the column as timestamp")
	errNoOffset     = errors.New("it has no UTC offset; give the column a tz in a schema file, or declare it as datetime")
	errSkippedTime  = errors.New("the clocks of the column's tz skipped this time; write it with its UTC offset")
	errRepeatedTime = errors.New("the clocks of the column's tz showed this time twice; write it with its UTC offset")
)

func (p *Parser) outcome(w Words, err error) (Words, error) {
	if err == nil || p.truncate && errors.Is(err, ErrInexact) {
		return w, nil
	}
	return Words{}, &misfit{typ: p.typ, format: p.format, stored: p.Stored, reason: err}
}

// misfit puts its words together only when asked.
type misfit struct {
	typ    schema.Type
	format string
	stored bool
	reason error
}

func (m *misfit) Unwrap() error { return m.reason }

func (m *misfit) Error() string {
	const remedy = "; correct the value or declare another type"
	switch {
	case errors.Is(m.reason, ErrSyntax) && m.format != "":
		return fmt.Sprintf("not a valid %s in the format %s; correct the value or the format", m.typ, m.format)
	case errors.Is(m.reason, ErrSyntax) && isDated(m.typ.Kind):
		return "not a valid " + m.typ.String() + "; correct the value, or give the column a format in a schema file, such as %d.%m.%Y or epoch_s"
	case errors.Is(m.reason, ErrSyntax):
		return "not a valid " + m.typ.String() + remedy
	case m.stored && m.typ.Kind != schema.Float64 && (errors.Is(m.reason, ErrRange) || errors.Is(m.reason, ErrInexact)):
		return TooNarrow(m.typ)
	case errors.Is(m.reason, ErrRange):
		return "out of range for " + m.typ.String() + remedy
	case errors.Is(m.reason, ErrInexact):
		return m.typ.String() + " cannot hold it exactly; declare another type, or consent to the cut with truncate: true in a schema file"
	}
	return fmt.Sprintf("cannot be read as %s: %v", m.typ, m.reason)
}

// TooNarrow is the cause for a value that needs a wider type than a destination has.
func TooNarrow(stored schema.Type) string {
	return fmt.Sprintf("the stored type, %s, cannot hold it exactly; --widen changes that type, and truncate: true in a schema file consents to cutting digits", stored)
}
