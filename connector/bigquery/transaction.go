package bigquery

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	bq "cloud.google.com/go/bigquery"

	"github.com/weft-data/weft/batch"
)

// transaction returns the script that makes the change from a staging table, which is
// nil when there are no rows. BigQuery rolls a script back when a statement fails.
func (c *change) transaction(staging *bq.Table) (script statement, err error) {
	mode := c.scope.Intent()
	steps := c.begin(mode)
	if mode != batch.Append && mode != batch.Upsert {
		condition, err := script.within(c.plan.columns, c.scope.Scheme, c.window)
		if err != nil {
			return script, err
		}
		// The rules were applied to counts from before the transaction, which must still hold.
		steps = append(steps, fmt.Sprintf("SELECT IF(COUNT(*) = %s, TRUE, ERROR(%q))%s WHERE %s", script.bind(c.has), errRival, c.from(), condition))
		if mode == batch.Replace {
			steps = append(steps, "DELETE"+c.from()+" WHERE "+condition)
		}
	}
	list, values := join(c.plan.columns, ", ", quoted), join(c.plan.columns, ", ", c.restored)
	switch {
	case staging == nil:
	case mode == batch.Upsert:
		steps = append(steps, c.merge(staging)+fmt.Sprintf(" WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)", list, values))
	default:
		steps = append(steps, fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s AS s", quoteTable(c.handle), list, values, quoteTable(staging)))
	}
	script.text = strings.Join(append(steps, "COMMIT TRANSACTION"), ";\n")
	return script, nil
}

// begin returns the statements that open the transaction. BigQuery sees no conflict
// between two that only insert, so both could fill one empty partition or add one key.
// Each therefore updates the only row of a lock table: if they overlap, one is aborted.
func (c *change) begin(mode batch.Mode) []string {
	const begin = "BEGIN TRANSACTION"
	if mode == batch.Append {
		return []string{begin}
	}
	lock := quoteTable(c.dataset.Table("weft_lock_" + c.handle.TableID))
	return []string{"CREATE TABLE IF NOT EXISTS " + lock + " AS SELECT 0 AS writes", begin, "UPDATE " + lock + " SET writes = writes + 1 WHERE TRUE"}
}

// transact runs a script again when a rival aborted it, which is cheaper than loading
// its rows anew. The script itself checks whether the rival touched its partitions.
func (c *change) transact(ctx context.Context, script statement) error {
	const tries = 6
	for try := 1; ; try++ {
		_, err := c.execute(ctx, script)
		if !aborted(err) || try == tries {
			return err
		}
		select {
		case <-time.After(rand.N(firstPoll << try)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// merge returns an upsert up to its insertion. Of the rows with one key, the last counts.
func (c *change) merge(staging *bq.Table) string {
	equal := func(column *bq.FieldSchema) string { return qualified(column) + " = " + c.restored(column) }
	text := fmt.Sprintf("MERGE %s AS t USING (SELECT * FROM %s AS s WHERE TRUE QUALIFY ROW_NUMBER() OVER (PARTITION BY %s ORDER BY s.%s DESC) = 1) AS s ON %s",
		quoteTable(c.handle), quoteTable(staging), join(c.plan.keys, ", ", c.staged), quote(positionColumn), join(c.plan.keys, " AND ", equal))
	others := slices.DeleteFunc(slices.Clone(c.plan.columns), func(column *bq.FieldSchema) bool { return slices.Contains(c.plan.keys, column) })
	if len(others) > 0 {
		text += " WHEN MATCHED THEN UPDATE SET " + join(others, ", ", equal)
	}
	return text
}

func join(columns bq.Schema, separator string, spell func(*bq.FieldSchema) string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = spell(column)
	}
	return strings.Join(parts, separator)
}

func quoted(column *bq.FieldSchema) string { return quote(column.Name) }

// staged returns the staging table's column for one of the table's.
func (c *change) staged(column *bq.FieldSchema) string {
	return "s." + quoted(c.spool.columns[slices.Index(c.plan.columns, column)])
}

// restored returns a staged column in the table's type.
func (c *change) restored(column *bq.FieldSchema) string {
	if column.Type == bq.JSONFieldType {
		return "PARSE_JSON(" + c.staged(column) + ", wide_number_mode => 'exact')"
	}
	return c.staged(column)
}
