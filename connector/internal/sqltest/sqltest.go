// Package sqltest holds the tests that every SQL database passes, and the
// helpers for each database's own tests.
package sqltest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// DB is an empty database that belongs to one test.
type DB struct {
	*testing.T
	*sqldb.Database
	// Pool reaches it without Weft, and takes double quotes around names.
	Pool   *sql.DB
	Borrow func(*sql.DB) *sqldb.Database
	// Address is the server's host:port, and Via opens the database at another.
	// Both are zero for a file.
	Address string
	Via     func(address string) *sqldb.Database
}

// Name returns a name that no other test uses.
func Name() string { return "weft_test_" + strings.ToLower(rand.Text()[:12]) }

// Must returns a value, or ends the test binary: it is for set-up that cannot fail.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Exec runs statements without Weft.
func (db DB) Exec(statements ...string) {
	db.Helper()
	for _, statement := range statements {
		if _, err := db.Pool.Exec(statement); err != nil {
			db.Fatalf("%s: %v", statement, err)
		}
	}
}

// Value returns the one value of a query that runs without Weft.
func (db DB) Value(query string) (text string) {
	db.Helper()
	if err := db.Pool.QueryRow(query).Scan(&text); err != nil {
		db.Fatalf("%s: %v", query, err)
	}
	return text
}

// Select returns the source for a query, whose parameters are names and values in turn.
func (db DB) Select(query string, parameters ...any) batch.Source {
	named := map[string]any{}
	for pair := range slices.Chunk(parameters, 2) {
		named[pair[0].(string)] = pair[1]
	}
	return Must(db.Query(query, named))
}

// Text is a source of JSON Lines if it starts with a brace, and else of CSV.
type Text string

// Open implements [batch.Source].
func (t Text) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	if !strings.HasPrefix(string(t), "{") {
		return batchtest.CSV(t).Open(ctx, request)
	}
	reader := Must(Must(builtin.Registry().ForReading("jsonl", "")).NewReader(format.ReadOptions{}))
	return reader.Read(ctx, batchtest.Input("input.jsonl", []byte(t)), request)
}

// Declare returns the processor that gives one column a type.
func Declare(column, typ string, truncate bool) batch.Processor {
	field := schema.Field{Name: column, Type: Must(schema.ParseType(typ)), Truncate: truncate}
	return process.Conform{Schema: schema.New(field), Partial: true, Reconcile: true}
}

// Outcome is the result of a run.
type Outcome struct {
	run.Report
	Err error
	t   *testing.T
}

// Run runs a job, whose sink is the table t unless it has one.
func (db DB) Run(job run.Job) Outcome {
	if job.Sink == nil {
		job.Sink = db.Table("", "t")
	}
	report, err := run.Run(db.Context(), job)
	return Outcome{report, err, db.T}
}

// Write copies text into the table t.
func (db DB) Write(text Text, scope batch.Scope, processors ...batch.Processor) Outcome {
	return db.Run(run.Job{Source: text, Scope: scope, Processors: processors})
}

// Read reads a source to its end.
func (db DB) Read(source batch.Source) Outcome {
	return db.Run(run.Job{Source: source, Sink: run.Discard{}})
}

// Succeeds requires a commit with one notice for each of the given texts, and no other.
func (o Outcome) Succeeds(notices ...string) Outcome {
	o.t.Helper()
	if o.Err != nil {
		o.t.Fatal(o.Err)
	}
	if !slices.EqualFunc(o.Notices, notices, func(n batch.Notice, part string) bool { return strings.Contains(n.Message, part) }) {
		o.t.Fatalf("the notices are %q, want %q", o.Notices, notices)
	}
	return o
}

// Fails requires a lasting failure whose message has all the given texts, in any letter case.
func (o Outcome) Fails(parts ...string) {
	o.t.Helper()
	if o.Err == nil || IsTemporary(o.Err) {
		o.t.Fatalf("the run gave %v, want a lasting failure that says %q", o.Err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(strings.ToLower(o.Err.Error()), strings.ToLower(part)) {
			o.t.Fatalf("the error %q does not say %q", o.Err, part)
		}
	}
}

// IsTemporary asks an error what a backfill asks.
func IsTemporary(err error) bool {
	var fault interface{ Temporary() bool }
	return errors.As(err, &fault) && fault.Temporary()
}

// Gives requires a source's rows, as JSON in any order, and returns its schema as text.
func (db DB) Gives(source batch.Source, want ...string) string {
	db.Helper()
	return db.gives(source, batch.Request{}, want...)
}

func (db DB) gives(source batch.Source, request batch.Request, want ...string) string {
	db.Helper()
	columns, got := batchtest.Read(db, source, request)
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		db.Fatalf("the rows are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return columns.String()
}

// Holds is Gives for the table t.
func (db DB) Holds(want ...string) string {
	db.Helper()
	return db.Gives(db.Table("", "t"), want...)
}

// Equal requires two texts to be the same.
func (db DB) Equal(got, want string) {
	db.Helper()
	if got != want {
		db.Fatalf("got  %s\nwant %s", got, want)
	}
}

// Refuses requires that a value is a bad row in a column of an SQL type, for the
// given cause, and that the row beside it is stored.
func (db DB) Refuses(sqlType, good, bad, cause string) {
	db.Helper()
	db.Exec("DROP TABLE IF EXISTS t", "CREATE TABLE t (v "+sqlType+")")
	o := db.Run(run.Job{Source: Text(`{"v":` + good + "}\n" + `{"v":` + bad + "}\n"), Rejects: &run.Rejects{}})
	if o.Err != nil || o.RowsWritten != 1 || len(o.Failures) != 1 || !strings.Contains(o.Failures[0].First, "line 2") || !strings.Contains(o.Failures[0].First, cause) {
		db.Fatalf("%s into %s gave %v and %+v, want a bad row that says %q", bad, sqlType, o.Err, o.Failures, cause)
	}
	db.Holds(`{"v":` + good + "}")
}

// The scopes that tests share.
var (
	Append  = batch.Scope{Mode: batch.Append}
	Replace = batch.Scope{Mode: batch.Replace}
	Widen   = batch.Scope{Mode: batch.Append, Widen: true}
)

// Upsert returns the scope of an upsert.
func Upsert(keys ...string) batch.Scope { return batch.Scope{Mode: batch.Upsert, Keys: keys} }

// Partitioned returns a scope from the values of --partition, --tz, --window and --mode.
func Partitioned(scheme, zone, window string, mode batch.Mode) batch.Scope {
	scope := batch.Scope{Scheme: Must(partition.ParseScheme(scheme, zone)), Mode: mode}
	if window != "" {
		scope.Window = Must(scope.Scheme.ParseWindow(window, time.Time{}))
	}
	return scope
}

// shareWaits runs a test beside the others on a server. A file has one writer.
func (db DB) shareWaits(t *testing.T) {
	if db.Address != "" {
		t.Parallel()
	}
}

// Sink checks a database's bulk path with every type.
func Sink(t *testing.T, open func(*testing.T) DB) {
	db := open(t)
	batchtest.TestSink(t, func(t *testing.T) (batch.Sink, func() batch.Source) {
		db.shareWaits(t)
		table := db.Table("", Name())
		return table, func() batch.Source { return table }
	})
}

// Suite runs the tests that every database passes, each in a new database.
func Suite(t *testing.T, open func(*testing.T) DB) {
	t.Run("sink", func(t *testing.T) { Sink(t, open) })
	t.Run("destination", func(t *testing.T) {
		db := open(t)
		if db.Address != "" { // a server's new connections would take most of the time
			db.Pool.SetMaxIdleConns(8)
			db.Database = db.Borrow(db.Pool)
		}
		batchtest.TestDestination(t, func(t *testing.T) batch.Destination {
			db.shareWaits(t)
			return db.Table("", Name())
		})
	})
	for _, cases := range []map[string]func(DB){writeCases, readCases, partitionCases, faultCases} {
		for _, name := range slices.Sorted(maps.Keys(cases)) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				cases[name](open(t))
			})
		}
	}
}
