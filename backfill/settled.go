package backfill

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// Column is one of the source's settled columns.
type Column struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	NotNull bool   `json:"not_null,omitempty"`
	// Convention is as in [schema.Field].
	Convention string `json:"convention,omitempty"`
}

// columnsOf leaves out the Arrow types that have no spelling. Those pass through as they are.
func columnsOf(s schema.Schema) []Column {
	var columns []Column
	for _, field := range s.Fields() {
		if _, err := schema.ParseType(field.Type.String()); err == nil {
			columns = append(columns, Column{field.Name, field.Type.String(), field.NotNull, field.Convention})
		}
	}
	return columns
}

// settled is the first processor of each run. It makes the source's rows look
// as they would among those of all partitions.
type settled struct{ columns schema.Schema }

// newSettled returns no processor for no columns.
func newSettled(columns []Column) ([]batch.Processor, error) {
	if columns == nil {
		return nil, nil
	}
	fields := make([]schema.Field, len(columns))
	for i, column := range columns {
		typ, err := schema.ParseType(column.Type)
		if err != nil {
			return nil, fmt.Errorf("the settled column %q: %w", column.Name, err)
		}
		fields[i] = schema.Field{Name: column.Name, Type: typ, NotNull: column.NotNull, Convention: column.Convention}
	}
	return []batch.Processor{settled{schema.New(fields...)}}, nil
}

// Push has text parsed straight into the settled types, so that 1.50 stays 1.50
// in a column that another partition makes text. Later stages name columns as
// they are after any renaming, so each leaf is declared beside theirs, under an alias.
func (s settled) Push(later batch.Request) batch.Request {
	d := declarer{later: later, request: later, aliased: map[string]bool{}}
	d.request.Declared, d.request.Stored = slices.Clip(later.Declared), slices.Clip(later.Stored)
	d.declare(nil, s.columns.Fields())
	d.request.Rename = func(path []string) []string {
		switch name := alias(path); {
		case d.aliased[name]:
			return []string{name}
		case later.Rename != nil:
			return later.Rename(path)
		}
		return path
	}
	return d.request
}

// alias is no column's name, and matches only itself whatever the letter case.
func alias(path []string) string { return fmt.Sprintf("\x00%x", strings.Join(path, "\x00")) }

// declarer adds the settled columns to a request.
type declarer struct {
	later, request batch.Request
	aliased        map[string]bool
}

// declare lets a later stage's own declaration stand, since it may carry a
// format, and only adds the column's convention to it.
func (d *declarer) declare(parent []string, fields []schema.Field) {
	for i, given := range d.later.Declarations(parent, schema.Names(fields)) {
		field := fields[i]
		path, inner := append(slices.Clip(parent), field.Name), field.Type
		for inner.Kind == schema.List || inner.Kind == schema.Map {
			inner = inner.Elem()
		}
		if inner.Kind == schema.Struct {
			d.declare(path, inner.Fields)
			continue
		}
		if given == nil && inner.Kind == schema.Null || given != nil && field.Convention == "" {
			continue
		}
		if given == nil {
			given = &batch.Declaration{Type: field.Type, Stored: true}
		}
		given.Name, given.Convention = alias(path), field.Convention
		if d.aliased[given.Name] = true; given.Stored {
			d.request.Stored = append(d.request.Stored, given.Field)
		} else {
			d.request.Declared = append(d.request.Declared, given.Field)
		}
	}
}

// Bind puts the columns in order and fills those that this partition lacks.
func (s settled) Bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	return process.Conform{Schema: s.columns, Reconcile: true, Extra: batch.KeepExtra}.Bind(ctx, in)
}
