package process

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

type verdicts = vector.Verdicts[truth]

func verdictsOf(op string) verdicts {
	v, _ := vector.VerdictsOf(op, yes) // the parser lets only comparisons through
	return v
}

func (b binder) bindTest(c condition) (predicate, error) {
	if !c.left.mayBeColumn() {
		return nil, fmt.Errorf("the test of %q starts with no column; a column's name goes bare or in \"double quotes\"", c.left.text)
	}
	left, err := b.columns.find(c.left.text)
	switch {
	case err != nil:
		return nil, err
	case c.op == "is null":
		return nullTest(left), nil
	case left.Type.Kind == schema.Null:
		return neverKnown, nil
	case slices.Contains(textTests, c.op):
		return b.bindTextTest(left, c.op, c.right[0])
	case left.Type.Kind.IsNested() || left.Type.Kind == schema.Foreign:
		return nil, fmt.Errorf("column %q is %s, which cannot be compared; test a field in it, or whether it IS NULL", left.Name, left.Type)
	case c.op == "in":
		return b.bindMembership(left, c.right)
	}
	if c.left.kind == columnOperand {
		b.noteQuotedColumn(c.right[0])
	}
	return b.bindComparison(left, c.op, c.right[0])
}

// noteQuotedColumn speaks up about a = "b", which is text in many languages.
func (b binder) noteQuotedColumn(o operand) {
	if o.kind == quotedOperand && b.isColumn(o) && namePattern().FindString(o.text) == o.text {
		batch.Notify(b.ctx, batch.Notice{
			Topic: "quoted-column", Column: o.text,
			Message: fmt.Sprintf("in the filter, %q is the column of that name; text goes in 'single quotes'", o.text),
		})
	}
}

func (b binder) isColumn(o operand) bool {
	return o.kind == columnOperand ||
		o.kind == quotedOperand && slices.ContainsFunc(b.columns, func(c column) bool { return c.Name == o.text })
}

func (b binder) bindComparison(left column, op string, right operand) (predicate, error) {
	switch isText := left.Type.Kind == schema.String; {
	case right.kind == nullOperand:
		return neverKnown, nil
	case b.isColumn(right):
		other, err := b.columns.find(right.text)
		if err != nil {
			return nil, fmt.Errorf("%w; text goes in 'single quotes'", err)
		}
		return compareColumns(left, verdictsOf(op), other)
	case isText && (right.kind == numberOperand || right.kind == boolOperand):
		return onlyNulls(left, fmt.Errorf("column %q is text, so it cannot be compared with %s: write '%[2]s' to compare text, or declare the column with --type",
			left.Name, right.text)), nil
	case isText && right.kind == plainOperand && op != "==" && op != "!=":
		b.noteNumberAsText(left, right.text)
	}
	literal, err := readLiteral(left, right)
	if err != nil {
		return nil, err
	}
	return compareLiteral(left, verdictsOf(op), literal), nil
}

func (b binder) noteNumberAsText(c column, text string) {
	if isNumber(text) {
		batch.Notify(b.ctx, batch.Notice{
			Topic: "text-order", Column: c.Name,
			Message: fmt.Sprintf("column %q is text, so it is compared with %s in the order of text, where 9 follows 10; a conform step can make it a number", c.Name, text),
		})
	}
}

func readLiteral(c column, o operand) (any, error) {
	literal, err := o.read(c.Type.Kind)
	if err != nil {
		return nil, fmt.Errorf("cannot compare column %q, which is %s, with %q: %w", c.Name, c.Type, o.text, err)
	}
	return literal, nil
}

// onColumn makes a predicate of a test that need not mind nulls.
func onColumn(c column, test func(arrow.Array) []truth) predicate {
	return func(record arrow.RecordBatch) ([]truth, error) {
		a := vector.Pick(record, c.path)
		defer a.Release()
		return setWhereNull(test(a), a, unknown), nil
	}
}

func setWhereNull(truths []truth, a arrow.Array, t truth) []truth {
	for _, row := range vector.NullRows(a) {
		truths[row] = t
	}
	return truths
}

func nullTest(c column) predicate {
	return func(record arrow.RecordBatch) ([]truth, error) {
		a := vector.Pick(record, c.path)
		defer a.Release()
		return setWhereNull(make([]truth, a.Len()), a, yes), nil
	}
}

func neverKnown(record arrow.RecordBatch) ([]truth, error) {
	return slices.Repeat([]truth{unknown}, int(record.NumRows())), nil
}

// onlyNulls refuses a text column only once it shows a value, since a column
// without any is text for want of evidence.
func onlyNulls(c column, refusal error) predicate {
	isNull := nullTest(c)
	return func(record arrow.RecordBatch) ([]truth, error) {
		if nulls, _ := isNull(record); slices.Contains(nulls, no) {
			return nil, refusal
		}
		return neverKnown(record)
	}
}

func compareLiteral(c column, v verdicts, literal any) predicate {
	if quick := v.Against(c.Type, literal); quick != nil {
		return onColumn(c, quick)
	}
	return onColumn(c, func(a arrow.Array) []truth {
		return compareEach(a.Len(), v, plainValues(c.Type, a), func(int) any { return literal })
	})
}

// compareEach is the slow way, for values that no one type holds.
func compareEach(rows int, v verdicts, left, right func(row int) any) []truth {
	truths := make([]truth, rows)
	for row := range truths {
		x, y := left(row), right(row)
		switch sign, ordered := value.Compare(x, y); {
		case x == nil || y == nil:
			truths[row] = unknown
		case ordered:
			truths[row] = v[vector.OrderOf(sign)]
		default:
			truths[row] = v[vector.Unordered]
		}
	}
	return truths
}

// plainValues returns a column's Go values, with JSON decoded.
func plainValues(t schema.Type, a arrow.Array) func(row int) any {
	get := vector.Getter(t, a)
	return func(row int) any {
		v := get(row)
		if text, ok := v.(value.JSON); ok {
			if decoded, err := text.Decode(); err == nil {
				return decoded
			}
		}
		return v
	}
}

func compareColumns(left column, v verdicts, right column) (predicate, error) {
	a, b := left.Type.Kind, right.Type.Kind
	refusal := fmt.Errorf("cannot compare column %q, which is %s, with %q, which is %s; declare one with --type", left.Name, left.Type, right.Name, right.Type)
	switch dynamic := a == schema.JSON || b == schema.JSON; {
	case b == schema.Null:
		return neverKnown, nil
	case dynamic || orderedTogether(a, b):
	case a == schema.String:
		return onlyNulls(left, refusal), nil
	case b == schema.String:
		return onlyNulls(right, refusal), nil
	default:
		return nil, refusal
	}
	quick := commonComparer(left.Type, v, right.Type)
	return func(record arrow.RecordBatch) ([]truth, error) {
		x, y := vector.Pick(record, left.path), vector.Pick(record, right.path)
		defer x.Release()
		defer y.Release()
		if truths, ok := quick(x, y); ok {
			return setWhereNull(setWhereNull(truths, x, unknown), y, unknown), nil
		}
		return compareEach(x.Len(), v, plainValues(left.Type, x), plainValues(right.Type, y)), nil
	}, nil
}

// commonComparer compares in a type that holds both sides, when every value fits it.
func commonComparer(left schema.Type, v verdicts, right schema.Type) func(x, y arrow.Array) ([]truth, bool) {
	common, ok := schema.Common(left, right)
	rules := vector.Rules{Reconcile: true}
	castLeft, errLeft := vector.NewCast(left, schema.Field{Type: common}, rules)
	castRight, errRight := vector.NewCast(right, schema.Field{Type: common}, rules)
	// A float32 counts by its own shortest spelling, which widening would change.
	respelled := left.Kind != right.Kind && (left.Kind == schema.Float32 || right.Kind == schema.Float32)
	ok = ok && errLeft == nil && errRight == nil && common.Kind != schema.JSON && !respelled
	return func(x, y arrow.Array) ([]truth, bool) {
		if !ok {
			return nil, false
		}
		x, failedLeft := castLeft.Apply(x)
		defer x.Release()
		y, failedRight := castRight.Apply(y)
		defer y.Release()
		return v.Compare(common, x, y), len(failedLeft)+len(failedRight) == 0
	}
}
