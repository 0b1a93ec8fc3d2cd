// Package merge joins new rows to stored ones, for the destinations that have no
// database to do it: their columns by name, and their rows by key.
package merge

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Columns returns what a destination stores after a write: its own columns, wider
// if the scope says so, and then the new ones. All are nullable, since a run
// cannot speak for the rows of later ones.
func Columns(stored, incoming schema.Schema, scope batch.Scope) (schema.Schema, error) {
	fields, added := slices.Clone(stored.Fields()), plain(incoming.Fields())
	for i, at := range schema.Match(incoming.Names(), stored.Names()) {
		if at < 0 {
			fields = append(fields, added[i])
			continue
		}
		if !scope.Widen {
			continue
		}
		old := fields[at].Type
		wider := widen(old, added[i].Type)
		// A value's text names its partition, and only integers keep theirs.
		keyed := scope.Scheme.Every == "" && schema.Match([]string{scope.Scheme.Column}, stored.Names())[0] == at
		if keyed && !wider.Equal(old) && !wider.Kind.IsInteger() {
			return schema.Schema{}, fmt.Errorf("column %q names the partitions, so it cannot change from %s to %s", fields[at].Name, old, wider)
		}
		fields[at].Type = wider
	}
	return schema.New(fields...), nil
}

// widen returns the type that holds stored and fitted values. process.Fit leaves
// another type in place of text only where all stored values are null.
func widen(stored, fitted schema.Type) schema.Type {
	if stored.Kind == schema.String && fitted.Kind != schema.Null {
		return fitted
	}
	if stored.Kind != fitted.Kind || !stored.Kind.IsNested() {
		return schema.Widen(stored, fitted)
	}
	wider := schema.Widen(stored, fitted) // the stored fields, then the new ones
	for _, field := range fitted.Fields {
		if at := slices.Index(schema.Names(stored.Fields), field.Name); at >= 0 {
			wider.Fields[at].Type = widen(stored.Fields[at].Type, field.Type)
		}
	}
	return wider
}

// plain keeps only names and types, at every depth.
func plain(fields []schema.Field) []schema.Field {
	var kept []schema.Field
	for _, field := range fields {
		t := field.Type
		switch t.Fields = plain(t.Fields); t.Kind {
		case schema.Any, schema.Union:
			t = schema.JSON.Type()
		case schema.Map:
			t = schema.MapOf(t.Key(), t.Elem())
		}
		kept = append(kept, schema.Field{Name: field.Name, Type: t})
	}
	return kept
}

// Announce gives notice of each difference between the stored columns and those
// that [Columns] made of them.
func Announce(ctx context.Context, target string, stored, merged schema.Schema) {
	for i, field := range merged.Fields() {
		switch {
		case stored.Len() == 0:
		case i >= stored.Len():
			batch.Notify(ctx, batch.Notice{Topic: "new-column", Column: field.Name, Message: fmt.Sprintf(
				"column %q is new to %s, and null in its older rows; --extra drop leaves it out", field.Name, target)})
		case !field.Type.Equal(stored.Fields()[i].Type):
			AnnounceWidening(ctx, target, stored.Fields()[i], field.Type)
		}
	}
}

// AnnounceWidening gives notice that a stored column has another type now.
func AnnounceWidening(ctx context.Context, target string, stored schema.Field, wider schema.Type) {
	batch.Notify(ctx, batch.Notice{Topic: "widened", Column: stored.Name, Message: fmt.Sprintf(
		"column %q of %s was widened from %s to %s, as --widen allows", stored.Name, target, stored.Type, wider)})
}

// Reshape converts rows for other columns, exactly or not at all. The caller
// releases the result.
type Reshape func(arrow.RecordBatch) (arrow.RecordBatch, error)

// NewReshape matches columns by name, fills absent ones with nulls, and drops none
// but the expendable. Only nulls pass between text and another type, because the
// text's spelling would be lost.
func NewReshape(from, to schema.Schema, expendable ...string) (Reshape, error) {
	plan, err := vector.NewConform(from.Fields(), to.Fields(), vector.Rules{Reconcile: true})
	if err != nil {
		return nil, err
	}
	if lost := slices.DeleteFunc(plan.Dropped, func(name string) bool { return slices.Contains(expendable, name) }); len(lost) > 0 {
		return nil, fmt.Errorf("the stored columns lack %s", value.ListNames(lost))
	}
	nullOnly := map[int]schema.Field{}
	for i, at := range schema.Match(to.Names(), from.Names()) {
		if want := to.Fields()[i]; at >= 0 && (from.Fields()[at].Type.Kind == schema.String) != (want.Type.Kind == schema.String) {
			nullOnly[at] = want
		}
	}
	return func(record arrow.RecordBatch) (arrow.RecordBatch, error) {
		for at, want := range nullOnly {
			if column := record.Column(at); column.NullN() < column.Len() {
				return nil, fmt.Errorf("column %q is %s, and must become %s", want.Name, from.Fields()[at].Type, want.Type)
			}
		}
		reshaped, failures := plan.Apply(record)
		if len(failures) > 0 {
			reshaped.Release()
			return nil, &batch.BadRow{Column: failures[0].Column, Value: failures[0].Value, Cause: failures[0].Cause}
		}
		return reshaped, nil
	}, nil
}
