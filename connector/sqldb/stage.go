package sqldb

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
)

// stage is a temporary table that holds a write's rows in input order. An upsert
// from it is an UPDATE and an INSERT, not the database's own: that would need a
// unique index on the key, heed the other ones too, and demand the absent
// columns even of rows that are there.
type stage struct {
	*target
	columns []Column
	name    Name
	quoted  string
	repeats string // a second temporary table, since MySQL cannot name one twice in a statement
	serial  string
}

func newStage(t *target, p plan) *stage {
	name := "weft_" + strings.ToLower(rand.Text())
	return &stage{target: t, columns: p.columns, name: Name{t.dialect.TemporarySchema, name}, quoted: t.Quote(name), repeats: t.Quote(name + "_repeats"), serial: t.Quote(name + "_row")}
}

func (s *stage) create(ctx context.Context, keys []Column) error {
	definition := s.serial + " " + s.dialect.Serial
	for _, column := range s.columns {
		definition += ", " + s.Quote(column.Name) + " " + column.SQL
	}
	if s.scope.Intent() == batch.Upsert && s.dialect.IndexStage != nil {
		definition += s.dialect.IndexStage(keys)
	}
	return s.run(ctx, "CREATE TEMPORARY TABLE "+s.quoted+" ("+definition+")"+s.dialect.TableOptions)
}

func (s *stage) drop(ctx context.Context) error {
	return s.run(ctx, s.dialect.DropTemporary+" IF EXISTS "+s.quoted, s.dialect.DropTemporary+" IF EXISTS "+s.repeats)
}

// discard leaves nothing behind on a borrowed connection.
func (s *stage) discard() {
	ctx, cancel := Cleanup()
	defer cancel()
	// These fail only where there is no transaction or no connection any more.
	_ = s.run(ctx, "ROLLBACK")
	_ = s.drop(ctx)
}

// merge moves the rows into the table, which is locked and has the planned columns.
func (s *stage) merge(ctx context.Context, p plan) error {
	if !slices.Equal(names(p.columns), names(s.columns)) {
		return errRaced
	}
	rest := s.quoted + " AS s"
	if s.scope.Intent() == batch.Upsert {
		var err error
		if rest, err = s.update(ctx, p.keys); err != nil {
			return err
		}
	}
	// MariaDB misses a required column even in an insert of no rows.
	some, err := Fetch(ctx, s.session, "SELECT 1 FROM "+s.quoted+" LIMIT 1")
	if err == nil && some != nil {
		err = s.run(ctx, fmt.Sprintf("%s INTO %s (%s) %s SELECT %s FROM %s ORDER BY s.%s",
			s.dialect.Insert, s.target.quoted, s.List(s.columns), s.dialect.InsertOptions, s.each(s.columns, "s.%s", ", "), rest, s.serial))
	}
	if err != nil {
		return err
	}
	return s.drop(ctx)
}

// update changes the rows that are there, and returns a FROM clause for the rest.
func (s *stage) update(ctx context.Context, keys []Column) (rest string, err error) {
	if err := s.dropRepeats(ctx, keys); err != nil {
		return "", err
	}
	table, staged, same := s.target.quoted+" AS t", s.quoted+" AS s", s.each(keys, "t.%s = s.%s", " AND ")
	others := slices.DeleteFunc(slices.Clone(s.columns), func(c Column) bool { return slices.Contains(names(keys), c.Name) })
	statements := s.respell(keys)
	if s.dialect.Analyze != "" {
		statements = append(statements, s.dialect.Analyze+" "+s.quoted)
	}
	update := fmt.Sprintf("%s %s SET %s FROM %s WHERE %s", s.dialect.Update, table, s.each(others, "%s = s.%s", ", "), staged, same)
	if s.dialect.JoinsInPlace {
		update = fmt.Sprintf("%s %s JOIN %s ON %s SET %s", s.dialect.Update, table, staged, same, s.each(others, "t.%s = s.%s", ", "))
	}
	if len(others) > 0 {
		statements = append(statements, update)
	}
	if s.dialect.JoinsInPlace { // unlike an outer join, this is quick without an index on the table
		return staged, s.run(ctx, append(statements, fmt.Sprintf("DELETE s FROM %s JOIN %s ON %s", staged, table, same))...)
	}
	return fmt.Sprintf("%s LEFT JOIN %s ON %s WHERE t.%s IS NULL", staged, table, same, s.Quote(keys[0].Name)), s.run(ctx, statements...)
}

// dropRepeats keeps the last row of each key, as the table compares keys.
func (s *stage) dropRepeats(ctx context.Context, keys []Column) error {
	err := s.run(ctx, fmt.Sprintf(
		"CREATE TEMPORARY TABLE %s AS SELECT %s FROM (SELECT %[2]s, row_number() OVER (PARTITION BY %s ORDER BY %[2]s DESC) AS place FROM %[4]s) AS ranked WHERE place > 1",
		s.repeats, s.serial, s.List(keys), s.quoted))
	if err != nil {
		return err
	}
	statement := fmt.Sprintf("DELETE FROM %s WHERE %s IN (SELECT %[2]s FROM %s)", s.quoted, s.serial, s.repeats)
	if s.dialect.JoinsInPlace {
		statement = fmt.Sprintf("DELETE s FROM %s AS s JOIN %s AS r USING (%s)", s.quoted, s.repeats, s.serial)
	}
	n, err := s.session.Exec(ctx, statement)
	merge.AnnounceRepeats(ctx, names(keys), n)
	return err
}

// respell gives the staged keys the spelling that they have in the table.
func (s *stage) respell(keys []Column) (statements []string) {
	for _, key := range keys {
		if key.Spelled {
			name, own := s.Quote(key.Name), s.compared(key)
			statements = append(statements, fmt.Sprintf(
				"UPDATE %s AS s SET %s = t.theirs FROM (SELECT DISTINCT %[2]s AS theirs, %s AS ours FROM %s WHERE %[2]s <> %[3]s) AS t WHERE s.%[2]s = t.ours",
				s.quoted, name, own, s.target.quoted))
		}
	}
	return statements
}
