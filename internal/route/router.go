// Package route finds the partition of each row in a stream.
package route

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Router divides batches of one schema by partition. It is safe for concurrent use.
type Router struct {
	scheme partition.Scheme
	column int
	field  schema.Field
}

// NewRouter checks that the schema has the scheme's column, in a type that can
// be partitioned that way.
func NewRouter(scheme partition.Scheme, s schema.Schema) (*Router, error) {
	column := schema.Match([]string{scheme.Column}, s.Names())[0]
	if column < 0 {
		return nil, fmt.Errorf("there is no column %q to partition by; the columns are %s", scheme.Column, strings.Join(s.Names(), ", "))
	}
	field := s.Fields()[column]
	switch kind := field.Type.Kind; {
	case scheme.Every != "" && !holdsTimes(kind):
		return nil, fmt.Errorf("column %q is %s, and partitioning by %s needs a date, datetime or timestamp: declare it with --type or --schema",
			field.Name, field.Type, scheme.Every)
	case kind >= schema.JSON:
		return nil, fmt.Errorf("cannot partition by column %q, which is %s: choose a column of single values, or use --flatten", field.Name, field.Type)
	}
	return &Router{scheme: scheme, column: column, field: field}, nil
}

// holdsTimes admits text and null, which is what a time column is inferred as
// when it has no rows or one odd cell. The rows then say what is wrong.
func holdsTimes(kind schema.Kind) bool {
	return kind == schema.Date || kind == schema.DateTime || kind == schema.Timestamp || kind == schema.String || kind == schema.Null
}

// Column returns the position of the partition column.
func (r *Router) Column() int { return r.column }

// Group finds the partitions of one batch's rows.
func (r *Router) Group(record arrow.RecordBatch) Groups { return r.NewGrouper().Group(record) }

// Part is the rows of one partition.
type Part struct {
	Key   partition.Key
	Batch batch.Batch // without rejected or filtered rows
}

// Split returns one part for each partition in the batch, with its rows in
// order. Consecutive rows are not copied. The caller releases the parts.
func (r *Router) Split(b batch.Batch) []Part {
	groups := r.Group(b.RecordBatch)
	parts := make([]Part, len(groups.Keys))
	for i, rows := range groups.Rows() {
		parts[i] = Part{Key: groups.Keys[i], Batch: b.Part(rows)}
	}
	return parts
}
