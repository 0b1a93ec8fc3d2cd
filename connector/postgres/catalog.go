package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/value"
)

// describe returns the column of a type, looking through domains and into arrays.
func (s *session) describe(ctx context.Context, oid uint32, modifier int32) (sqldb.Column, error) {
	if _, known := kinds[oid]; known {
		return scalarColumn(oid, int(modifier)), nil
	}
	rows, err := sqldb.Fetch(ctx, s, `SELECT typbasetype, typtypmod, CASE WHEN typcategory = 'A' AND typlen < 0 AND typdelim = ','
		AND typoutput = 'array_out'::regproc THEN typelem ELSE 0 END, typtype = 'e' FROM pg_type WHERE oid = $1::bigint::oid`, int64(oid))
	if err != nil || len(rows) == 0 {
		return scalarColumn(oid, int(modifier)), err
	}
	switch base, element := number(rows[0][0]), number(rows[0][2]); {
	case base != 0:
		return s.describe(ctx, uint32(base), int32(number(rows[0][1])))
	case rows[0][3] == "1":
		return s.enumColumn(ctx, oid)
	case element != 0:
		column, err := s.describe(ctx, uint32(element), modifier)
		if err != nil || !column.Wire.(wire).array {
			return arrayColumn(column), err
		}
	}
	return scalarColumn(oid, int(modifier)), nil
}

// enumColumn makes a stray label one bad row. The server would refuse the whole load.
func (s *session) enumColumn(ctx context.Context, oid uint32) (sqldb.Column, error) {
	labels, err := sqldb.FetchColumn(ctx, s, "SELECT enumlabel FROM pg_enum WHERE enumtypid = $1::bigint::oid ORDER BY enumsortorder", int64(oid))
	column := scalarColumn(oid, noModifier)
	column.Limits = []sqldb.Limit{sqldb.TextLimit("holds only "+value.ListNames(labels), func(text []byte) bool {
		return !slices.Contains(labels, string(text))
	})}
	return column, err
}

// number reads an integer from the catalog.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // the column's type is an integer
	return n
}

func (s *session) Inspect(ctx context.Context, name sqldb.Name) (*sqldb.Layout, error) {
	// to_regclass would answer from a cache, which an advisory lock does not refresh.
	tables, err := sqldb.Fetch(ctx, s, `
		SELECT c.oid, relkind IN ('r', 'p') FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relname = $1 AND relkind IN ('r', 'p', 'v', 'm', 'f') AND (nspname = $2 OR $2 = '' AND nspname = ANY (current_schemas(true)))
		ORDER BY array_position(current_schemas(true), nspname) LIMIT 1`, name.Table, name.Schema)
	if err != nil || len(tables) == 0 {
		return nil, err
	}
	oid, layout := tables[0][0], &sqldb.Layout{}
	if tables[0][1] != "1" {
		layout.Unwritable = "is a view or a foreign table"
	}
	if layout.Columns, err = s.columns(ctx, oid); err != nil {
		return nil, err
	}
	layout.Cascades, err = sqldb.FetchColumn(ctx, s, `
		SELECT DISTINCT nullif(conrelid, $1::oid)::regclass::text FROM pg_constraint
		WHERE contype = 'f' AND confdeltype IN ('c', 'n', 'd')
			AND (confrelid = $1::oid OR confrelid IN (SELECT relid FROM pg_partition_tree($1::oid)))`, oid)
	return layout, err
}

func (s *session) columns(ctx context.Context, table string) ([]sqldb.Column, error) {
	rows, err := sqldb.Fetch(ctx, s, `
		SELECT attname, atttypid, atttypmod, format_type(atttypid, atttypmod), attnotnull OR typnotnull,
			atthasdef OR attidentity <> '' OR typdefault IS NOT NULL, attgenerated <> '', col_description(attrelid, attnum),
			CASE WHEN NOT collisdeterministic THEN attcollation::regcollation::text END
		FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_collation c ON c.oid = attcollation
		WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, table)
	if err != nil {
		return nil, err
	}
	columns := make([]sqldb.Column, len(rows))
	for i, row := range rows {
		column, err := s.describe(ctx, uint32(number(row[1])), int32(number(row[2])))
		if err != nil {
			return nil, err
		}
		column.Name, column.SQL, column.NotNull, column.Computed, column.Comment = row[0], row[3], row[4] == "1", row[6] == "1", row[7]
		column.Required = column.NotNull && row[5] != "1"
		if looseCollation := row[8]; looseCollation != "" {
			column.SQL, column.Compare = column.SQL+" COLLATE "+looseCollation, exactText
		}
		columns[i] = column
	}
	return columns, nil
}

func (s *session) Retype(ctx context.Context, name sqldb.Name, from, to sqldb.Column) error {
	table, column := syntax.Name(name), syntax.Quote(to.Name)
	statements := []string{fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING %[2]s::%[3]s", table, column, to.SQL)}
	if sqldb.IsTypeNote(from.Comment) {
		statements = append(statements, "COMMENT ON COLUMN "+table+"."+column+" IS NULL")
	}
	for _, statement := range statements {
		if _, err := s.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
