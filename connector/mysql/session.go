package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weft-data/weft/connector/sqldb"
)

type session struct {
	conn *sql.Conn
	own  *sql.DB // nil when the connection is borrowed

	maria     bool
	bulk      bool // LOAD DATA LOCAL is allowed
	maxPacket int
	undo      []string // statements that return a borrowed connection to its state
}

// setting is a session variable and an expression for its value.
type setting struct{ name, value string }

var (
	commonSettings = []setting{
		{"time_zone", "'+00:00'"}, // TIMESTAMP columns travel in it
		{"character_set_client", "'utf8mb4'"},
		{"character_set_results", "'utf8mb4'"},
		// The other end of a copy may keep the server waiting.
		{"net_read_timeout", "86400"},
		{"net_write_timeout", "86400"},
	}
	writeSettings = []setting{
		{"sql_mode", "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO'"},
		{"sql_notes", "1"}, // rounding is only a note
		{"sql_safe_updates", "0"},
	}
)

func (s *session) start(ctx context.Context, access sqldb.Access) error {
	var version string
	var localFiles bool
	if err := s.conn.QueryRowContext(ctx, "SELECT version(), @@local_infile, @@max_allowed_packet").Scan(&version, &localFiles, &s.maxPacket); err != nil {
		return clarify(err)
	}
	s.maria, s.bulk = strings.Contains(version, "MariaDB"), s.bulk && localFiles
	if err := s.set(ctx, commonSettings...); err != nil {
		return err
	}
	if access == sqldb.Write {
		// Strict, InnoDB refuses a wide table for the longest row that it could get.
		// The setting may need a privilege, and a row that is too long fails either way.
		_ = s.set(ctx, setting{"innodb_strict_mode", "OFF"})
		return s.set(ctx, writeSettings...)
	}
	// A read-only transaction alone lets DDL through, which simply ends it.
	readOnly := setting{"transaction_read_only", "1"}
	if s.maria {
		readOnly.name = "tx_read_only"
	}
	if err := s.set(ctx, readOnly); err != nil {
		return err
	}
	return s.run(ctx, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION READ ONLY")
}

func (s *session) set(ctx context.Context, settings ...setting) error {
	var assign, restore []string
	for _, to := range settings {
		assign = append(assign, fmt.Sprintf("@weft_%s = @@session.%[1]s, @@session.%[1]s = %s", to.name, to.value))
		restore = append(restore, fmt.Sprintf("@@session.%s = @weft_%[1]s", to.name))
	}
	if err := s.run(ctx, "SET "+strings.Join(assign, ", ")); err != nil {
		return err
	}
	s.undo = append(s.undo, "SET "+strings.Join(restore, ", "))
	return nil
}

func (s *session) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) Dialect() *sqldb.Dialect { return newDialect(s.maria) }

func (s *session) Begin(ctx context.Context) error { return s.run(ctx, "START TRANSACTION") }

func (s *session) Commit(ctx context.Context) error { return s.run(ctx, "COMMIT") }

// Lock starts a new transaction, whose snapshot follows the lock. A lock's name
// has 64 characters at most and is shared by the whole server.
func (s *session) Lock(ctx context.Context, name sqldb.Name) error {
	const year = 365 * 24 * 60 * 60
	s.undo = append(s.undo, "DO RELEASE_LOCK(@weft_lock)")
	granted, err := sqldb.FetchColumn(ctx, s, "SELECT GET_LOCK(@weft_lock := SHA2(LOWER(CONCAT_WS('.', 'weft', coalesce(nullif(?, ''), database()), ?)), 256), ?)",
		name.Schema, name.Table, int64(year))
	if err == nil && granted[0] != "1" {
		err = errors.New("the server did not grant the table's lock")
	}
	if err != nil {
		return err
	}
	return s.Begin(ctx)
}

// Close has nothing to report: a connection that is given up rolls back too.
func (s *session) Close() error {
	ctx, cancel := sqldb.Cleanup()
	defer cancel()
	if s.run(ctx, "ROLLBACK") != nil || s.run(ctx, s.undo...) != nil {
		_ = s.conn.Raw(func(any) error { return driver.ErrBadConn }) // keeps it out of the pool
	}
	_ = s.conn.Close()
	if s.own != nil {
		_ = s.own.Close()
	}
	return nil
}

const wallClock = time.DateTime + ".999999999"

// arguments spells times, which the driver would move to a zone of its own.
func arguments(args []any) []any {
	plain := slices.Clone(args)
	for i, arg := range args {
		if t, ok := arg.(time.Time); ok {
			plain[i] = t.Format(wallClock)
		}
	}
	return plain
}

func (s *session) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := s.conn.ExecContext(ctx, statement, arguments(args)...)
	if err != nil {
		return 0, clarify(err)
	}
	return result.RowsAffected()
}

var queryStart = regexp.MustCompile(`(?i)^(?:select|with|values|table|show|explain|describe|desc|\()$`)

// onlyReads leaves out what a read-only session lets through: compound statements
// and procedures, which can switch it off, and SELECT INTO a file.
func onlyReads(query string) bool {
	tokens := syntax.Tokens(query)
	code := sqldb.Code(tokens)
	return len(code) > 0 && queryStart.MatchString(tokens[code[0]]) &&
		!slices.ContainsFunc(tokens, func(token string) bool { return strings.EqualFold(token, "into") })
}

// Query always prepares: that takes a single statement, and sends a FLOAT with all its digits.
func (s *session) Query(ctx context.Context, query string, args ...any) (sqldb.Cursor, error) {
	if !onlyReads(query) {
		return nil, sqldb.ErrNoResult
	}
	statement, err := s.conn.PrepareContext(ctx, query)
	if err != nil {
		return nil, clarify(err)
	}
	c := cursor{statement: statement}
	ctx, c.cancel = context.WithCancel(ctx)
	rows, err := statement.QueryContext(ctx, arguments(args)...)
	if err == nil {
		c.Cursor, err = sqldb.NewCursor(rows, resultColumn, plainValue)
	}
	if err != nil {
		c.cancel()
		return nil, errors.Join(clarify(err), statement.Close())
	}
	return c, nil
}

type cursor struct {
	sqldb.Cursor
	statement *sql.Stmt
	cancel    context.CancelFunc
}

func (c cursor) Next(cells *sqldb.Cells) (bool, error) {
	more, err := c.Cursor.Next(cells)
	return more, clarify(err)
}

// Close drops the connection rather than read the rest of the rows.
func (c cursor) Close() error {
	c.cancel()
	return errors.Join(c.Cursor.Close(), c.statement.Close())
}
