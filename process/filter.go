package process

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Filter keeps the rows for which a condition is true. As in SQL, a test of a
// null is neither true nor false, so neither it nor its negation keeps the row.
type Filter struct{ root condition }

// NewFilter parses a condition such as "amount >= 10 and country in ('DE', 'FR')".
func NewFilter(text string) (*Filter, error) {
	root, err := parseCondition(text)
	if err != nil {
		return nil, fmt.Errorf("filter %.200q: %w", text, err)
	}
	return &Filter{root}, nil
}

// NewFilterRows compares one column with a value, by one of == != < <= > >=.
// A string is read as the column's type.
func NewFilterRows(column, operator string, v any) (*Filter, error) {
	if !slices.Contains(comparisons, operator) {
		return nil, fmt.Errorf("filter: the operator %q is not one of %s", operator, strings.Join(comparisons, " "))
	}
	v, err := value.Normalize(v)
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	literal := operand{plainOperand, value.Text(v)}
	switch kind := value.KindOf(v); {
	case v == nil:
		literal.kind = nullOperand
	case kind.IsNumber():
		literal.kind = numberOperand
	case kind == schema.Bytes:
		literal.text = string(v.([]byte))
	}
	return &Filter{comparison(operand{columnOperand, column}, operator, literal)}, nil
}

// truth has one bit for "may be true" and one for "is true", so AND and OR are those of the bits.
type truth uint8

const (
	no      truth = 0b00
	unknown truth = 0b01
	yes     truth = 0b11
)

var opposite = [...]truth{no: yes, unknown: unknown, yes: no}

// predicate judges every row of a batch.
type predicate func(arrow.RecordBatch) ([]truth, error)

// Bind implements [batch.Processor].
func (f *Filter) Bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	judge, err := binder{ctx, catalogOf(in)}.bind(f.root)
	if err != nil {
		return batch.Step{}, fmt.Errorf("filter: %w", err)
	}
	return batch.Step{Schema: in, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		truths, err := judge(b.RecordBatch)
		if err != nil {
			return batch.Batch{}, fmt.Errorf("filter: %w", err)
		}
		mask := make([]bool, len(truths))
		for row, t := range truths {
			mask[row] = t == yes
		}
		return b.Keep(mask), nil
	}}, nil
}

// binder ties a condition to the columns of one schema.
type binder struct {
	ctx     context.Context
	columns catalog
}

func (b binder) bind(c condition) (predicate, error) {
	if len(c.parts) == 0 {
		return b.bindTest(c)
	}
	parts := make([]predicate, len(c.parts))
	for i, part := range c.parts {
		var err error
		if parts[i], err = b.bind(part); err != nil {
			return nil, err
		}
	}
	switch c.op {
	case "not":
		return negation(parts[0]), nil
	case "and":
		return combination(yes, parts), nil
	}
	return combination(no, parts), nil
}

func negation(part predicate) predicate {
	return func(record arrow.RecordBatch) ([]truth, error) {
		truths, err := part(record)
		for row, t := range truths {
			truths[row] = opposite[t]
		}
		return truths, err
	}
}

// combination is AND when its neutral value is yes, and OR when that is no.
func combination(neutral truth, parts []predicate) predicate {
	return func(record arrow.RecordBatch) ([]truth, error) {
		all := slices.Repeat([]truth{neutral}, int(record.NumRows()))
		for _, part := range parts {
			truths, err := part(record)
			if err != nil {
				return nil, err
			}
			if neutral == yes {
				for row, t := range truths {
					all[row] &= t
				}
				continue
			}
			for row, t := range truths {
				all[row] |= t
			}
		}
		return all, nil
	}
}

// Push implements [batch.Processor].
func (f *Filter) Push(r batch.Request) batch.Request {
	for _, test := range f.root.tests() {
		for _, o := range append([]operand{test.left}, test.right...) {
			if o.mayBeColumn() {
				r.Columns = alsoWant(r.Columns, o.text)
			}
		}
	}
	r.Bounds = slices.Concat(r.Bounds, f.root.bounds())
	return r
}

// bounds returns comparisons that every kept row passes. The column's type is
// not known yet, so a literal gives a bound for each way to read it, and a
// source applies the one that suits the column.
func (c condition) bounds() (bounds []batch.Bound) {
	if c.op == "and" {
		return slices.Concat(c.parts[0].bounds(), c.parts[1].bounds())
	}
	if c.op == "!=" || !slices.Contains(comparisons, c.op) || !c.left.mayBeColumn() {
		return nil
	}
	for _, v := range c.right[0].readings() {
		bounds = append(bounds, batch.Bound{Column: c.left.text, Op: batch.Op(c.op), Value: v})
	}
	return bounds
}
