package process

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Conform holds rows to a schema. Columns match by name, inside structs too, and
// a value that cannot become its column's type exactly makes its row a bad one.
type Conform struct {
	Schema schema.Schema
	// Partial declares only the columns in Schema, each of which must exist, and
	// leaves the others as and where they are. A name may be a path, as in "user.id".
	Partial bool
	// Reconcile converts exact values of another kind, such as "12" for an
	// integer, and by default drops extra columns.
	Reconcile bool
	Extra     batch.Extra
}

// NewConform returns the step for a schema, which may have no columns, and the types of
// single columns. A type overrides that of the schema's column of the same name.
func NewConform(contract schema.Schema, types []schema.Field) Conform {
	fields := slices.Clone(contract.Fields())
	for i, at := range schema.Match(schema.Names(types), contract.Names()) {
		if at < 0 {
			at = schema.New(fields...).Index(types[i].Name) // it may be given twice
		}
		if at < 0 {
			fields = append(fields, types[i])
		} else {
			fields[at].Type = types[i].Type
		}
	}
	return Conform{Schema: schema.New(fields...), Partial: contract.Len() == 0}
}

// Bind implements [batch.Processor].
func (c Conform) Bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	step, err := c.bind(ctx, in)
	if err == nil || in.Len() > 0 {
		return step, err
	}
	// An empty JSON array or rejects file shows no columns, so none is missing until a row comes.
	return batch.Step{Schema: c.Schema, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		if b.NumRows() > 0 {
			return batch.Batch{}, err
		}
		return b.With(vector.Empty(c.Schema)), nil
	}}, nil
}

func (c Conform) bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	want := c.Schema.Fields()
	if c.Partial {
		want = in.Fields()
		for _, field := range c.Schema.Fields() {
			var found bool
			if want, found = declare(want, field.Name, field); !found {
				return batch.Step{}, fmt.Errorf("--type: %w", missingColumn(field.Name, catalogOf(in).names()))
			}
		}
	}
	policy := value.Rules{Reconcile: c.Reconcile, DropExtra: c.Extra == batch.DropExtra, KeepExtra: c.Extra == batch.KeepExtra}
	plan, err := vector.NewConform(in.Fields(), want, vector.Rules{Rules: policy})
	if err != nil {
		return batch.Step{}, err
	}
	c.announce(ctx, plan.Dropped)
	if plan.Schema.Equal(in) && !forbidsNull(plan.Schema.Fields()) {
		return batch.Step{Schema: plan.Schema}, nil // the reader has done all the work
	}
	return conformStep(plan), nil
}

// announce gives one notice for all the columns that the user asked to drop, and otherwise one for each.
func (c Conform) announce(ctx context.Context, dropped []string) {
	if c.Extra == batch.DropExtra && len(dropped) > 1 {
		batch.Notify(ctx, batch.Notice{Topic: "extra-column", Message: "--extra drop drops " + value.ListNames(dropped)})
		return
	}
	for _, name := range dropped {
		batch.Notify(ctx, batch.Notice{
			Topic: "extra-column", Column: name,
			Message: fmt.Sprintf("column %q is not in the schema and is dropped; --extra keep keeps it", name),
		})
	}
}

func forbidsNull(fields []schema.Field) bool {
	return slices.ContainsFunc(fields, func(f schema.Field) bool { return f.NotNull || forbidsNull(f.Type.Fields) })
}

func conformStep(plan *vector.Conform) batch.Step {
	return batch.Step{Schema: plan.Schema, Apply: func(_ context.Context, b batch.Batch) (batch.Batch, error) {
		record, failures := plan.Apply(b.RecordBatch)
		conformed := b.With(record)
		defer conformed.Release()
		return conformed.Reject(failures), nil
	}}
}

// declare returns a copy of the fields in which the one at the path has the
// given contract. A path passes through lists and maps.
func declare(fields []schema.Field, path string, contract schema.Field) ([]schema.Field, bool) {
	fields = slices.Clone(fields)
	for end := len(path); end >= 0; end = strings.LastIndexByte(path[:end], '.') {
		at := schema.Match([]string{path[:end]}, schema.Names(fields))[0]
		if at < 0 {
			continue
		}
		if end == len(path) {
			contract.Name = fields[at].Name
			fields[at] = contract
			return fields, true
		}
		if declareInside(&fields[at].Type, path[end+1:], contract) {
			return fields, true
		}
	}
	return fields, false
}

func declareInside(t *schema.Type, path string, contract schema.Field) (found bool) {
	switch t.Kind {
	case schema.Struct:
		t.Fields, found = declare(t.Fields, path, contract)
	case schema.List, schema.Map:
		t.Fields = slices.Clone(t.Fields)
		found = declareInside(&t.Fields[len(t.Fields)-1].Type, path, contract)
	}
	return found
}

// Push implements [batch.Processor].
func (c Conform) Push(r batch.Request) batch.Request {
	names := c.Schema.Names()
	r.Bounds = slices.DeleteFunc(slices.Clone(r.Bounds), c.mustSee)
	if r.Columns = alsoWant(r.Columns, names...); !c.Partial {
		r.Columns = nil // an extra column must be seen to be refused or announced
	}
	if !c.Partial && c.Extra != batch.KeepExtra {
		r.Declared, r.Stored, r.Rename = nil, nil, nil
	}
	r.Reconcile = c.Reconcile
	dotted := c.Partial && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, ".") })
	if len(r.Declared) == 0 && r.Rename == nil && !dotted {
		r.Declared = c.Schema.Fields()
		return r
	}
	return c.declareApart(r)
}

// declareApart files the declarations under a name of their own, because they
// are in this step's column names and the request's others are in later ones.
func (c Conform) declareApart(r batch.Request) batch.Request {
	apart := fmt.Sprint("\x00", len(r.Declared))
	r.Declared = append(slices.Clip(r.Declared), schema.Field{Name: apart, Type: schema.StructOf(c.Schema.Fields()...)})
	later, names := r.Rename, c.Schema.Names()
	r.Rename = func(path []string) []string {
		if own := underName(path, names, looselySame); own != nil {
			return append([]string{apart}, own...)
		}
		if later != nil {
			return later(path)
		}
		return path
	}
	return r
}

func looselySame(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

// mustSee reports whether a source must not apply the bound. The contract holds
// for every row, also one that a later filter drops, so only a window stands, and
// only where this step cannot move a row into it.
func (c Conform) mustSee(bound batch.Bound) bool {
	return bound.Op != batch.InWindow || slices.ContainsFunc(c.Schema.Fields(), func(f schema.Field) bool {
		return looselySame(f.Name, bound.Column) && (c.Reconcile || f.Truncate || f.Zone != "" || f.Format != "" || f.Default != nil)
	})
}
