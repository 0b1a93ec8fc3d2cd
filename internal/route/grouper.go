package route

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
)

// Groups says which partition each row of a batch is in.
type Groups struct {
	// Keys holds all that the grouper has met, in order of first appearance. Under
	// a time scheme, the rows that have no period get the null key.
	Keys []partition.Key
	Runs []Run // they cover all rows, in order
}

// Run is consecutive rows of one partition.
type Run struct {
	Group      int32 // a position in Keys
	Start, End int32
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

// Grouper numbers the partitions of the batches that it is given. It allocates
// only for a partition that it has not met, and is not safe for concurrent use.
type Grouper struct {
	*Router
	groups         Groups
	byText         map[string]int32
	null           int32 // the null key's group, or -1
	wall, instants calendar
}

// NewGrouper returns a grouper that has met no partition.
func (r *Router) NewGrouper() *Grouper {
	g := &Grouper{Router: r, byText: map[string]int32{}, null: -1}
	g.wall = calendar{Grouper: g, seen: map[int64][]span{}}
	g.instants = calendar{Grouper: g, seen: map[int64][]span{}, zoned: true}
	return g
}

// Group finds the partitions of a batch's rows in one pass. The result is valid
// until the next call.
func (g *Grouper) Group(record arrow.RecordBatch) Groups {
	column := record.Column(g.column)
	groupOf := g.byPeriod
	if g.scheme.Every == "" {
		groupOf = g.byValue
	}
	find, valid, runs := groupOf(column), vector.ValidityOf(column), g.groups.Runs[:0]
	for row := range column.Len() {
		var group int32
		if valid.IsNull(row) {
			group = g.ofNull()
		} else {
			group = find(row)
		}
		if last := len(runs) - 1; last >= 0 && runs[last].Group == group {
			runs[last].End++
		} else {
			runs = append(runs, Run{Group: group, Start: int32(row), End: int32(row) + 1})
		}
	}
	g.groups.Runs = runs
	return g.groups
}

var nullKey = partition.Key{Null: true}

func (g *Grouper) add(key partition.Key) int32 {
	g.groups.Keys = append(g.groups.Keys, key)
	return int32(len(g.groups.Keys) - 1)
}

func (g *Grouper) ofNull() int32 {
	if g.null < 0 {
		g.null = g.add(nullKey)
	}
	return g.null
}

func (g *Grouper) ofText(text []byte) int32 {
	group, known := g.byText[string(text)]
	if !known {
		key := partition.Key{Text: string(text)}
		group = g.add(key)
		g.byText[key.Text] = group
	}
	return group
}

func (g *Grouper) byValue(column arrow.Array) func(row int) int32 {
	format := vector.Text(g.field.Type, column)
	var text []byte
	return func(row int) int32 {
		text = format(text[:0], row)
		return g.ofText(text)
	}
}
