package batch

import (
	"slices"

	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Request tells a source what the rest of the run will do with its rows.
// Sources whose values carry their own types may ignore all of it. Its slices are
// shared, so whoever changes one copies it first.
type Request struct {
	// Declared holds the types that text must be parsed straight into. Readers
	// consult it through [Request.Declarations] and keep the source's own names
	// and order: matching, defaults and null checks are the conform step's work.
	Declared []schema.Field
	// Stored holds the destination's existing columns, which bind like Declared
	// where that says nothing.
	Stored []schema.Field
	// Rename maps the path of a source column to its path in Declared and
	// Stored. Nil keeps every name.
	Rename func(path []string) []string
	// Reconcile lets a declared column take exact values of another kind, such
	// as "12" or 12.0 for an integer.
	Reconcile bool
	// Columns is a hint: top-level columns that it does not name may be left
	// out. Nil wants them all. Consult it through [Request.Wanted].
	Columns []string
	// Bounds is a hint: rows that fail any bound may be left out.
	Bounds []Bound
	// Settled forbids a guessed schema.
	Settled bool
	// Lasting says that the types will bind later runs too, as those of a new table
	// do, so a source that chooses one from the values should leave room.
	Lasting bool
}

// Declaration is the type that a column's text must be parsed into.
type Declaration struct {
	schema.Field
	Reconcile bool
	// Stored means that the destination gave the type and the user did not, so
	// a spelling that the type would lose, such as 007, is a bad row.
	Stored bool
}

// Declarations returns the declaration, or nil, for each of the sibling columns
// under parent. A path names struct fields only, passing through lists and maps.
func (r Request) Declarations(parent, names []string) []*Declaration {
	found := make([]*Declaration, len(names))
	if len(r.Declared)+len(r.Stored) == 0 {
		return found
	}
	paths := make([][]string, len(names))
	for i, name := range names {
		paths[i] = append(slices.Clip(parent), name)
		if r.Rename != nil {
			paths[i] = r.Rename(paths[i])
		}
	}
	for i, field := range fieldsAt(r.Stored, paths) {
		if field != nil {
			found[i] = &Declaration{Field: *field, Reconcile: true, Stored: true}
		}
	}
	for i, field := range fieldsAt(r.Declared, paths) {
		if field != nil {
			found[i] = &Declaration{Field: *field, Reconcile: r.Reconcile}
		}
	}
	return found
}

// fieldsAt looks all paths up together, since a name matches loosely only when
// none of its siblings matches better.
func fieldsAt(fields []schema.Field, paths [][]string) []*schema.Field {
	if len(fields) == 0 {
		return nil
	}
	heads := make([]string, 0, len(paths))
	members := make(map[string][]int, len(paths))
	for i, path := range paths {
		if len(path) == 0 {
			continue
		}
		if members[path[0]] == nil {
			heads = append(heads, path[0])
		}
		members[path[0]] = append(members[path[0]], i)
	}
	found := make([]*schema.Field, len(paths))
	for f, head := range schema.Match(schema.Names(fields), heads) {
		if head < 0 {
			continue
		}
		inner := fields[f].Type
		for inner.Kind == schema.List || inner.Kind == schema.Map {
			inner = inner.Elem()
		}
		var tails [][]string
		var deeper []int
		for _, i := range members[heads[head]] {
			if len(paths[i]) == 1 {
				found[i] = &fields[f]
			} else {
				tails, deeper = append(tails, paths[i][1:]), append(deeper, i)
			}
		}
		for t, nested := range fieldsAt(inner.Fields, tails) {
			found[deeper[t]] = nested
		}
	}
	return found
}

// Wanted reports, for each top-level column of the source, whether the run needs
// it. All are wanted when the hint names a column that the source lacks, so that
// the step which misses it can list the real ones.
func (r Request) Wanted(names []string) []bool {
	matches := schema.Match(r.Columns, names)
	if r.Columns == nil || slices.Contains(matches, -1) {
		return slices.Repeat([]bool{true}, len(names))
	}
	wanted := make([]bool, len(names))
	for _, at := range matches {
		wanted[at] = true
	}
	return wanted
}

// Bound is a condition on one top-level column. A source applies it only when it
// is sure to compare as the run would: a number with a number, text with text,
// a time with a time.
type Bound struct {
	Column string
	Op     Op
	Value  any // a Go value as package table maps them; unset for InWindow
	Scheme partition.Scheme
	Window partition.Window
}

// Op is the comparison in a [Bound].
type Op string

// The comparisons. Null passes none of the first five.
const (
	Equal          Op = "=="
	Less           Op = "<"
	LessOrEqual    Op = "<="
	Greater        Op = ">"
	GreaterOrEqual Op = ">="
	InWindow       Op = "in window" // the row's partition under Scheme is in Window
)
