package mysql

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weft-data/weft/connector/sqldb"
)

// about runs a query on information_schema whose first two arguments name a table.
func (s *session) about(ctx context.Context, query string, name sqldb.Name) ([][]string, error) {
	return sqldb.Fetch(ctx, s, query, name.Schema, name.Table)
}

func (s *session) Inspect(ctx context.Context, name sqldb.Name) (*sqldb.Layout, error) {
	if name.Schema == "" {
		current, err := sqldb.FetchColumn(ctx, s, "SELECT database()")
		if err != nil {
			return nil, err
		}
		if name.Schema = current[0]; name.Schema == "" {
			return nil, errors.New("name a database, in the URL or as --table DATABASE.TABLE")
		}
	}
	tables, err := s.about(ctx, `SELECT t.engine, e.transactions FROM information_schema.tables t
		LEFT JOIN information_schema.engines e ON e.engine = t.engine WHERE table_schema = ? AND table_name = ?`, name)
	if err != nil || len(tables) == 0 {
		return nil, err
	}
	layout := &sqldb.Layout{}
	if engine := tables[0][0]; engine == "" {
		layout.Unwritable = "is a view"
	} else if tables[0][1] != "YES" {
		layout.Unwritable = "uses the engine " + engine + ", which cannot roll a failed write back"
	}
	if layout.Columns, err = s.columns(ctx, name); err != nil {
		return nil, err
	}
	referring, err := s.about(ctx, `
		SELECT DISTINCT if(constraint_schema = unique_constraint_schema AND table_name = referenced_table_name, '', table_name)
		FROM information_schema.referential_constraints
		WHERE unique_constraint_schema = ? AND referenced_table_name = ? AND delete_rule IN ('CASCADE', 'SET NULL', 'SET DEFAULT')`, name)
	layout.Cascades = slices.Concat(referring...)
	return layout, err
}

var computedColumn = regexp.MustCompile(`(?:VIRTUAL|STORED|PERSISTENT) GENERATED`)

func (s *session) columns(ctx context.Context, name sqldb.Name) ([]sqldb.Column, error) {
	rows, err := s.about(ctx, `SELECT column_name, column_type, collation_name, is_nullable, column_default IS NULL, extra, column_comment
		FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`, name)
	var checks [][]string
	if err == nil && s.maria { // its JSON is text with a check
		checks, err = s.about(ctx, "SELECT check_clause FROM information_schema.check_constraints WHERE constraint_schema = ? AND table_name = ?", name)
	}
	if err != nil {
		return nil, err
	}
	columns := make([]sqldb.Column, len(rows))
	for i, row := range rows {
		declared, extra := row[1], row[5]
		if slices.Contains(slices.Concat(checks...), "json_valid("+syntax.Quote(row[0])+")") {
			declared = "json"
		}
		column := tableColumn(declared, row[2], s.maria)
		column.Name, column.NotNull, column.Comment, column.Computed = row[0], row[3] == "NO", row[6], computedColumn.MatchString(extra)
		column.Required = column.NotNull && row[4] == "1" && !column.Computed && !strings.Contains(extra, "auto_increment")
		columns[i] = column
	}
	return columns, nil
}

// oldType matches the start of a column's definition, up to its NOT NULL, default and comment.
var (
	oldType = regexp.MustCompile(`^\w+(?:\([\d,]+\))?(?: unsigned| zerofill| CHARACTER SET \w+| COLLATE \w+)*`)
	oldNote = regexp.MustCompile(` COMMENT '[^']*'`)
)

// Retype repeats the rest of the column's definition, which MODIFY would drop.
func (s *session) Retype(ctx context.Context, name sqldb.Name, from, to sqldb.Column) error {
	table, column := syntax.Name(name), syntax.Quote(from.Name)
	created, err := sqldb.Fetch(ctx, s, "SHOW CREATE TABLE "+table)
	if err != nil {
		return err
	}
	_, rest, found := strings.Cut(created[0][1], "\n  "+column+" ")
	if !found {
		return fmt.Errorf("column %q is not in the table's definition", from.Name)
	}
	rest, _, _ = strings.Cut(rest, "\n")
	rest = oldType.ReplaceAllString(strings.TrimSuffix(rest, ","), "")
	if sqldb.IsTypeNote(from.Comment) || to.Comment != "" {
		rest = oldNote.ReplaceAllString(rest, "") + " COMMENT '" + to.Comment + "'"
	}
	return s.run(ctx, "ALTER TABLE "+table+" MODIFY "+column+" "+to.SQL+rest)
}
