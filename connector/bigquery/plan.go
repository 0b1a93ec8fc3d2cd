package bigquery

import (
	"context"
	"errors"
	"fmt"
	"slices"

	bq "cloud.google.com/go/bigquery"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Describe implements [batch.Sink].
func (t *Table) Describe(ctx context.Context, scope batch.Scope) (batch.Target, error) {
	s, err := t.inspect(ctx)
	switch {
	case err != nil:
	case s.exists && s.Type != bq.RegularTable:
		err = fmt.Errorf("it is of the type %s, which cannot be written", s.Type)
	case scope.Widen:
		err = errors.New("--widen does not reach BigQuery: change the column with ALTER TABLE")
	}
	if err != nil {
		return batch.Target{}, explain(t, err)
	}
	columns := schema.New(fieldsOf(s.Schema)...)
	target := batch.Target{
		Name: t.String(), Schema: columns, Founds: !s.exists, Effect: scope.Effect(t.String()), Partitioned: true, Routes: true,
		Prepare: append(merge.Prepare(columns, scope), preparer{t, s, scope}),
	}
	if !s.exists {
		target.Effect = "create " + t.String()
	}
	return target, nil
}

// plan is how an input's columns meet a table's.
type plan struct {
	columns bq.Schema // one for each of the input's
	added   bq.Schema // those that the table lacks
	keys    bq.Schema // of an upsert
}

func (s *stored) plan(input schema.Schema, scope batch.Scope) (p plan, err error) {
	if input.Len() == 0 {
		return p, errors.New("the input has no columns")
	}
	for i, at := range schema.Match(input.Names(), names(s.Schema)) {
		var column *bq.FieldSchema
		if at >= 0 {
			column = s.Schema[at]
		} else if column, err = newColumn(input.Fields()[i]); err != nil {
			return p, err
		} else {
			p.added = append(p.added, column)
		}
		if !loadable(column) {
			return p, fmt.Errorf("column %q has a type or a field name that cannot be loaded unchanged; --select leaves it out", column.Name)
		}
		p.columns = append(p.columns, column)
	}
	if s.exists && p.added != nil && scope.Extra != batch.KeepExtra {
		return p, fmt.Errorf("the table lacks %s; --extra keep adds columns, and --extra drop leaves them out", value.ListNames(names(p.added)))
	}
	for _, column := range s.Schema {
		if column.Required && column.DefaultValueExpression == "" && scope.Mode != batch.Upsert && !slices.Contains(p.columns, column) {
			return p, fmt.Errorf("column %q is required, and the input lacks it", column.Name)
		}
	}
	return p, p.findKeys(scope)
}

func (p *plan) findKeys(scope batch.Scope) error {
	if !scope.Scheme.IsZero() {
		if _, err := partitionColumn(p.columns, scope.Scheme); err != nil {
			return err
		}
	}
	if scope.Mode != batch.Upsert {
		return nil
	}
	for _, name := range scope.Keys {
		column, err := keyColumn(p.columns, name)
		if err != nil {
			return err
		}
		p.keys = append(p.keys, column)
	}
	return nil
}

// preparer converts rows to BigQuery's types and rejects those that it cannot hold,
// since a load job fails as a whole or changes them in silence.
type preparer struct {
	table  *Table
	stored *stored
	scope  batch.Scope
}

func (preparer) Push(request batch.Request) batch.Request { return request }

func (p preparer) Bind(ctx context.Context, input schema.Schema) (batch.Step, error) {
	planned, err := p.stored.plan(input, p.scope)
	if err != nil {
		return batch.Step{}, explain(p.table, err)
	}
	columns, from := make([]sqldb.Column, input.Len()), make([]int, input.Len())
	for i, field := range fieldsOf(planned.columns) {
		columns[i], from[i] = sqldb.Column{Field: field, Limits: limitsOf(planned.columns[i])}, i
		if given := input.Fields()[i].Type; given.Kind.IsNested() && field.Type.Kind == schema.JSON {
			batch.Notify(ctx, batch.Notice{Topic: "as-json", Column: field.Name, Message: fmt.Sprintf(
				"column %q is stored as JSON, since BigQuery has no %s; --type declares it so", field.Name, given)})
		}
	}
	fit, err := sqldb.Fit(ctx, input, columns, from)
	return batch.Step{Schema: fit.Schema, Apply: func(ctx context.Context, rows batch.Batch) (batch.Batch, error) {
		fitted, err := fit.Apply(ctx, rows)
		if err != nil {
			return batch.Batch{}, err
		}
		defer fitted.Release()
		return fitted.Reject(nullLists(fit.Schema, fitted)), nil
	}}, explain(p.table, err)
}
