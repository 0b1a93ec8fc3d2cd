package table

import "github.com/weft-data/weft/schema"

// Representation teaches Weft one way of holding a table in memory. It keeps no
// state, has no settings, and never changes the data that it is given.
//
// These five methods are enough for everything that a [Table] does. The optional
// interfaces [Typed], [Columnar], [Filterer], [Reconciler], [Inferrer],
// [Concatenator] and [Rebuilder] each improve on one trip through rows. The last
// five may return [errors.ErrUnsupported] to have the trip made after all.
type Representation interface {
	// Key is the name that [Table.To] takes.
	Key() string
	// Matches reports whether data is a table of this kind. The other methods
	// get only data that matches.
	Matches(data any) bool
	// ToRows may return values of any Go type that a column can hold.
	ToRows(data any) (Rows, error)
	// FromRows gets each value in the Go form of its type. It fails rather than
	// change a value that it cannot hold.
	FromRows(rows Rows) (any, error)
	// Columns returns the names in order, or none when they cannot be discovered.
	Columns(data any) []string
}

// Typed is a representation whose data can know its types.
type Typed interface {
	// Schema looks at no value.
	Schema(data any) (s schema.Schema, known bool)
}

// Columnar is a representation that holds columns. Two of them are converted
// through a [Frame], not through rows.
type Columnar interface {
	ToFrame(data any) (*Frame, error)
	FromFrame(frame *Frame) (any, error)
}

// Filterer is a representation with its own [Table.FilterEq] and [Table.FilterRange].
type Filterer interface {
	// Filter gets a condition on one of Columns, if there are any.
	Filter(data any, keep Condition) (any, error)
}

// Reconciler is a representation with its own [Table.Reconcile].
type Reconciler interface {
	Reconcile(data any, to schema.Schema, rules Rules) (any, error)
}

// Inferrer is a representation with its own [Table.Infer].
type Inferrer interface {
	Infer(data any) (schema.Schema, error)
}

// Concatenator is a representation with its own [Table.Concat].
type Concatenator interface {
	// Concat gets two or more tables, all of this representation.
	Concat(data []any) (any, error)
}

// Rebuilder is a representation that matches several Go types, and can make a
// table of the same type as another.
type Rebuilder interface {
	FromRowsLike(data any, rows Rows) (any, error)
}
