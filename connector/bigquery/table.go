package bigquery

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	bq "cloud.google.com/go/bigquery"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
)

// Table is a table or view, which need not exist yet.
type Table struct {
	dataset *Dataset
	name    string
}

var _ batch.Destination = (*Table)(nil)

// Table returns one of the dataset's tables.
func (d *Dataset) Table(name string) *Table { return &Table{d, name} }

// String names the table and its dataset.
func (t *Table) String() string { return fmt.Sprintf("table %q of %s", t.name, t.dataset) }

// tableName leaves out the dots, dollars and stars that would name other tables.
var tableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pM\pN\p{Pc}\p{Pd}\p{Zs}]+$`) })

// stored is a table as it was found.
type stored struct {
	connection
	bq.TableMetadata // zero if the table is absent
	handle           *bq.Table
	exists           bool
}

func (t *Table) inspect(ctx context.Context) (*stored, error) {
	if !tableName().MatchString(t.name) {
		return nil, errors.New("a table's name has only letters, digits, underscores, dashes and spaces")
	}
	c, err := t.dataset.connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &stored{connection: c, handle: c.dataset.Table(t.name)}
	metadata, err := briefly(ctx, func(ctx context.Context) (*bq.TableMetadata, error) { return s.handle.Metadata(ctx) })
	switch {
	case err == nil:
		s.TableMetadata, s.exists = *metadata, true
	case statusOf(err) != http.StatusNotFound:
		return nil, err
	}
	return s, nil
}

// Open implements [batch.Source]. A whole table is listed, which BigQuery does not
// charge for, and some columns or a window are queried. For a table that does not
// exist the error is an [fs.ErrNotExist].
func (t *Table) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	s, err := t.inspect(ctx)
	if err == nil && !s.exists {
		err = noTable{}
	}
	if err != nil {
		return nil, explain(t, err)
	}
	columns, query, filtered := s.selection(request)
	return newStream(ctx, t, columns, func(ctx context.Context) (*bq.RowIterator, error) {
		if s.Type == bq.RegularTable && len(columns) == len(s.Schema) && !filtered {
			return s.handle.Read(ctx), nil
		}
		return s.query(ctx, query)
	})
}

type noTable struct{}

func (noTable) Error() string { return "there is no such table" }
func (noTable) Unwrap() error { return fs.ErrNotExist }

// selection leaves to the run each bound that BigQuery might judge otherwise.
func (s *stored) selection(request batch.Request) (columns bq.Schema, query statement, filtered bool) {
	var list, conditions []string
	wanted := request.Wanted(names(s.Schema))
	for at, column := range s.Schema {
		if wanted[at] || !slices.Contains(wanted, true) {
			columns, list = append(columns, column), append(list, qualified(column))
		}
	}
	for _, bound := range request.Bounds {
		if bound.Op != batch.InWindow {
			continue
		}
		if condition, err := query.within(s.Schema, bound.Scheme, bound.Window); err == nil {
			conditions = append(conditions, condition)
		}
	}
	query.text = "SELECT " + strings.Join(list, ", ") + s.from()
	if conditions != nil {
		query.text += " WHERE " + strings.Join(conditions, " AND ")
	}
	return columns, query, conditions != nil
}

func (s *stored) from() string { return " FROM " + quoteTable(s.handle) + " AS t" }

// Scheme returns the table's own partitioning by a column of times, if it has one.
// BigQuery divides instants in UTC.
func (t *Table) Scheme(ctx context.Context) (partition.Scheme, error) {
	s, err := t.inspect(ctx)
	if err != nil {
		return partition.Scheme{}, explain(t, err)
	}
	return s.scheme(), nil
}

func (s *stored) scheme() partition.Scheme {
	if own := s.TimePartitioning; own != nil && own.Field != "" {
		return partition.Scheme{Column: own.Field, Every: partition.Period(strings.ToLower(string(own.Type)))}
	}
	return partition.Scheme{}
}

// Partitions lists the partitions that have rows, under any scheme.
func (t *Table) Partitions(ctx context.Context, scheme partition.Scheme) ([]batch.Partition, error) {
	s, err := t.inspect(ctx)
	if err != nil || !s.exists {
		return nil, explain(t, err)
	}
	counts, err := s.count(ctx, scheme, nil)
	return counts.List(scheme), explain(t, err)
}

// count returns the rows in each partition of a window, which may be nil. Without a
// scheme, all are under the zero key.
func (s *stored) count(ctx context.Context, scheme partition.Scheme, window partition.Window) (route.Tally, error) {
	if scheme.IsZero() {
		rows, err := s.queryNumber(ctx, statement{text: "SELECT COUNT(*)" + s.from()})
		return route.Tally{{}: rows}, err
	}
	column, err := partitionColumn(s.Schema, scheme)
	if err != nil {
		return nil, err
	}
	var query statement
	key, err := query.keyOf(column, scheme)
	if err != nil {
		return nil, err
	}
	condition, err := query.within(s.Schema, scheme, window)
	if err != nil {
		return nil, err
	}
	query.text = "SELECT " + key + ", COUNT(*)" + s.from() + " WHERE " + condition + " GROUP BY 1"
	rows, err := s.query(ctx, query)
	if err != nil {
		return nil, err
	}
	counts := route.Tally{}
	for row, err := range eachRow(rows) {
		if err != nil {
			return nil, err
		}
		key, err := keyFrom(row[0], column, scheme)
		if err != nil {
			return nil, err
		}
		counts[key], _ = row[1].(int64)
	}
	return counts, nil
}

func keyFrom(shared bq.Value, column *bq.FieldSchema, scheme partition.Scheme) (partition.Key, error) {
	field := fieldsOf(bq.Schema{column})[0]
	v := goValue(field.Type, shared)
	if start, isTime := v.(value.DateTime); isTime && scheme.Every != "" {
		return scheme.AtWall(start.Time()).Key, nil
	}
	if v == nil {
		return partition.Key{Null: true}, nil
	}
	v, err := value.Convert(v, field, true)
	return partition.Key{Text: value.Text(v)}, err
}

func (c connection) queryNumber(ctx context.Context, s statement) (int64, error) {
	rows, err := c.query(ctx, s)
	if err != nil {
		return 0, err
	}
	var row []bq.Value
	if err := rows.Next(&row); err != nil {
		return 0, err
	}
	number, _ := row[0].(int64) // a count is never null
	return number, nil
}
