// Package route finds the partition of each row in a stream.
package route

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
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

// Groups says which partition each row of a batch is in.
type Groups struct {
	// Keys is in order of first appearance. Under a time scheme, the rows that
	// have no period get the null key.
	Keys []partition.Key
	Runs []Run // they cover all rows, in order
}

// Run is consecutive rows of one partition.
type Run struct {
	Group      int32 // a position in Keys
	Start, End int32
}

// Group finds the partitions of a batch's rows in one pass.
func (r *Router) Group(record arrow.RecordBatch) Groups {
	g := grouper{byKey: map[partition.Key]int32{}}
	column := record.Column(r.column)
	if r.scheme.Every == "" {
		g.byValue(r.field.Type, column)
	} else {
		g.byPeriod(r.scheme, r.field.Type, column)
	}
	return g.Groups
}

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

// Rows returns the rows of each group, in order.
func (g Groups) Rows() [][]int32 {
	sizes := make([]int32, len(g.Keys))
	var total int32
	for _, run := range g.Runs {
		sizes[run.Group] += run.End - run.Start
		total = run.End
	}
	rows, room := make([][]int32, len(g.Keys)), make([]int32, total)
	for group, size := range sizes {
		rows[group], room = room[:0:size], room[size:]
	}
	for _, run := range g.Runs {
		list := rows[run.Group]
		for row := run.Start; row < run.End; row++ {
			list = append(list, row)
		}
		rows[run.Group] = list
	}
	return rows
}

// grouper builds Groups.
type grouper struct {
	Groups
	byKey map[partition.Key]int32
}

func (g *grouper) group(key partition.Key) int32 {
	group, known := g.byKey[key]
	if !known {
		group = int32(len(g.Keys))
		g.byKey[key], g.Keys = group, append(g.Keys, key)
	}
	return group
}

// add puts the next row into a group.
func (g *grouper) add(row int, group int32) {
	if last := len(g.Runs) - 1; last >= 0 && g.Runs[last].Group == group {
		g.Runs[last].End++
		return
	}
	g.Runs = append(g.Runs, Run{Group: group, Start: int32(row), End: int32(row) + 1})
}

var nullKey = partition.Key{Null: true}

func (g *grouper) byValue(t schema.Type, column arrow.Array) {
	valid, format := vector.ValidityOf(column), vector.Text(t, column)
	byText := map[string]int32{} // unlike byKey, it is read without a copy of the text
	var text []byte
	for row := range column.Len() {
		if valid.IsNull(row) {
			g.add(row, g.group(nullKey))
			continue
		}
		text = format(text[:0], row)
		group, known := byText[string(text)]
		if !known {
			key := partition.Key{Text: string(text)}
			group = g.group(key)
			byText[key.Text] = group
		}
		g.add(row, group)
	}
}
