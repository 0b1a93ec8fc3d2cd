package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/schema"
)

func schemaOf(name sqldb.Name) string { return cmp.Or(name.Schema, "main") }

// checkSchema takes the databases that a borrowed connection has attached, too.
func (s *session) checkSchema(ctx context.Context, name sqldb.Name) error {
	if name.Schema == "" {
		return nil
	}
	found, err := sqldb.Fetch(ctx, s, "SELECT 1 FROM pragma_database_list WHERE name = ?1 COLLATE NOCASE", name.Schema)
	if err == nil && found == nil {
		err = fmt.Errorf("SQLite has no schema %q: leave it out, or keep the dot in the table's name with --table '%s'", name.Schema, syntax.Quote(name.String()))
	}
	return err
}

// fixedType marks the columns that cannot be retyped: those of a strict table,
// and an INTEGER PRIMARY KEY, whose values are not stored in the column.
type fixedType bool

func (s *session) Inspect(ctx context.Context, name sqldb.Name) (*sqldb.Layout, error) {
	if err := s.checkSchema(ctx, name); err != nil {
		return nil, err
	}
	rows, err := sqldb.Fetch(ctx, s, `
		SELECT name, type, "notnull", dflt_value IS NULL, hidden IN (2, 3),
			pk = 1 AND upper(type) = 'INTEGER' AND sum(pk) OVER () = 1
		FROM pragma_table_xinfo(?1, ?2) WHERE hidden <> 1 ORDER BY cid`, name.Table, schemaOf(name))
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	kinds, err := sqldb.Fetch(ctx, s, `SELECT type, strict FROM pragma_table_list(?1) WHERE schema = ?2 COLLATE NOCASE`, name.Table, schemaOf(name))
	if err != nil {
		return nil, err
	}
	layout := &sqldb.Layout{}
	if len(kinds) == 0 || kinds[0][0] == "view" {
		layout.Unwritable = "is a view"
	}
	for _, row := range rows {
		declared, notNull, noDefault, computed, isRowID := row[1], row[2] == "1", row[3] == "1", row[4] == "1", row[5] == "1"
		if layout.Unwritable == "" && kinds[0][1] == "1" && declared == "ANY" {
			declared = "" // in a strict table it converts nothing
		}
		if layout.Unwritable != "" && declared == "BLOB" {
			declared = "" // a view says this of any column without a type
		}
		column := describe(declared)
		column.Name, column.NotNull, column.Computed = row[0], notNull, computed
		column.Wire = fixedType(isRowID || layout.Unwritable == "" && kinds[0][1] == "1")
		column.Required = notNull && noDefault && !computed && !isRowID
		// A view has no such record.
		if _, collation, _, _, _, err := s.conn.TableColumnMetadata(schemaOf(name), name.Table, column.Name); err == nil {
			column.SQL += " COLLATE " + syntax.Quote(collation)
		}
		layout.Columns = append(layout.Columns, column)
	}
	layout.Cascades, err = sqldb.FetchColumn(ctx, s, `
		SELECT DISTINCT nullif(t.name COLLATE NOCASE, ?1) FROM `+syntax.Quote(schemaOf(name))+`.sqlite_schema AS t, pragma_foreign_key_list(t.name, ?2) AS k
		WHERE t.type = 'table' AND k."table" = ?1 COLLATE NOCASE
			AND k.on_delete IN ('CASCADE', 'SET NULL', 'SET DEFAULT')`, name.Table, schemaOf(name))
	return layout, err
}

// Retype edits the table's recorded definition, as SQLite's manual describes for
// changes that ALTER TABLE lacks, and then stores every value anew. Rebuilding
// the table would cascade to the tables that refer to it.
func (s *session) Retype(ctx context.Context, name sqldb.Name, from, to sqldb.Column) error {
	database := syntax.Quote(schemaOf(name))
	const where = " WHERE type = 'table' AND name = ?1 COLLATE NOCASE"
	found, err := sqldb.Fetch(ctx, s, "SELECT sql FROM "+database+".sqlite_schema"+where, name.Table)
	if err != nil {
		return err
	}
	version, err := sqldb.FetchColumn(ctx, s, "PRAGMA "+database+".schema_version")
	if err != nil {
		return err
	}
	definition, ok := replaceType(found[0][0], from, to)
	if !ok || from.Wire == fixedType(true) {
		return fmt.Errorf("column %q cannot be widened to %s in this table's definition", from.Name, to.Type)
	}
	next, _ := strconv.Atoi(version[0]) // SQLite gives an integer
	if err := s.run(ctx, "PRAGMA writable_schema = ON"); err != nil {
		return err
	}
	_, err = s.Exec(ctx, "UPDATE "+database+".sqlite_schema SET sql = ?2"+where, name.Table, definition)
	err = cmp.Or(err, s.run(context.WithoutCancel(ctx), fmt.Sprintf("PRAGMA %s.schema_version = %d; PRAGMA writable_schema = RESET", database, next+1)))
	if err != nil {
		return err
	}
	table, column := syntax.Name(name), syntax.Quote(to.Name)
	stored := column
	if to.Spelled || to.Type.Kind == schema.Float32 {
		stored = strings.ReplaceAll(spelled(to.Type), "%s", column)
	}
	return s.run(ctx, "REINDEX "+table+"; UPDATE "+table+" SET "+column+" = "+stored)
}

// replaceType changes one column's type in a CREATE TABLE statement.
func replaceType(create string, from, to sqldb.Column) (string, bool) {
	tokens := syntax.Tokens(create)
	code := sqldb.Code(tokens)
	declared, _, _ := strings.Cut(from.SQL, " COLLATE ")
	length := len(sqldb.Code(syntax.Tokens(declared)))
	depth := 0
	for i, at := range code[:len(code)-length-1] {
		depth += strings.Count(tokens[at][:1], "(") - strings.Count(tokens[at][:1], ")")
		if depth != 1 || tokens[at] != "(" && tokens[at] != "," || !namesColumn(tokens[code[i+1]], from.Name) {
			continue
		}
		return strings.Join(slices.Concat(tokens[:code[i+2]], []string{to.SQL}, tokens[code[i+1+length]+1:]), ""), true
	}
	return "", false
}

func namesColumn(token, name string) bool {
	if quote := token[:1]; strings.ContainsAny(quote, "\"'`[") {
		token = strings.ReplaceAll(token[1:len(token)-1], quote+quote, quote)
	}
	return token == name
}
