package sqldb

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// ErrNoResult refuses a source's statement that is no query.
var ErrNoResult = errors.New("a source is read-only, and takes one statement that returns rows")

const windowStart, windowEnd = "window_start", "window_end"

// Query is a source that runs a statement in a read-only transaction.
type Query struct {
	db         *Database
	text       string
	arguments  []string // the names of the placeholders
	parameters map[string]any
	// window is what :window_start and :window_end stand for in a time scheme.
	window *partition.Range
	column string
}

// Query returns the source for a query, in which :name stands for a parameter.
// Parameters are bound, never spliced into the text.
func (db *Database) Query(text string, parameters map[string]any) (*Query, error) {
	return db.QueryWindow(text, parameters, partition.Scheme{}, nil)
}

// QueryWindow is like [Database.Query], and binds :window_start and :window_end
// to the half-open bounds of a window. When the scheme partitions by value, they
// are the window's first and last values.
func (db *Database) QueryWindow(text string, parameters map[string]any, scheme partition.Scheme, window partition.Window) (*Query, error) {
	q := &Query{db: db, parameters: map[string]any{}, column: scheme.Column}
	var times []string
	if scheme.Every != "" && len(window) > 0 {
		times = []string{windowStart, windowEnd}
	}
	q.text, q.arguments = db.driver.Syntax.bind(text, times...)
	for _, name := range q.arguments {
		given, isGiven := parameters[name]
		var err error
		switch isBound := name == windowStart || name == windowEnd; {
		case isBound && len(window) > 0:
			err = q.bindWindow(scheme, window)
		case isGiven:
			q.parameters[name], err = argument(given)
		case isBound:
			err = errors.New("it needs a window, which --window gives")
		default:
			err = errors.New("no such parameter is given")
		}
		if err != nil {
			return nil, fmt.Errorf("the query has :%s: %w", name, err)
		}
	}
	return q, nil
}

func (q *Query) bindWindow(scheme partition.Scheme, window partition.Window) error {
	if scheme.Every == "" {
		q.parameters[windowStart], q.parameters[windowEnd] = window[0].Text, window[len(window)-1].Text
		return nil
	}
	_, instants, err := scheme.Ranges(window)
	if err == nil {
		q.window = &partition.Range{Start: instants[0].Start, End: instants[len(instants)-1].End}
	}
	return err
}

// argument brings a Go value into one of the forms that a [Session] takes.
func argument(v any) (any, error) {
	v, err := value.Normalize(v)
	if err != nil {
		return nil, err
	}
	switch v := v.(type) {
	case nil, bool, string, []byte, float64:
		return v, nil
	case time.Time:
		return v.UTC(), nil
	case value.DateTime:
		return v.Time(), nil
	}
	if kind := value.KindOf(v); kind.IsNumber() {
		as := schema.Float64
		if kind.IsInteger() {
			as = schema.Int64
		}
		if exact, err := value.Convert(v, schema.Field{Type: as.Type()}, false); err == nil {
			return exact, nil
		}
	}
	return value.Text(v), nil
}

// Open runs the query.
func (q *Query) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	name := "the query on " + q.db.String()
	return q.db.read(ctx, name, func(ctx context.Context, session Session) (*reading, Cursor, error) {
		window, err := q.bounds(ctx, session)
		if err != nil {
			return nil, nil, err
		}
		cursor, err := q.run(ctx, session, window)
		if err != nil {
			return nil, nil, err
		}
		return newReading(ctx, name, cursor.Columns(), request), cursor, nil
	})
}

func (q *Query) run(ctx context.Context, session Session, window *partition.Range) (Cursor, error) {
	parameters := maps.Clone(q.parameters)
	if window != nil {
		parameters[windowStart], parameters[windowEnd] = window.Start, window.End
	}
	args := make([]any, len(q.arguments))
	for i, name := range q.arguments {
		args[i] = parameters[name]
	}
	return session.Query(ctx, q.text, args...)
}

// bounds returns the window on the clock that the run will judge rows by: UTC if
// the partition column holds instants, and otherwise the scheme's zone. A run
// over no time at all tells which.
func (q *Query) bounds(ctx context.Context, session Session) (*partition.Range, error) {
	if q.window == nil || q.window.Start.Location() == time.UTC {
		return q.window, nil
	}
	cursor, err := q.run(ctx, session, &partition.Range{Start: q.window.Start, End: q.window.Start})
	if err != nil {
		return nil, err
	}
	columns := cursor.Columns()
	if _, err := drain(cursor); err != nil {
		return nil, err
	}
	if at := schema.Match([]string{q.column}, names(columns))[0]; at >= 0 && columns[at].Type.Kind == schema.Timestamp {
		return &partition.Range{Start: q.window.Start.UTC(), End: q.window.End.UTC()}, nil
	}
	return q.window, nil
}
