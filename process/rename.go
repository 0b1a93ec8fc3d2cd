package process

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// Rename gives columns new names, all at once, so that two can swap.
type Rename struct {
	Mapping map[string]string // from old to new
}

// Bind implements [batch.Processor].
func (r Rename) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	for _, old := range slices.Sorted(maps.Keys(r.Mapping)) {
		if in.Index(old) < 0 {
			return batch.Step{}, fmt.Errorf("rename: %w", missingColumn(old, in.Names()))
		}
	}
	names, err := renameAll(in.Names(), r.newName)
	if err != nil {
		return batch.Step{}, fmt.Errorf("rename: %w", err)
	}
	columns := columnsOf(in.Fields())
	for i := range columns {
		columns[i].Name = names[i]
	}
	return project(columns), nil
}

func (r Rename) newName(old string) string {
	if name, ok := r.Mapping[old]; ok {
		return name
	}
	return old
}

// renameAll fails when two names would become one.
func renameAll(names []string, rename func(string) string) ([]string, error) {
	renamed := make([]string, len(names))
	sources := make(map[string]string, len(names))
	for i, name := range names {
		renamed[i] = rename(name)
		if other, taken := sources[renamed[i]]; taken {
			return nil, fmt.Errorf("the columns %q and %q would both be named %q", other, name, renamed[i])
		}
		sources[renamed[i]] = name
	}
	return renamed, nil
}

// oldName reports false for a name that no column has after the renaming.
func (r Rename) oldName(name string) (string, bool) {
	for old, renamed := range r.Mapping {
		if renamed == name {
			return old, true
		}
	}
	_, gone := r.Mapping[name]
	return name, !gone
}

// Push implements [batch.Processor].
func (r Rename) Push(later batch.Request) batch.Request {
	request := later
	request.Columns, request.Bounds = slices.Clone(later.Columns), nil
	for i, name := range request.Columns {
		request.Columns[i], _ = r.oldName(name)
	}
	request.Columns = alsoWant(request.Columns, slices.Collect(maps.Keys(r.Mapping))...)
	for _, bound := range later.Bounds {
		if old, ok := r.oldName(bound.Column); ok {
			if bound.Column = old; bound.Op == batch.InWindow {
				bound.Scheme.Column = old
			}
			request.Bounds = append(request.Bounds, bound)
		}
	}
	return renameFirst(request, func(path []string) []string {
		return append([]string{r.newName(path[0])}, path[1:]...)
	})
}
