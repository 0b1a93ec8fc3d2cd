package batch

import (
	"context"

	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Sink is a place that takes a table in one transaction.
type Sink interface {
	// Describe says what a write under the scope would meet. It changes nothing.
	Describe(context.Context, Scope) (Target, error)
	Begin(context.Context, schema.Schema, Scope) (Tx, error)
}

// Tx is one write, used from one goroutine at a time. Nothing is visible before
// Commit. Abort undoes the write even when its context has ended, also after a
// failed Commit, and does nothing after a successful one.
type Tx interface {
	// Write borrows rows that all belong to the key's partition. The key is zero
	// when the rows are not routed: see [Target].
	Write(context.Context, partition.Key, Batch) error
	Commit(context.Context) error
	Abort(context.Context) error
}

// Target is what a sink holds and what it needs from the run.
type Target struct {
	Name   string        // for messages; never holds a password
	Schema schema.Schema // the existing columns, if any
	// Founds says that this write sets the columns that later ones must fit.
	Founds bool
	// Effect says what a commit would do, as in "replace out.csv (12 kB)".
	Effect string
	// Prepare runs after the job's own processors. It fits rows to the existing
	// columns and rejects values that the sink cannot hold.
	Prepare []Processor
	// Settled asks for a schema that is no guess, because Begin or Write does
	// something that Abort cannot undo.
	Settled bool
	// Partitioned says that the sink stores rows by the scope's scheme. Other
	// sinks get the window's rows in input order under the zero key.
	Partitioned bool
	// Routes says that a partitioned sink finds each row's partition itself, and
	// so also gets whole batches under the zero key.
	Routes bool
}

// Mode says what happens to the rows that a destination already has.
type Mode string

// The modes. The empty Mode leaves the choice to the sink's safe default.
const (
	Append  Mode = "append"
	Replace Mode = "replace"
	Upsert  Mode = "upsert"
)

// Scope says which part of a destination a write may change, and how.
type Scope struct {
	Mode       Mode
	Keys       []string // the columns that identify a row
	Scheme     partition.Scheme
	Window     partition.Window
	AllowEmpty bool // existing rows may be replaced by none
	Extra      Extra
	Widen      bool // stored types may change where no value is lost
}

// Extra says what happens to a column that a schema or an existing table lacks.
type Extra string

// The choices. The empty Extra leaves it to the conform mode or the sink.
const (
	DropExtra Extra = "drop"
	KeepExtra Extra = "keep"
)

// Destination is a sink that can be read back and can list its partitions.
type Destination interface {
	Source
	Sink
	// Scheme returns the partitioning that the destination has on record, if any.
	Scheme(context.Context) (partition.Scheme, error)
	// Partitions lists the partitions under a scheme, in key order.
	Partitions(context.Context, partition.Scheme) ([]Partition, error)
}

// Partition is a stored partition and its size.
type Partition struct {
	Key  partition.Key
	Rows int64
}
