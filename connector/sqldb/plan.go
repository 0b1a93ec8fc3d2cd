package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// plan is how an input's columns meet a table's.
type plan struct {
	columns []Column // those that get values, in the input's order, as they will be
	from    []int    // the position of each in the input
	keys    []Column
	dropped []string
	added   []Column // all of them when the table is absent
	widened []retyping
}

func (p plan) needsDDL() bool { return len(p.added)+len(p.widened) > 0 }

// target is a table that a write under a scope is about to change.
type target struct {
	*stored
	scope batch.Scope
	// vacant names the text columns with nothing but nulls, when those may be retyped.
	vacant map[string]bool
}

func (s *stored) target(ctx context.Context, scope batch.Scope) (*target, error) {
	t := &target{stored: s, scope: scope}
	cascades := slices.DeleteFunc(slices.Clone(s.Cascades), func(name string) bool { return name == "" })
	if len(cascades) < len(s.Cascades) && !scope.Scheme.IsZero() {
		cascades = append(cascades, s.name.Table) // to its other partitions
	}
	switch {
	case s.Unwritable != "":
		return nil, fmt.Errorf("it %s, so Weft does not write to it", s.Unwritable)
	case scope.Intent() == batch.Upsert && len(scope.Keys) == 0:
		return nil, errors.New("an upsert needs --key, the columns that identify a row")
	case scope.Intent() == batch.Replace && len(cascades) > 0:
		return nil, fmt.Errorf("replacing its rows would cascade to %s; --mode upsert keeps the rows that others refer to", value.ListNames(cascades))
	case scope.Widen:
		return t, t.findVacant(ctx)
	}
	return t, nil
}

// fixed returns the columns whose types an input must take.
func (t *target) fixed() schema.Schema {
	var fields []schema.Field
	for _, column := range t.Columns {
		if !isOpen(column.Type) && !column.AnyZone && !t.vacant[column.Name] {
			fields = append(fields, column.Field)
		}
	}
	return schema.New(fields...)
}

// plan uses no session. Planning again for the planned columns changes nothing.
func (t *target) plan(input schema.Schema) (p plan, err error) {
	keyAt, err := t.keyPositions(input)
	if err != nil {
		return p, err
	}
	for i, at := range schema.Match(input.Names(), names(t.Columns)) {
		field, keys := input.Fields()[i], 0
		if slices.Contains(keyAt, i) {
			keys = len(keyAt)
		}
		var column Column
		switch absent := at < 0; {
		case t.exists() && t.scope.Extra == batch.DropExtra && keys == 0 && (absent || t.Columns[at].Computed):
			p.dropped = append(p.dropped, field.Name)
			continue
		case absent:
			column, err = t.add(&p, field, keys)
		default:
			column, err = t.meet(&p, field, t.Columns[at], keys)
		}
		if err != nil {
			return p, err
		}
		// No null equals another, so a rerun would add its row again.
		column.NotNull = column.NotNull || keys > 0 && t.scope.Intent() == batch.Upsert
		p.columns, p.from = append(p.columns, column), append(p.from, i)
	}
	for _, at := range keyAt {
		p.keys = append(p.keys, p.columns[slices.Index(p.from, at)])
	}
	// Input without columns gets that of its partitions, which is too little for a new table.
	if !t.exists() && !t.scope.Scheme.IsZero() && input.Len() == 1 && input.Fields()[0].Type.Kind == schema.Null {
		p.columns = nil
	}
	return p, t.check(p)
}

func (t *target) keyPositions(input schema.Schema) ([]int, error) {
	positions := schema.Match(t.scope.Keys, input.Names())
	for i, at := range positions {
		if at < 0 {
			return nil, fmt.Errorf("the input lacks the key column %q; it has %s", t.scope.Keys[i], value.ListNames(input.Names()))
		}
		if slices.Index(positions, at) < i {
			return nil, fmt.Errorf("--key names column %q twice", t.scope.Keys[i])
		}
	}
	return positions, nil
}

func (t *target) add(p *plan, field schema.Field, keys int) (Column, error) {
	if t.exists() && t.scope.Extra != batch.KeepExtra {
		return Column{}, fmt.Errorf("it has no column %q, only %s: --extra keep adds it, and --extra drop leaves it out", field.Name, value.ListNames(names(t.Columns)))
	}
	field.NotNull = !t.exists() && (field.NotNull || keys > 0 && t.scope.Intent() == batch.Upsert)
	column, err := t.dialect.declare(field, keys)
	p.added = append(p.added, column)
	return column, err
}

// anyNumber is what text must fit to go into a column for numbers of any size.
var anyNumber = schema.DecimalOf(schema.MaxPrecision, schema.MaxPrecision/2)

func (t *target) meet(p *plan, field schema.Field, column Column, keys int) (Column, error) {
	switch kind := column.Type.Kind; {
	case column.Computed:
		return column, fmt.Errorf("the database computes column %q: --extra drop leaves it out", column.Name)
	case kind == schema.Null:
		own, err := t.dialect.declare(field, keys)
		column.Type, column.Limits = own.Type, slices.Concat(column.Limits, own.Limits)
		return column, err
	case isOpen(column.Type):
		column.Type = closed(column.Type, field.Type)
		return column, nil
	case column.AnyZone && field.Type.Kind == schema.Timestamp:
		return t.dialect.holding(column, schema.Timestamp.Type()), nil
	case !t.scope.Widen || field.Type.Kind == schema.Null:
		return column, nil
	}
	wider := column.Field
	if wider.Type = widened(column.Type, field.Type); t.vacant[column.Name] {
		wider.Type = field.Type
	}
	retyped, err := t.dialect.declare(wider, keys)
	if err != nil || wider.Type.Equal(column.Type) || retyped.Type.Equal(column.Type) {
		return column, err
	}
	p.widened = append(p.widened, retyping{column, retyped})
	return retyped, nil
}

// closed returns the type in which an input's values go into an open column.
func closed(open, input schema.Type) schema.Type {
	switch {
	case open.Kind == schema.List && input.Kind == schema.List:
		return schema.ListOf(closed(open.Elem(), input.Elem()))
	case open.Kind == schema.List:
		return schema.ListOf(anyNumber)
	case input.Kind.IsNumber():
		return input
	}
	return anyNumber
}

// check refuses, before any DDL, what the database would refuse or get wrong.
func (t *target) check(p plan) error {
	all := append(names(t.Columns), names(p.added)...)
	if len(p.columns) == 0 {
		return errors.New("the input has no column to write")
	}
	if len(all) > t.dialect.MaxColumns {
		return fmt.Errorf("it would have %d columns, and the database allows %d", len(all), t.dialect.MaxColumns)
	}
	if err := t.checkNames("column", names(p.added)...); err != nil {
		return fmt.Errorf("%w: change it with --rename", err)
	}
	seen := map[string]string{}
	for i, name := range all {
		folded := t.dialect.Fold(name)
		if first, taken := seen[folded]; taken && i >= len(t.Columns) {
			return fmt.Errorf("the database takes the columns %q and %q for one: change one with --rename", first, name)
		}
		seen[folded] = name
	}
	given := names(p.columns)
	for _, column := range t.Columns {
		// An upsert may find all its rows there, and the database refuses the rest.
		if column.Required && t.scope.Intent() != batch.Upsert && !slices.Contains(given, column.Name) {
			return fmt.Errorf("the input lacks column %q, which cannot be null and has no default", column.Name)
		}
	}
	return nil
}
