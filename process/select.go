package process

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// Select keeps the named columns, in the order given. A name such as "b.c" is
// the column of that name or else the field c of the struct b.
type Select struct{ Columns []string }

// Bind implements [batch.Processor].
func (s Select) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	if len(s.Columns) == 0 {
		return batch.Step{}, errors.New("select: name at least one column")
	}
	known := catalogOf(in)
	columns := make([]column, len(s.Columns))
	for i, name := range s.Columns {
		var err error
		if columns[i], err = known.find(name); err != nil {
			return batch.Step{}, fmt.Errorf("select: %w", err)
		}
		if slices.Index(s.Columns, name) < i {
			return batch.Step{}, fmt.Errorf("select: the column %q is named twice", name)
		}
	}
	return project(columns), nil
}

// Push implements [batch.Processor].
func (s Select) Push(r batch.Request) batch.Request {
	r.Columns = slices.Clone(s.Columns)
	if len(r.Declared)+len(r.Stored) == 0 {
		return r
	}
	return renameFirst(r, func(path []string) []string {
		return underName(path, s.Columns, func(a, b string) bool { return a == b })
	})
}
