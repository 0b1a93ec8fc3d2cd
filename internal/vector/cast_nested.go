package vector

import (
	"fmt"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Conform brings columns to wanted fields, matched by name: the columns of a
// record batch, or the fields of a struct. It is safe for concurrent use.
type Conform struct {
	// Schema describes the result: the wanted fields, then any that are kept.
	Schema schema.Schema
	// Dropped lists the paths of the columns and struct fields that are left out.
	Dropped []string

	target  *arrow.Schema
	columns []func(from []arrow.Array, rows int) (arrow.Array, []Failure)
}

// NewConform fails for a wanted field that nothing can fill, and for extra ones
// that the rules neither drop nor keep.
func NewConform(have, want []schema.Field, rules Rules) (*Conform, error) {
	return newConform("", have, want, rules)
}

// newConform takes the path of the enclosing struct with a dot after it, if any.
func newConform(prefix string, have, want []schema.Field, rules Rules) (*Conform, error) {
	aligned, err := value.Align(schema.Names(have), want, rules.Rules)
	if err != nil {
		if prefix != "" {
			err = fmt.Errorf("in %q, %w", prefix[:len(prefix)-1], err)
		}
		return nil, err
	}
	c := &Conform{}
	fields := slices.Clone(want)
	for i, at := range aligned.From {
		if at < 0 {
			c.fill(want[i].Type, aligned.Fill[i])
			continue
		}
		cast, err := newCast(prefix+want[i].Name, have[at].Type, want[i], rules)
		if err != nil {
			return nil, err
		}
		fields[i], c.Dropped = cast.Field, append(c.Dropped, cast.Dropped...)
		c.columns = append(c.columns, func(from []arrow.Array, _ int) (arrow.Array, []Failure) { return cast.Apply(from[at]) })
	}
	for _, at := range aligned.Extra {
		if !rules.KeepExtra {
			c.Dropped = append(c.Dropped, prefix+have[at].Name)
			continue
		}
		fields = append(fields, have[at])
		c.columns = append(c.columns, func(from []arrow.Array, _ int) (arrow.Array, []Failure) { return retained(from[at]), nil })
	}
	c.Schema = schema.New(fields...)
	c.target = ArrowSchema(c.Schema)
	return c, nil
}

func (c *Conform) fill(t schema.Type, filler any) {
	c.columns = append(c.columns, func(_ []arrow.Array, rows int) (arrow.Array, []Failure) {
		return Repeat(t, filler, rows), nil
	})
}

// Repeat returns a column of one value, as [Constant] takes it, or of nulls.
func Repeat(t schema.Type, converted any, rows int) arrow.Array {
	if converted == nil {
		return Nulls(t, rows)
	}
	one := Constant(t, converted)
	defer one.Release()
	return TakeArray(one, make([]int32, rows))
}

// Constant returns an array of one value that [value.Convert] has brought to t
// without keeping extra fields.
func Constant(t schema.Type, converted any) arrow.Array {
	column := NewColumn(t, 1)
	_ = column.AppendConverted(converted) // fails only for extra fields
	return column.Finish()
}

// Apply returns the conformed rows. Those that failed hold arbitrary values in
// it, and the caller must drop them.
func (c *Conform) Apply(record arrow.RecordBatch) (arrow.RecordBatch, []Failure) {
	columns, failures := c.apply(record.Columns(), int(record.NumRows()))
	return NewRecord(c.target, columns, int(record.NumRows())), failures
}

func (c *Conform) apply(from []arrow.Array, rows int) (columns []arrow.Array, failures []Failure) {
	for _, build := range c.columns {
		column, failed := build(from, rows)
		columns, failures = append(columns, column), append(failures, failed...)
	}
	return columns, failures
}

func (c *Cast) planStruct(from schema.Type, rules Rules) error {
	want := make([]schema.Field, len(c.Field.Type.Fields))
	for i := range want {
		want[i] = *value.Inherited(&c.Field, i)
	}
	members, err := newConform(c.path+".", from.Fields, want, rules)
	if err != nil {
		return err
	}
	c.Field.Type, c.Dropped = schema.StructOf(members.Schema.Fields()...), members.Dropped
	target := ArrowType(c.Field.Type)
	c.convert = func(a arrow.Array) (arrow.Array, []Failure) {
		fields, failures := members.apply(childrenOf(a), a.Len())
		return withNullsOf(a, target, fields), withoutNullRows(failures, a)
	}
	return nil
}

// planElements converts a list's elements or a map's values.
func (c *Cast) planElements(from schema.Type, rules Rules) error {
	last := len(from.Fields) - 1
	element, err := newCast(c.path, from.Elem(), *value.Inherited(&c.Field, last), rules)
	if err != nil {
		return err
	}
	c.Field.Type.Fields = slices.Clone(c.Field.Type.Fields)
	c.Field.Type.Fields[last].Type, c.Dropped = element.Field.Type, element.Dropped
	target := ArrowType(c.Field.Type)
	c.convert = func(a arrow.Array) (arrow.Array, []Failure) {
		children, offsets := elementsOf(a), OffsetsOf(a)
		defer children[last].Release()
		var failures []Failure
		children[last], failures = element.Apply(children[last])
		for i, failure := range failures {
			failures[i].Row = sort.Search(a.Len(), func(row int) bool { return int(offsets[row+1]-offsets[0]) > failure.Row })
		}
		return withElements(a, target, children), withoutNullRows(failures, a)
	}
	return nil
}
