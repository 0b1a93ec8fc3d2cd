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
}

// columnsOf leaves out the Arrow types that have no spelling. Those pass through as they are.
func columnsOf(s schema.Schema) []Column {
	var columns []Column
	for _, field := range s.Fields() {
		if _, err := schema.ParseType(field.Type.String()); err == nil {
			columns = append(columns, Column{field.Name, field.Type.String(), field.NotNull})
		}
	}
	return columns
}

// settled is the first processor of each run. It makes the source's rows look
// as they would among those of all partitions.
type settled struct {
	columns schema.Schema
	// leaves has the type of each path that is not nested, under the name that pathName gives it.
	leaves []schema.Field
}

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
		fields[i] = schema.Field{Name: column.Name, Type: typ, NotNull: column.NotNull}
	}
	return []batch.Processor{settled{schema.New(fields...), leavesOf(nil, fields)}}, nil
}

// pathName is no column's name, and matches only itself whatever the letter case.
func pathName(path []string) string { return fmt.Sprintf("\x00%x", strings.Join(path, "\x00")) }

func leavesOf(parent []string, fields []schema.Field) (leaves []schema.Field) {
	for _, field := range fields {
		path, inner := append(slices.Clip(parent), field.Name), field.Type
		for inner.Kind == schema.List || inner.Kind == schema.Map {
			inner = inner.Elem()
		}
		if inner.Kind == schema.Struct {
			leaves = append(leaves, leavesOf(path, inner.Fields)...)
		} else if inner.Kind != schema.Null {
			leaves = append(leaves, schema.Field{Name: pathName(path), Type: field.Type})
		}
	}
	return leaves
}

// Push has text parsed straight into the settled types, so that 1.50 stays 1.50
// in a column that another partition makes text. What later stages declare comes
// first, since it may carry a format. Their names are those after any renaming,
// so the settled types stand beside them under names of their own.
func (s settled) Push(later batch.Request) batch.Request {
	isLeaf := map[string]bool{}
	for _, leaf := range s.leaves {
		isLeaf[leaf.Name] = true
	}
	request := later
	request.Stored = slices.Concat(later.Stored, s.leaves)
	request.Rename = func(path []string) []string {
		last := len(path) - 1
		switch name := pathName(path); {
		case isLeaf[name] && later.Declarations(path[:last], path[last:])[0] == nil:
			return []string{name}
		case later.Rename != nil:
			return later.Rename(path)
		}
		return path
	}
	return request
}

// Bind puts the columns in order and fills those that this partition lacks.
func (s settled) Bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	return process.Conform{Schema: s.columns, Reconcile: true, Extra: batch.KeepExtra}.Bind(ctx, in)
}
