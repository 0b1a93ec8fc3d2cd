package postgres

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/zeebo/xxh3"

	"github.com/weft-data/weft/connector/sqldb"
)

// session sends everything but its own fixed scripts on the extended protocol,
// which takes one statement at a time: a query cannot end the read-only
// transaction and go on.
type session struct {
	conn    *pgconn.PgConn
	release func(reusable bool)
}

func (s *session) Dialect() *sqldb.Dialect { return dialect }

// begin also fixes the spellings of the values that travel as text. The time
// zone stays, since a query may depend on it.
func (s *session) begin(ctx context.Context, isolation string) error {
	return s.conn.Exec(ctx, "BEGIN ISOLATION LEVEL "+isolation+`;
		SET LOCAL client_encoding = UTF8; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = iso_8601;
		SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex`).Close()
}

func (s *session) Begin(ctx context.Context) error { return s.begin(ctx, "READ COMMITTED") }

func (s *session) Commit(ctx context.Context) error {
	_, err := s.Exec(ctx, "COMMIT")
	return err
}

// Lock leaves the schema out of the key, since a table has several spellings.
func (s *session) Lock(ctx context.Context, name sqldb.Name) error {
	_, err := s.Exec(ctx, "SELECT pg_advisory_xact_lock($1)", int64(xxh3.HashString("weft "+name.Table)))
	return err
}

func (s *session) Close() error {
	ctx, cancel := sqldb.Cleanup()
	defer cancel()
	const idle = 'I'
	s.release(!s.conn.IsClosed() && (s.conn.TxStatus() == idle || s.conn.Exec(ctx, "ROLLBACK").Close() == nil))
	return nil // a connection that is given up rolls back too
}

func (s *session) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	values, types := encodeArguments(args)
	tag, err := s.conn.ExecParams(ctx, statement, values, types, nil, nil).Close()
	return tag.RowsAffected(), detailed(err)
}

// encodeArguments types each argument as the same literal would be. Text has no
// type until the statement gives it one, and a time loses its offset wherever
// that is a date or a timestamp without zone.
func encodeArguments(args []any) (values [][]byte, types []uint32) {
	values, types = make([][]byte, len(args)), make([]uint32, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case nil:
		case bool:
			values[i], types[i] = strconv.AppendBool(nil, arg), pgtype.BoolOID
		case int64:
			if values[i], types[i] = strconv.AppendInt(nil, arg, 10), pgtype.Int8OID; math.MinInt32 <= arg && arg <= math.MaxInt32 {
				types[i] = pgtype.Int4OID
			}
		case float64:
			values[i], types[i] = strconv.AppendFloat(nil, arg, 'g', -1, 64), pgtype.NumericOID
		case []byte:
			values[i], types[i] = hex.AppendEncode([]byte(`\x`), arg), pgtype.ByteaOID
		case time.Time:
			values[i] = arg.AppendFormat(nil, time.DateTime+".999999999-07:00:00")
		default:
			values[i] = fmt.Append([]byte{}, arg)
		}
	}
	return values, types
}

func (s *session) Query(ctx context.Context, query string, args ...any) (sqldb.Cursor, error) {
	values, types := encodeArguments(args)
	statement, err := s.conn.Prepare(ctx, "", query, types)
	if err != nil {
		return nil, err
	}
	if len(statement.Fields) == 0 {
		return nil, sqldb.ErrNoResult
	}
	c := &cursor{}
	var formats []int16
	for _, field := range statement.Fields {
		column, err := s.describe(ctx, field.DataTypeOID, field.TypeModifier)
		if err != nil {
			return nil, err
		}
		column.Name = field.Name
		format, decode := decoderOf(column.Wire.(wire))
		c.columns, c.decoders, formats = append(c.columns, column), append(c.decoders, decode), append(formats, format)
	}
	ctx, c.cancel = context.WithCancel(ctx)
	c.result = s.conn.ExecParams(ctx, query, values, types, nil, formats)
	if !slices.EqualFunc(c.result.FieldDescriptions(), statement.Fields, sameType) {
		return nil, cmp.Or(c.Close(), errors.New("the query's columns changed while it started"))
	}
	return c, nil
}

func sameType(a, b pgconn.FieldDescription) bool { return a.DataTypeOID == b.DataTypeOID }

type cursor struct {
	columns  []sqldb.Column
	decoders []decoder
	result   *pgconn.ResultReader
	cancel   context.CancelFunc
}

func (c *cursor) Columns() []sqldb.Column { return c.columns }

func (c *cursor) Next(cells *sqldb.Cells) (bool, error) {
	if !c.result.NextRow() {
		_, err := c.result.Close()
		return false, err
	}
	for i, data := range c.result.Values() {
		if data == nil {
			cells.Null()
		} else {
			c.decoders[i](cells, data)
		}
	}
	return true, nil
}

// Close drops the connection rather than read the rest of the rows.
func (c *cursor) Close() error {
	c.cancel()
	_, err := c.result.Close()
	return err
}
