package mysql

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/go-sql-driver/mysql"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Load uses LOAD DATA LOCAL where the server allows it, and otherwise INSERT.
func (s *session) Load(ctx context.Context, table string, columns []sqldb.Column) (batch.Encoder, error) {
	if !s.bulk {
		return newInserter(ctx, s, table, columns), nil
	}
	return sqldb.StartLoad(ctx, sqldb.Tabbed(columns, respell), func(rows io.Reader) error {
		counter, name := &lineCounter{Reader: rows}, "weft-"+rand.Text()
		mysql.RegisterReaderHandler(name, func() io.Reader { return counter })
		defer mysql.DeregisterReaderHandler(name)
		loaded, err := s.Exec(ctx, "LOAD DATA LOCAL INFILE 'Reader::"+name+"' INTO TABLE "+table+" CHARACTER SET utf8mb4 "+targets(columns))
		if err != nil {
			return err
		}
		return s.verify(ctx, loaded, counter.lines)
	})
}

// targets passes through a variable what text cannot carry. Integers must then go
// the same way, or MariaDB takes a 0 for a request to AUTO_INCREMENT.
func targets(columns []sqldb.Column) string {
	assigns := slices.ContainsFunc(columns, func(c sqldb.Column) bool { return conversion(c) != "?" })
	var names, assignments []string
	for i, column := range columns {
		name := syntax.Quote(column.Name)
		if conversion := conversion(column); conversion != "?" || assigns && column.Type.Kind.IsInteger() {
			variable := fmt.Sprint("@weft_", i)
			name, assignments = variable, append(assignments, name+" = "+strings.Replace(conversion, "?", variable, 1))
		}
		names = append(names, name)
	}
	return strings.TrimSuffix("("+strings.Join(names, ", ")+") SET "+strings.Join(assignments, ", "), " SET ")
}

// conversion turns the text of a value, in place of ?, into the value.
func conversion(column sqldb.Column) string {
	switch {
	case column.Wire == wire("bit"):
		return "CAST(? AS UNSIGNED)"
	case column.Type.Kind == schema.Bytes:
		return "UNHEX(?)"
	}
	return "?"
}

// verify fails a statement that changed or skipped anything. LOAD DATA LOCAL
// does both with only a warning, even in strict mode.
func (s *session) verify(ctx context.Context, stored, sent int64) error {
	rows, err := s.conn.QueryContext(ctx, "SHOW WARNINGS LIMIT 1")
	if err != nil {
		return clarify(err)
	}
	defer rows.Close()
	var level, code, message string
	if rows.Next() {
		if err := rows.Scan(&level, &code, &message); err != nil {
			return err
		}
		return fmt.Errorf("the database would not store every value as it is: %s (%s)", message, code)
	}
	if err := rows.Err(); err != nil || stored == sent {
		return clarify(err)
	}
	return fmt.Errorf("the database stored only %d of %d rows", stored, sent)
}

type lineCounter struct {
	io.Reader
	lines int64
}

func (c *lineCounter) Read(data []byte) (int, error) {
	n, err := c.Reader.Read(data)
	c.lines += int64(bytes.Count(data[:n], []byte("\n")))
	return n, err
}

// respell returns the text that the server reads a type from, or nil if that is the plain text.
func respell(t schema.Type, a arrow.Array) vector.Formatter {
	switch t.Kind {
	case schema.Bool, schema.Duration:
		integers := sqldb.Integers(t, a)
		return func(dst []byte, row int) []byte { return value.AppendInt(dst, integers(row)) }
	case schema.Float32: // its shortest spelling would be rounded twice, and the greatest would overflow
		floats := sqldb.Floats(t, a)
		return func(dst []byte, row int) []byte { return value.AppendFloat(dst, floats(row), 64) }
	case schema.Timestamp:
		return vector.Text(schema.Type{Kind: schema.DateTime, Unit: t.Unit}, a)
	case schema.Bytes:
		texts := vector.TextsOf(a)
		return func(dst []byte, row int) []byte { return hex.AppendEncode(dst, texts.At(row)) }
	}
	return nil
}
