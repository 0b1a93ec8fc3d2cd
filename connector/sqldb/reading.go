package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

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
