package sqldb

import (
	"context"
	"errors"
	"strconv"
)

// Fetch runs a query with a small result, such as one on the catalog. It returns
// the values as text: "" for null, and 1 or 0 for a bool.
func Fetch(ctx context.Context, s Session, query string, args ...any) ([][]string, error) {
	cursor, err := s.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	return drain(cursor)
}

func drain(cursor Cursor) (rows [][]string, err error) {
	defer func() { err = errors.Join(err, cursor.Close()) }()
	for {
		var cells Cells
		if more, err := cursor.Next(&cells); err != nil || !more {
			return rows, err
		}
		var c cell
		row := make([]string, len(cursor.Columns()))
		for i, column := range cursor.Columns() {
			if cells.data = c.cut(cells.data); c.kind == blobCell {
				row[i] = string(c.bytes)
			} else if c.kind != nullCell {
				row[i] = string(c.appendText(nil, column.Type))
			}
		}
		rows = append(rows, row)
	}
}

// FetchColumn is [Fetch] for a result of one column.
func FetchColumn(ctx context.Context, s Session, query string, args ...any) ([]string, error) {
	rows, err := Fetch(ctx, s, query, args...)
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, err
}

func countRows(ctx context.Context, s Session, table string) (int64, error) {
	counts, err := FetchColumn(ctx, s, "SELECT count(*) FROM "+table)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(counts[0], 10, 64)
}
