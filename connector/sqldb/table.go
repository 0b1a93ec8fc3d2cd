package sqldb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// Table is a table or view, which need not exist yet.
type Table struct {
	db   *Database
	name Name
}

var _ batch.Destination = (*Table)(nil)

// Table returns a table by its exact name. An empty schema is the connection's
// default. With no name at all, it reads the database's only table.
func (db *Database) Table(schemaName, table string) *Table {
	return &Table{db, Name{schemaName, table}}
}

// String names the table and its database, without the password.
func (t *Table) String() string {
	if t.name.Table == "" {
		return t.db.String()
	}
	return fmt.Sprintf("table %q of %s", t.name, t.db)
}

// Open reads the table in one snapshot, in the order that the database chooses.
// For a table that does not exist the error is an [fs.ErrNotExist].
func (t *Table) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	return t.db.read(ctx, t.String(), func(ctx context.Context, session Session) (*reading, Cursor, error) {
		s, err := t.find(ctx, session)
		if err != nil {
			return nil, nil, err
		}
		var columns []Column
		for i, wanted := range request.Wanted(names(s.Columns)) {
			if wanted {
				columns = append(columns, s.Columns[i])
			}
		}
		if columns == nil {
			columns = s.Columns
		}
		return s.open(ctx, columns, s.pushDown(request.Bounds), request)
	})
}

// find inspects the table that a reading asks for, or lists those that there are.
func (t *Table) find(ctx context.Context, session Session) (*stored, error) {
	if t.name.Table != "" {
		if s, err := t.inspect(ctx, session); err != nil || s.exists() {
			return s, err
		}
	}
	tables, err := FetchColumn(ctx, session, session.Dialect().ListTables)
	switch {
	case err != nil:
		return nil, err
	case len(tables) == 0:
		return nil, absentError("the database has no tables")
	case t.name.Table != "":
		return nil, absentError("there is no such table; the tables are " + value.ListNames(tables))
	case len(tables) > 1:
		return nil, errors.New("choose a table with --table, or give --query; the tables are " + value.ListNames(tables))
	}
	return t.db.Table(t.name.Schema, tables[0]).find(ctx, session)
}

type absentError string

func (e absentError) Error() string      { return string(e) }
func (absentError) Is(target error) bool { return target == fs.ErrNotExist }

// Scheme returns the zero scheme: a table keeps no record of how it was partitioned.
func (t *Table) Scheme(context.Context) (partition.Scheme, error) { return partition.Scheme{}, nil }

// Partitions lists the partitions that have rows.
func (t *Table) Partitions(ctx context.Context, scheme partition.Scheme) ([]batch.Partition, error) {
	if scheme.IsZero() {
		return nil, fmt.Errorf("%s keeps no record of its partitioning: give it with --partition", t)
	}
	list, err := route.Count(ctx, t, scheme)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list, err
}

// preview inspects the table in a read-only session of its own.
func (t *Table) preview(ctx context.Context, look func(*stored) error) error {
	if t.name.Table == "" {
		return fmt.Errorf("%s: name the table with --table", t)
	}
	session, err := t.db.driver.Connect(ctx, Preview)
	if err != nil {
		return t.explain(ctx, err)
	}
	defer session.Close()
	s, err := t.inspect(ctx, session)
	if err == nil {
		err = look(s)
	}
	return t.explain(ctx, err)
}

func (t *Table) explain(ctx context.Context, err error) error {
	return t.db.explain(ctx, t.String(), err)
}

// stored is a table as one session found it.
type stored struct {
	*Table
	Syntax
	Layout  // without columns if the table is absent
	session Session
	dialect *Dialect
	quoted  string
	found   bool
}

func (s *stored) exists() bool { return s.found }

func (t *Table) inspect(ctx context.Context, session Session) (*stored, error) {
	syntax := t.db.driver.Syntax
	s := &stored{Table: t, Syntax: syntax, session: session, dialect: session.Dialect(), quoted: syntax.Name(t.name)}
	if err := s.checkNames("table", t.name.Table); err != nil {
		return nil, err
	}
	if t.name.Schema != "" {
		if err := s.checkNames("schema", t.name.Schema); err != nil {
			return nil, err
		}
	}
	layout, err := session.Inspect(ctx, t.name)
	if err != nil || layout == nil {
		return s, err
	}
	s.Layout, s.found = *layout, true
	for i := range s.Columns {
		s.dialect.restoreType(&s.Columns[i])
	}
	return s, nil
}

func (s *stored) checkNames(kind string, names ...string) error {
	for _, name := range names {
		err := s.dialect.CheckName(name)
		if name == "" || strings.Contains(name, "\x00") {
			err = errors.New("is empty or holds a NUL")
		}
		if err != nil {
			return fmt.Errorf("the %s name %q %w", kind, name, err)
		}
	}
	return nil
}

func (s *stored) column(name string) (Column, error) {
	at := schema.Match([]string{name}, names(s.Columns))[0]
	if at < 0 {
		return Column{}, fmt.Errorf("there is no column %q; the columns are %s", name, value.ListNames(names(s.Columns)))
	}
	return s.Columns[at], nil
}

func (s *stored) query(ctx context.Context, columns []Column, where condition) (Cursor, error) {
	text, args := where.clause(s.Syntax)
	return s.session.Query(ctx, "SELECT "+s.List(columns)+" FROM "+s.quoted+text, args...)
}

// open starts to read some columns. Where a snapshot can be held, the loose ones
// are surveyed by a query of their own, so that the rest need no spool.
func (s *stored) open(ctx context.Context, columns []Column, where condition, request batch.Request) (*reading, Cursor, error) {
	r := newReading(ctx, s.String(), columns, request)
	var loose []Column
	var at []int
	for i, column := range columns {
		if needsSurvey(column) {
			loose, at = append(loose, column), append(at, i)
		}
	}
	if loose != nil && !s.dialect.ReadsBlockWrites {
		cursor, err := s.query(ctx, loose, where)
		if err != nil {
			return nil, nil, err
		}
		if err := errors.Join(r.survey(ctx, cursor, at, func(c chunk) error { c.free(); return nil }), cursor.Close()); err != nil {
			return nil, nil, err
		}
	}
	cursor, err := s.query(ctx, columns, where)
	return r, cursor, err
}

// scan passes one column to the function that bind returns, a batch at a time.
func (s *stored) scan(ctx context.Context, column Column, where condition, bind func(schema.Schema) (func(batch.Batch) error, error)) error {
	ctx = batch.WithNotices(ctx, func(batch.Notice) {}) // this is not the run's input
	r, cursor, err := s.open(ctx, []Column{column}, where, batch.Request{})
	if err != nil {
		return err
	}
	stream, err := r.read(ctx, cursor, false, cursor.Close)
	if err != nil {
		return err
	}
	defer stream.Close()
	visit, err := bind(stream.Schema())
	if err != nil {
		return err
	}
	for rows, err := range stream.Batches() {
		if err == nil {
			err = visit(rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
