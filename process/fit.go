package process

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Fit converts columns, exactly, to the names and types that an existing table
// or dataset has for them. Columns keep their order. Stored ones that the input
// lacks stay absent and extra ones stay as they are, for the sink to judge.
type Fit struct {
	Schema schema.Schema // what is stored
	// Widen moves a column to a type that holds both the stored and the new
	// values, where there is one. The sink must then change the stored column.
	Widen bool
}

// Bind implements [batch.Processor].
func (f Fit) Bind(ctx context.Context, in schema.Schema) (batch.Step, error) {
	have, want := slices.Clone(in.Fields()), slices.Clone(in.Fields())
	for i, at := range schema.Match(f.Schema.Names(), in.Names()) {
		if at >= 0 {
			want[at] = f.target(f.Schema.Fields()[i], have[at])
			have[at].Name = want[at].Name
			announceText(ctx, want[at].Name, have[at].Type, want[at].Type)
		}
	}
	plan, err := vector.NewConform(have, want, vector.Rules{Reconcile: true, KeepExtra: true, Stored: true})
	if err != nil {
		return batch.Step{}, err
	}
	for i, field := range plan.Schema.Fields() {
		if !field.Type.Equal(want[i].Type) {
			return batch.Step{}, fmt.Errorf("column %q is %s, which has fields that the stored %s lacks; --widen adds them",
				field.Name, have[i].Type, want[i].Type)
		}
	}
	return conformStep(plan), nil
}

// announceText gives notice of each column or field that is stored as text,
// unless its values are written as text anyway, as dates are.
func announceText(ctx context.Context, path string, from, to schema.Type) {
	if to.Kind == schema.String && (from.Kind == schema.Bool || from.Kind.IsNumber() || from.Kind.IsNested()) {
		batch.Notify(ctx, batch.StoredAsText(path, from.String()+" values"))
	}
	for i, at := range schema.Match(schema.Names(from.Fields), schema.Names(to.Fields)) {
		switch {
		case at < 0 || from.Kind != to.Kind:
		case to.Kind == schema.Struct:
			announceText(ctx, path+"."+to.Fields[at].Name, from.Fields[i].Type, to.Fields[at].Type)
		default:
			announceText(ctx, path, from.Fields[i].Type, to.Fields[at].Type)
		}
	}
}

func (f Fit) target(stored, incoming schema.Field) schema.Field {
	stored.Truncate = stored.Truncate || incoming.Truncate
	stored.Format, stored.Zone = "", incoming.Zone
	if f.Widen {
		stored.Type = schema.Widen(stored.Type, incoming.Type)
	}
	return stored
}

// Push implements [batch.Processor]. Text is parsed straight into the stored
// types, so that 1.50 stays 1.50 in a text column, unless they may still widen.
func (f Fit) Push(r batch.Request) batch.Request {
	stored := slices.DeleteFunc(slices.Clone(f.Schema.Fields()), func(field schema.Field) bool {
		kind := field.Type.Kind
		mayWiden := kind.IsNumber() || kind == schema.Date || kind.HasUnit() && kind != schema.Duration || kind.IsNested()
		return kind == schema.Null || kind == schema.Foreign || f.Widen && mayWiden
	})
	return batch.Request{Declared: r.Declared, Stored: stored, Rename: r.Rename, Reconcile: r.Reconcile, Settled: r.Settled}
}
