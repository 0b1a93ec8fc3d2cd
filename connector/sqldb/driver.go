// Package sqldb reads and writes the tables of SQL databases. It holds all that
// they share; packages sqlite, postgres and mysql each supply a [Driver].
// [FromRows] reads the result of any database/sql driver.
package sqldb

import (
	"context"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// Driver is the way into one database.
type Driver struct {
	Name    string // for messages; never holds a password
	Syntax  Syntax
	Connect func(context.Context, Access) (Session, error)
	// Temporary reports whether trying again may help after one of the driver's own errors.
	Temporary func(error) bool
}

// Access is what a session is for.
type Access int

const (
	// Read sees one snapshot, and the database refuses every change.
	Read Access = iota
	// Preview is Read, except that a database which Write would create appears empty.
	Preview
	// Write starts outside any transaction.
	Write
)

// Session is one connection, used by one goroutine at a time. Arguments are nil,
// bool, int64, float64, string, []byte, or a time.Time that stands both for an
// instant and for what its zone's clocks show.
type Session interface {
	Dialect() *Dialect
	// Exec returns the number of rows that the statement changed.
	Exec(ctx context.Context, statement string, args ...any) (int64, error)
	// Query runs a single statement that returns rows.
	Query(ctx context.Context, query string, args ...any) (Cursor, error)
	// Inspect returns nil for a table that does not exist.
	Inspect(context.Context, Name) (*Layout, error)
	// Begin starts a transaction.
	Begin(context.Context) error
	// Commit ends it.
	Commit(context.Context) error
	// Lock waits until no other session has locked the table, which need not
	// exist. It follows Begin and holds to the end, and later statements see
	// all that was committed before. It may commit work on temporary tables.
	Lock(context.Context, Name) error
	// Retype gives a column another type and comment. All its values are known to fit.
	Retype(ctx context.Context, table Name, from, to Column) error
	// Load starts the bulk path into a table, whose name is quoted. The encoder
	// fails unless every row arrives unchanged. The session is busy until it ends.
	Load(ctx context.Context, table string, columns []Column) (batch.Encoder, error)
	// Close rolls back what was not committed and gives the connection up.
	Close() error
}

// Cursor is a query's result.
type Cursor interface {
	Columns() []Column
	// Next adds one row's cells, or returns false at the end.
	Next(*Cells) (bool, error)
	// Close before the end may leave the session fit only to be closed.
	Close() error
}

// Dialect is how one kind of server spells what the shared code needs.
type Dialect struct {
	// Declare returns the column to create for a scalar or JSON type, as Inspect
	// would report it. keys counts the columns of the key that it is in, if any.
	Declare func(t schema.Type, keys int) Column
	// CheckName refuses a name that the database would cut or not take.
	CheckName func(string) error
	// Fold gives names that the database takes for one column the same spelling.
	Fold       func(string) string
	MaxColumns int
	// CommentsInline says that a column's definition holds its comment. Otherwise
	// COMMENT ON gives it.
	CommentsInline bool
	// TableOptions ends a CREATE TABLE.
	TableOptions string
	// Serial declares a column that numbers rows as they arrive.
	Serial string
	// Insert and Update start statements that fail rather than skip a row.
	Insert, Update string
	// InsertOptions stands between an INSERT's columns and its SELECT.
	InsertOptions string
	// ListTables is a query for the names of the tables and views in reach.
	ListTables string
	// IndexStage, if set, returns what follows a temporary table's columns to index them for a join.
	IndexStage func(keys []Column) string
	// Analyze, if set, precedes a table's name to gather statistics for a join.
	Analyze string
	// DropTemporary precedes a name to drop a temporary table, and no other.
	DropTemporary string
	// TemporarySchema holds the temporary tables, if Retype needs to be told.
	TemporarySchema string
	// CommitsDDL says that CREATE and ALTER end the transaction and cannot be undone.
	CommitsDDL bool
	// JoinsInPlace says that UPDATE and DELETE take a JOIN, and not a FROM.
	JoinsInPlace bool
	// ReadsBlockWrites says that an open result keeps all writers out.
	ReadsBlockWrites bool
}

// Name is a table's name, unquoted. An empty Schema is the connection's default.
type Name struct{ Schema, Table string }

func (n Name) String() string { return strings.TrimPrefix(n.Schema+"."+n.Table, ".") }

// Layout describes an existing table or view.
type Layout struct {
	Columns []Column
	// Unwritable says why Weft cannot write it in one transaction, if it cannot.
	Unwritable string
	// Cascades names the tables in which deleting its rows would change others.
	// The empty name is the table itself.
	Cascades []string
}

// Column is a column of a table or a result. The zero Type stands for a column
// that takes anything, and a decimal without precision for any number.
type Column struct {
	schema.Field
	// Loose says that values may contradict the type, so reading surveys them first.
	Loose bool

	// The rest is known only for a table.

	SQL      string // the type as DDL spells it, with its collation
	Wire     any    // for the driver's own use
	Comment  string
	Required bool // an insert must give a value
	Computed bool // an insert must not
	// AnyZone says that a datetime column takes instants just as well.
	AnyZone bool
	Limits  []Limit
	// Compare wraps the column or an argument, in place of %s, so that = agrees
	// with Weft, and so does < on numbers and times. It is empty if nothing does.
	Compare string
	// Spelled says that one value can be stored in several ways. Compare gives
	// Weft's own, or null for what is not a value of the type.
	Spelled bool
}

func names(columns []Column) []string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = column.Name
	}
	return list
}

// isOpen reports whether values, and not the column, decide the type.
func isOpen(t schema.Type) bool {
	if t.Kind == schema.List {
		return isOpen(t.Elem())
	}
	return t.Kind == schema.Null || t.Kind == schema.Decimal && t.Precision == 0
}
