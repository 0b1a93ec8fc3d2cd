// Package process holds the processors that shape a stream of batches: conform,
// select, rename, filter, normalize and limit. Each works on whole columns, and
// tells the source what it may skip or must parse differently.
package process

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/nearest"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// column is a top-level column or a struct field inside one.
type column struct {
	schema.Field
	path []int
}

func columnsOf(fields []schema.Field) []column {
	columns := make([]column, len(fields))
	for i, field := range fields {
		columns[i] = column{field, []int{i}}
	}
	return columns
}

// members returns a struct's fields, named by their dotted paths.
func (c column) members() []column {
	if c.Type.Kind != schema.Struct {
		return nil
	}
	members := columnsOf(c.Type.Fields)
	for i := range members {
		member := &members[i]
		member.Name, member.path = c.Name+"."+member.Name, slices.Concat(c.path, member.path)
		member.NotNull = member.NotNull && c.NotNull
	}
	return members
}

// catalog lists every column and struct field, outer ones first, so that a
// name with a dot in it wins over a path that is spelled the same.
type catalog []column

func catalogOf(s schema.Schema) catalog {
	all := columnsOf(s.Fields())
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].members()...)
	}
	return all
}

func (c catalog) names() []string {
	names := make([]string, len(c))
	for i := range c {
		names[i] = c[i].Name
	}
	return names
}

func (c catalog) find(name string) (column, error) {
	at := slices.IndexFunc(c, func(known column) bool { return known.Name == name })
	if at < 0 {
		return column{}, missingColumn(name, c.names())
	}
	return c[at], nil
}

func missingColumn(name string, known []string) error {
	near := nearest.Name(name, known)
	switch {
	case near == "":
		return fmt.Errorf("there is no column %q; the input has %s", name, value.ListNames(known))
	case looselySame(name, near): // a source that took the hint has left the other columns out
		return fmt.Errorf("there is no column %q (did you mean %q?)", name, near)
	}
	return fmt.Errorf("there is no column %q (did you mean %q?); the input has %s", name, near, value.ListNames(known))
}

// project returns the step that outputs the given columns under their names.
func project(columns []column) batch.Step {
	fields := make([]schema.Field, len(columns))
	for i := range columns {
		fields[i] = columns[i].Field
	}
	target := vector.ArrowSchema(schema.New(fields...))
	return batch.Step{
		Schema: schema.New(fields...),
		Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
			arrays := make([]arrow.Array, len(columns))
			for i, c := range columns {
				picked := vector.Pick(b.RecordBatch, c.path)
				arrays[i] = vector.Relabel(picked, c.Type)
				picked.Release()
			}
			return b.With(vector.NewRecord(target, arrays, int(b.NumRows()))), nil
		},
	}
}

// renameFirst returns the request with a renaming that precedes its own.
// rename returns nil for a column that goes no further.
func renameFirst(r batch.Request, rename func(path []string) []string) batch.Request {
	later := r.Rename
	r.Rename = func(path []string) []string {
		if path = rename(path); len(path) == 0 || later == nil {
			return path
		}
		return later(path)
	}
	return r
}

// underName returns the path with its start joined into one of the dotted
// names, or nil when it lies under none.
func underName(path, names []string, same func(a, b string) bool) []string {
	for n := len(path); n > 0; n-- {
		joined := strings.Join(path[:n], ".")
		if slices.ContainsFunc(names, func(name string) bool { return same(name, joined) }) {
			return append([]string{joined}, path[n:]...)
		}
	}
	return nil
}

// alsoWant adds to a hint of columns, unless it wants them all.
func alsoWant(columns []string, more ...string) []string {
	if columns == nil {
		return nil
	}
	all := append(slices.Clone(columns), more...)
	slices.Sort(all)
	return slices.Compact(all)
}
