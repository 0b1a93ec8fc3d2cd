package sqldb

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// Describe implements [batch.Sink]. It refuses what the scope cannot do to the table.
func (t *Table) Describe(ctx context.Context, scope batch.Scope) (described batch.Target, err error) {
	err = t.preview(ctx, func(s *stored) error {
		found, err := s.target(ctx, scope)
		if err != nil {
			return err
		}
		described = batch.Target{
			Name:        t.String(),
			Schema:      found.fixed(),
			Founds:      !s.exists(),
			Effect:      scope.Effect(t.String()),
			Prepare:     []batch.Processor{preparer{found}},
			Settled:     s.dialect.CommitsDDL && !s.exists(),
			Partitioned: true,
			Routes:      true,
		}
		if !s.exists() {
			described.Effect = "create " + t.String()
		}
		return nil
	})
	return described, err
}

// preparer fits rows to a table, since a bulk load cannot reject just one.
type preparer struct{ *target }

func (p preparer) Push(request batch.Request) batch.Request {
	return process.Fit{Schema: p.fixed(), Widen: p.scope.Widen}.Push(request)
}

func (p preparer) Bind(ctx context.Context, input schema.Schema) (batch.Step, error) {
	planned, err := p.plan(input)
	if err != nil {
		return batch.Step{}, p.explain(ctx, err)
	}
	for _, name := range planned.dropped {
		batch.Notify(ctx, batch.Notice{Topic: "extra-column", Column: name, Message: fmt.Sprintf(
			"column %q is dropped, since %s does not take it; --extra keep adds a missing column", name, p.Table)})
	}
	step, err := Fit(ctx, input, planned.columns, planned.from)
	return step, p.explain(ctx, err)
}

// Fit returns the step that takes the input's columns at from, converts them to
// the table's, and rejects the rows that break a limit.
func Fit(ctx context.Context, input schema.Schema, columns []Column, from []int) (batch.Step, error) {
	have, want := make([]schema.Field, len(columns)), make([]schema.Field, len(columns))
	for i, column := range columns {
		have[i], want[i] = input.Fields()[from[i]], column.Field
		have[i].Name = column.Name
	}
	convert, err := process.Fit{Schema: schema.New(want...)}.Bind(ctx, schema.New(have...))
	if err != nil {
		return batch.Step{}, err
	}
	layout := vector.ArrowSchema(schema.New(have...))
	return batch.Step{Schema: convert.Schema, Apply: func(ctx context.Context, rows batch.Batch) (batch.Batch, error) {
		arrays := make([]arrow.Array, len(from))
		for i, at := range from {
			arrays[i] = rows.Column(at)
		}
		picked := rows.With(array.NewRecordBatch(layout, arrays, rows.NumRows()))
		defer picked.Release()
		converted, err := convert.Apply(ctx, picked)
		if err != nil {
			return batch.Batch{}, err
		}
		defer converted.Release()
		return enforce(ctx, converted, columns, have), nil
	}}, nil
}

// enforce applies the columns' limits. contracts say which of them may cut.
func enforce(ctx context.Context, rows batch.Batch, columns []Column, contracts []schema.Field) batch.Batch {
	var faults []batch.Fault
	arrays := slices.Clone(rows.Columns())
	for i, column := range columns {
		for _, limit := range column.Limits {
			broken := limit.broken(column.Type, arrays[i])
			if broken != nil && limit.Harmless {
				batch.Notify(ctx, batch.Notice{Topic: "stored-otherwise", Column: column.Name, Message: fmt.Sprintf(
					"the database's column %q %s; a text column, which --type declares, keeps the spelling", column.Name, limit.Cause)})
				continue
			}
			if broken != nil && limit.Cut != nil && contracts[i].Truncate {
				arrays[i] = limit.cut(column.Type, arrays[i], broken)
				defer arrays[i].Release()
				broken = limit.broken(column.Type, arrays[i])
			}
			faults = append(faults, limit.faults(column, arrays[i], broken)...)
		}
	}
	cut := rows.With(array.NewRecordBatch(rows.Schema(), arrays, rows.NumRows()))
	defer cut.Release()
	return cut.Reject(faults)
}

// broken lists, in order, the rows that break the limit.
func (l Limit) broken(t schema.Type, a arrow.Array) (rows []int) {
	breaks := l.Breaks(t, a)
	if breaks == nil {
		return nil
	}
	validity := vector.ValidityOf(a)
	for row := range a.Len() {
		if !validity.IsNull(row) && breaks(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (l Limit) cut(t schema.Type, a arrow.Array, rows []int) arrow.Array {
	column, get := vector.NewColumn(t, a.Len()), vector.Getter(t, a)
	for row := range a.Len() {
		v := get(row)
		if len(rows) > 0 && rows[0] == row {
			v, rows = l.Cut(t, v), rows[1:]
		}
		if err := column.AppendValue(v); err != nil {
			column.Release()
			a.Retain()
			return a // its rows are rejected instead
		}
	}
	return column.Finish()
}

func (l Limit) faults(column Column, a arrow.Array, rows []int) []batch.Fault {
	remedy := "--rejects sets such rows aside"
	if l.Cut != nil && column.Type.Kind != schema.JSON {
		remedy = "truncate: true in the schema consents to the cut"
	}
	faults := make([]batch.Fault, len(rows))
	for i, row := range rows {
		faults[i] = batch.Fault{Row: row, Column: column.Name, Value: string(vector.Text(column.Type, a)(nil, row)), Cause: "the database's column " + l.Cause + "; " + remedy}
	}
	return faults
}
