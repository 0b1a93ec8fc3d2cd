package bigquery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	bq "cloud.google.com/go/bigquery"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Query is a source that runs one SELECT statement.
type Query struct {
	dataset    *Dataset
	text       string
	parameters map[string]any
	scheme     partition.Scheme
	window     partition.Window
}

// Query returns the source for a GoogleSQL query, in which @name stands for a
// parameter and a bare table name is one of the dataset's.
func (d *Dataset) Query(text string, parameters map[string]any) *Query {
	return d.QueryWindow(text, parameters, partition.Scheme{}, nil)
}

// QueryWindow is like [Dataset.Query], and binds @window_start and @window_end to the
// half-open bounds of a window. When the scheme partitions by value, they are the
// window's first and last values. They are text, which BigQuery takes for a time.
func (d *Dataset) QueryWindow(text string, parameters map[string]any, scheme partition.Scheme, window partition.Window) *Query {
	return &Query{d, text, parameters, scheme, window}
}

// String names the query's dataset.
func (q *Query) String() string { return "the query on " + q.dataset.String() }

// Open implements [batch.Source]. A dry run tells the columns, and refuses every
// statement that is no SELECT with [sqldb.ErrNoResult].
func (q *Query) Open(ctx context.Context, _ batch.Request) (batch.Stream, error) {
	c, err := q.dataset.connect(ctx)
	if err != nil {
		return nil, explain(q, err)
	}
	s, columns, err := q.check(ctx, c)
	if err != nil {
		return nil, explain(q, err)
	}
	return newStream(ctx, q, columns, func(ctx context.Context) (*bq.RowIterator, error) { return c.query(ctx, s) })
}

// check returns the statement with its window on the clock of the partition column.
func (q *Query) check(ctx context.Context, c connection) (s statement, columns bq.Schema, err error) {
	clock := bq.DateFieldType // a date's text also passes for the other times
	if q.scheme.Every == partition.Hour {
		clock = bq.DateTimeFieldType
	}
	if s, err = q.statement(clock); err != nil {
		return s, nil, err
	}
	dry := c.newQuery(s)
	dry.DryRun = true
	job, err := briefly(ctx, dry.Run)
	if err != nil {
		return s, nil, err
	}
	details, ok := detailsOf(job).(*bq.QueryStatistics)
	if !ok || details.StatementType != "SELECT" {
		return s, nil, sqldb.ErrNoResult
	}
	columns = details.Schema
	if at := schema.Match([]string{q.scheme.Column}, names(columns))[0]; at >= 0 && columns[at].Type == bq.TimestampFieldType {
		s, err = q.statement(bq.TimestampFieldType)
	}
	return s, columns, err
}

func detailsOf(job *bq.Job) bq.Statistics {
	if status := job.LastStatus(); status != nil && status.Statistics != nil {
		return status.Statistics.Details
	}
	return nil
}

func (q *Query) statement(clock bq.FieldType) (statement, error) {
	const start, end = "window_start", "window_end"
	s, given := statement{text: q.text}, map[string]any{}
	maps.Copy(given, q.parameters)
	switch {
	case len(q.window) == 0 || !strings.Contains(strings.ToLower(q.text), "@window_"):
	case q.scheme.Every == "":
		given[start], given[end] = q.window[0].Text, q.window[len(q.window)-1].Text
	default:
		ranges, err := rangesFor(clock, q.scheme, q.window)
		if err != nil {
			return s, err
		}
		given[start], given[end] = value.Text(moment(clock, ranges[0].Start)), value.Text(moment(clock, ranges[len(ranges)-1].End))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		v, err := argument(given[name])
		if err != nil {
			return s, fmt.Errorf("the parameter %q: %w", name, err)
		}
		s.parameters = append(s.parameters, bq.QueryParameter{Name: name, Value: v})
	}
	return s, nil
}

// argument gives a parameter the type that a column would have for it.
func argument(given any) (any, error) {
	v, err := value.Normalize(given)
	if err != nil || v == nil {
		return bq.NullString{}, err
	}
	column := nativeColumn(value.DetectExact(slices.Values([]any{v})))
	if column.Repeated || keyTypes[column.Type] == "" && column.Type != bq.FloatFieldType {
		return nil, errors.New("only a single value can be bound")
	}
	if v, err = value.Convert(v, schema.Field{Type: elementType(column)}, true); err != nil || column.Type == bq.FloatFieldType {
		return v, err
	}
	return typed(column.Type, v), nil
}
