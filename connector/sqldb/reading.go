package sqldb

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// reading turns one result into batches.
type reading struct {
	source    string
	columns   []Column      // as the database declared them
	types     []schema.Type // as they are read
	surveyed  bool
	request   batch.Request
	interrupt func() // wakes a cursor that waits for rows
	explain   func(error) error
}

func newReading(ctx context.Context, source string, columns []Column, request batch.Request) *reading {
	r := &reading{source: source, request: request, columns: slices.Clone(columns), explain: func(err error) error { return err }, interrupt: func() {}}
	for i, name := range vector.UniqueNames(names(columns)) {
		if name != columns[i].Name {
			batch.Notify(ctx, batch.Notice{Topic: "renamed-column", Column: name, Message: fmt.Sprintf(
				"%s has column %q more than once, so a repeat is named %q; AS in the query decides otherwise", source, columns[i].Name, name)})
		}
		r.columns[i].Name = name
		r.types = append(r.types, columns[i].Type)
	}
	return r
}

func needsSurvey(c Column) bool { return c.Loose || isOpen(c.Type) }

// survey settles the loose columns' types from all of a cursor's rows, which it
// passes on to keep. at lists the columns that the cursor has.
func (r *reading) survey(ctx context.Context, cursor Cursor, at []int, keep func(chunk) error) error {
	surveys := make([]*survey, len(at))
	for i, column := range at {
		if needsSurvey(r.columns[column]) {
			surveys[i] = newSurvey(r.columns[column].Type, r.request.Lasting)
			defer surveys[i].release()
		}
	}
	// Map reads ahead, so the database works while the last chunk is surveyed.
	for rows, err := range parallel.Map(ctx, chunks(cursor), func(c chunk) (chunk, error) { return c, nil }, func(chunk) {}) {
		if err != nil {
			return err
		}
		surveyChunk(surveys, rows)
		if err := keep(rows); err != nil {
			return err
		}
	}
	for i, column := range at {
		if surveys[i] != nil {
			r.settle(ctx, column, surveys[i])
			r.surveyed = true
		}
	}
	return nil
}

func surveyChunk(surveys []*survey, rows chunk) {
	var c cell
	for rest := rows.data; len(rest) > 0; {
		for _, s := range surveys {
			if rest = c.cut(rest); s != nil {
				s.add(&c)
			}
		}
	}
}

func (r *reading) settle(ctx context.Context, column int, s *survey) {
	var reason string
	if r.types[column], reason = s.result(); reason != "" {
		field := r.field(column)
		batch.Notify(ctx, batch.Notice{Topic: "loose-column", Column: field.Name, Message: fmt.Sprintf(
			"column %q of %s %s, so it is read as %s; a CAST in --query decides otherwise", field.Name, r.source, reason, field.Type)})
	}
}

func (r *reading) field(column int) schema.Field {
	field := schema.Field{Name: r.columns[column].Name, Type: r.types[column], NotNull: r.columns[column].NotNull}
	if field.Type.Kind == schema.Any {
		field.Type = schema.JSON.Type()
	}
	return field
}

// read streams a cursor. If types need a survey, or detach is set, the rows pass
// through a spool first. release is called once, as soon as the cursor is done with.
func (r *reading) read(ctx context.Context, cursor Cursor, detach bool, release func() error) (batch.Stream, error) {
	if !detach && (r.surveyed || !slices.ContainsFunc(r.columns, needsSurvey)) {
		return r.stream(ctx, chunks(cursor), release), nil
	}
	all := make([]int, len(r.columns))
	for i := range all {
		all[i] = i
	}
	var rows spool
	if err := errors.Join(r.survey(ctx, cursor, all, rows.add), release()); err != nil {
		return nil, errors.Join(err, rows.close())
	}
	return r.stream(ctx, rows.next, rows.close), nil
}

func (r *reading) stream(ctx context.Context, next func() (chunk, error), release func() error) batch.Stream {
	fields := make([]schema.Field, len(r.columns))
	d := &decoder{reading: r}
	for i, declaration := range r.request.Declarations(nil, names(r.columns)) {
		store := newStorer(r.types[i], r.columns[i].Type)
		if parser := r.parser(i, declaration); parser != nil {
			r.types[i], store = declaration.Type, parsingStorer(parser)
		}
		fields[i], d.storers = r.field(i), append(d.storers, store)
	}
	s := schema.New(fields...)
	d.layout = vector.ArrowSchema(s)
	release = sync.OnceValue(release)
	return batch.NewStream(s, func(yield func(batch.Batch, error) bool) {
		// The sink may need locks that the reading holds, so it ends here and not in Close.
		defer release() //nolint:errcheck // Close returns it
		for rows, err := range parallel.Map(ctx, next, d.decode, batch.Batch.Release) {
			if !yield(rows, r.explain(err)) {
				r.interrupt()
				return
			}
		}
	}, release)
}

// parser returns nil unless a column is text for want of the declared type: a
// database with loose columns has no dates, times, decimals or UUIDs.
func (r *reading) parser(column int, declaration *batch.Declaration) *value.Parser {
	if declaration == nil || !r.columns[column].Loose || r.types[column].Kind != schema.String {
		return nil
	}
	if kind := declaration.Type.Kind; kind != schema.Decimal && (kind < schema.Date || kind > schema.UUID) {
		return nil
	}
	// The step that declared the column reports a faulty contract.
	parser, _ := value.NewParser(declaration.Field, value.ParseRules{Reconcile: declaration.Reconcile, Stored: declaration.Stored})
	return parser
}

type decoder struct {
	*reading
	storers []storer
	layout  *arrow.Schema
}

func (d *decoder) decode(rows chunk) (batch.Batch, error) {
	columns := make([]*vector.Column, len(d.types))
	for i, t := range d.types {
		columns[i] = vector.NewColumn(t, rows.rows)
	}
	var faults []batch.Fault
	var c cell
	rest := rows.data
	for row := range rows.rows {
		for i, column := range columns {
			rest = c.cut(rest)
			if err := d.storers[i].store(column, &c); err != nil {
				column.AppendNull()
				faults = append(faults, d.fault(row, i, &c, err))
			}
		}
	}
	all := batch.Batch{RecordBatch: vector.FinishRecord(d.layout, columns, rows.rows), Origin: newOrigin(d.reading, rows)}
	defer all.Release()
	return all.Reject(faults), nil
}

func (d *decoder) fault(row, column int, c *cell, err error) batch.Fault {
	cause := fmt.Sprintf("cannot be read as %s: %v; convert it with CAST or NULLIF in --query", d.field(column).Type, err)
	if parsing, ok := errors.AsType[parseError](err); ok {
		cause = parsing.Error()
	}
	return batch.Fault{Row: row, Column: d.columns[column].Name, Value: string(c.appendText(nil, d.columns[column].Type)), Cause: cause}
}

// origin traces rows to the cells that they came from. The garbage collector owns those.
type origin struct {
	*reading
	chunk
	starts func() [][]byte
}

func newOrigin(r *reading, rows chunk) origin {
	return origin{r, rows, sync.OnceValue(func() (starts [][]byte) {
		var c cell
		for rest := rows.data; len(rest) > 0; {
			starts = append(starts, rest)
			for range r.columns {
				rest = c.cut(rest)
			}
		}
		return starts
	})}
}

func (o origin) Position(row int) batch.Position {
	return batch.Position{Source: o.source, Row: o.first + int64(row) + 1}
}

func (o origin) Record(row int) json.RawMessage {
	var c cell
	record, rest, separator := []byte{}, o.starts()[row], byte('{')
	for i, column := range o.columns {
		record = append(value.AppendQuoted(append(record, separator), []byte(column.Name)), ':')
		if rest, separator = c.cut(rest), ','; o.types[i].Kind == schema.JSON && json.Valid(c.text()) {
			record = append(record, c.bytes...)
		} else {
			record = c.appendJSON(record, column.Type)
		}
	}
	return append(record, '}')
}

func (origin) Retain()  {}
func (origin) Release() {}
