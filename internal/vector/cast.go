package vector

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Rules says how far a cast may bend values and struct fields.
type Rules struct {
	value.Rules
	// Stored refuses text whose spelling the type would lose, such as 007.
	Stored bool
}

// Failure is a value that cannot be converted.
type Failure struct {
	Row    int
	Column string // with the path of a struct field inside it
	Value  string
	Cause  string // with the remedy
}

// Cast converts arrays of one type for a field, exactly or not at all. The rules
// are those of [value.Convert]; a cast only adds quicker ways to the same result.
// It is safe for concurrent use.
type Cast struct {
	// Field describes the result: the field asked for, with any struct fields kept.
	Field schema.Field
	// Dropped lists the paths of the struct fields that the result leaves out.
	Dropped []string

	path    string
	convert func(arrow.Array) (arrow.Array, []Failure)
}

// NewCast fails when struct fields cannot be matched, or the field's contract is
// unsound. A type that the rules refuse fails row by row, since its nulls still fit.
func NewCast(from schema.Type, to schema.Field, rules Rules) (*Cast, error) {
	return newCast(to.Name, from, to, rules)
}

func newCast(path string, from schema.Type, to schema.Field, rules Rules) (*Cast, error) {
	c := &Cast{Field: to, path: path}
	sameKind := from.Kind == to.Type.Kind
	var err error
	switch {
	case sameKind && from.Kind == schema.Struct:
		err = c.planStruct(from, rules)
	case sameKind && (from.Kind == schema.List || from.Kind == schema.Map && from.Key().Equal(to.Type.Key())):
		err = c.planElements(from, rules)
	case from.Equal(to.Type) || isJSON(from) && to.Type.Kind == schema.JSON:
		c.convert = func(a arrow.Array) (arrow.Array, []Failure) { return retained(a), nil }
	default:
		err = c.planRows(from, rules)
	}
	return c, err
}

// Apply returns the converted array. The rows that failed hold arbitrary values
// in it, and the caller must drop them.
func (c *Cast) Apply(a arrow.Array) (arrow.Array, []Failure) {
	converted, failures := c.convert(a)
	if c.Field.NotNull {
		for _, row := range NullRows(a) {
			failures = append(failures, Failure{Row: row, Column: c.path, Cause: value.ErrNull.Error()})
		}
	}
	return converted, failures
}

// rowCast appends one valid row of an array to a column, or says why it cannot.
type rowCast func(row int) error

// planRows converts value by value, by the quickest way that serves the two types.
func (c *Cast) planRows(from schema.Type, rules Rules) error {
	bind, err := chooseRowCast(from, c.Field, rules)
	target, cause := ArrowType(c.Field.Type), error.Error
	// No table gives up its decimals for floats.
	if to := c.Field.Type; rules.Stored && !schema.Widen(to, from).Equal(to) && (to.Kind != schema.Decimal || !from.Kind.IsFloat()) {
		cause = func(error) string { return value.TooNarrow(c.Field.Type) }
	}
	c.convert = func(a arrow.Array) (converted arrow.Array, failures []Failure) {
		column := newColumn(c.Field.Type, target, a.Len())
		validity, cast := ValidityOf(a), bind(a, column)
		for row := range a.Len() {
			if validity.IsNull(row) {
				column.AppendNull()
			} else if err := cast(row); err != nil {
				column.AppendNull()
				failures = append(failures, Failure{row, c.path, string(Text(from, a)(nil, row)), cause(err)})
			}
		}
		return column.Finish(), failures
	}
	return err
}

type rowBinder func(arrow.Array, *Column) rowCast

func chooseRowCast(from schema.Type, to schema.Field, rules Rules) (rowBinder, error) {
	kind := to.Type.Kind
	switch {
	case from.Kind == schema.Foreign && kind == schema.String && rules.Reconcile:
	case kind == schema.JSON || kind == schema.Any:
		return spelled(from, JSON), nil
	case isJSON(from):
		return byValue(from, to, rules), nil
	case !value.Allowed(from, to, rules.Reconcile):
		refusal := value.Mismatch(from, to)
		return func(arrow.Array, *Column) rowCast { return func(int) error { return refusal } }, nil
	case from.Kind == schema.String && IsFixedWidth(to.Type):
		return parsed(to, rules)
	case kind != schema.String || from.Kind == schema.Bytes:
		return withQuickPath(from, to.Type, byValue(from, to, rules)), nil
	}
	return spelled(from, Text), nil
}

func byValue(from schema.Type, to schema.Field, rules Rules) rowBinder {
	// Which fields such a value has is not known in advance, so none can be
	// announced as dropped, and only an explicit choice drops them.
	policy := rules.Rules
	policy.KeepExtra = policy.KeepExtra || policy.Reconcile && !policy.DropExtra
	return func(a arrow.Array, column *Column) rowCast {
		get := validGetter(from, a)
		return func(row int) error {
			converted, err := policy.Convert(get(row), to)
			if err != nil {
				return err
			}
			return column.AppendConverted(converted)
		}
	}
}

func spelled(from schema.Type, spelling func(schema.Type, arrow.Array) Formatter) rowBinder {
	return func(a arrow.Array, column *Column) rowCast {
		format := spelling(from, a)
		var text []byte
		return func(row int) error {
			text = format(text[:0], row)
			column.AppendBytes(text)
			return nil
		}
	}
}

func parsed(to schema.Field, rules Rules) (rowBinder, error) {
	parser, err := value.NewParser(to, value.ParseRules{Reconcile: rules.Reconcile, Stored: rules.Stored})
	return func(a arrow.Array, column *Column) rowCast {
		texts := TextsOf(a)
		return func(row int) error {
			words, err := parser.Parse(texts.At(row))
			if err == nil {
				column.AppendWords(words)
			}
			return err
		}
	}, err
}

// withoutNullRows drops the failures that lie under a null of the parent.
func withoutNullRows(failures []Failure, parent arrow.Array) []Failure {
	validity := ValidityOf(parent)
	return slices.DeleteFunc(failures, func(f Failure) bool { return validity.IsNull(f.Row) })
}
