package sqldb

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// census is what some partitions of a table hold.
type census struct {
	column Column
	rows   route.Tally
	// texts holds their values when times are stored as plain text, which only
	// Weft can place in periods.
	texts map[partition.Key]bool
}

// count finds the stored rows' partitions by the same rules as the input's.
func (s *stored) count(ctx context.Context, scheme partition.Scheme, keys []partition.Key) (c census, err error) {
	if c.column, err = s.column(scheme.Column); err != nil {
		return c, err
	}
	c.rows = route.Tally{}
	wanted := partition.Window(keys).Set()
	err = s.scan(ctx, c.column, s.covering(c.column, scheme, keys), func(one schema.Schema) (func(batch.Batch) error, error) {
		if one.Fields()[0].Type.Kind == schema.String && scheme.Every != "" {
			c.texts = map[partition.Key]bool{}
		}
		c.column = s.dialect.holding(c.column, one.Fields()[0].Type)
		router, err := route.NewRouter(scheme, one)
		return func(rows batch.Batch) error {
			groups := router.Group(rows.RecordBatch)
			c.rows.Add(groups)
			for _, run := range groups.Runs {
				if c.texts != nil && wanted[groups.Keys[run.Group]] {
					c.addTexts(vector.Text(one.Fields()[0].Type, rows.Column(0)), run)
				}
			}
			return nil
		}, err
	})
	return c, err
}

func (c census) addTexts(text vector.Formatter, run route.Run) {
	for row := run.Start; row < run.End; row++ {
		c.texts[partition.Key{Text: string(text(nil, int(row)))}] = true
	}
}

// clearPartitions applies the rules of a partitioned write, and deletes the rows
// that it replaces.
func (s *stored) clearPartitions(ctx context.Context, scope batch.Scope, written route.Tally) error {
	keys := scope.Touched(slices.Collect(maps.Keys(written)))
	if len(keys) == 0 {
		return nil
	}
	found, err := s.count(ctx, scope.Scheme, keys)
	if err != nil {
		return err
	}
	var doomed int64
	for _, key := range keys {
		if _, err := scope.Decide(ctx, s.String(), batch.Change{Key: key, Has: found.rows[key], Gets: written[key]}); err != nil {
			return err
		}
		doomed += found.rows[key]
	}
	if scope.Intent() != batch.Replace {
		return nil
	}
	if scope.Scheme.Every == "" { // what is no value of the column's type is not stored in it
		keys = slices.DeleteFunc(keys, func(key partition.Key) bool {
			_, err := keyArgument(found.column.Type, key.Text)
			return err != nil && !key.Null && found.rows[key] == 0
		})
	}
	conditions, err := s.matching(found.column, scope.Scheme, keys)
	if found.texts != nil && found.column.Compare != "" {
		conditions, err = s.matchingValues(found.column, slices.Collect(maps.Keys(found.texts)))
	}
	if err != nil {
		return err
	}
	if conditions == nil && doomed > 0 {
		return fmt.Errorf("the database cannot find the partitions of column %q, which is %s, to replace them", found.column.Name, found.column.Type)
	}
	return s.deleteExactly(ctx, conditions, doomed, found.column)
}

// deleteExactly is the last guard against a database that compares otherwise than Weft.
func (s *stored) deleteExactly(ctx context.Context, conditions []condition, want int64, by Column) error {
	var deleted int64
	for _, where := range conditions {
		text, args := where.clause(s.Syntax)
		n, err := s.session.Exec(ctx, "DELETE FROM "+s.quoted+text, args...)
		if err != nil {
			return err
		}
		deleted += n
	}
	if deleted != want {
		return fmt.Errorf("the partitions hold %d rows, but the database finds %d by column %q (%s), so nothing was replaced: "+
			"another program is writing, or the column holds values that are not of its type", want, deleted, by.Name, by.SQL)
	}
	return nil
}
