package bigquery

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	bq "cloud.google.com/go/bigquery"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/partition"
)

// stagingLife is when BigQuery removes the staging table of a run that was killed.
const stagingLife = 24 * time.Hour

// change is a commit that is about to reach a table.
type change struct {
	*stored
	plan   plan
	scope  batch.Scope
	spool  *spool
	window partition.Window // the partitions touched; nil for the whole table
	has    int64            // the rows that they held when the rules were applied
}

// directLoad returns the load job that is the whole change, if there is one. Replacing
// a whole table is none, because such a load also replaces its schema and policies.
func (c *change) directLoad() (config bq.LoadConfig, ok bool) {
	config = bq.LoadConfig{Dst: c.handle, CreateDisposition: bq.CreateNever, WriteDisposition: bq.WriteAppend}
	if !c.exists {
		config.CreateDisposition, config.TimePartitioning = bq.CreateIfNeeded, c.partitioning()
	}
	switch mode := c.scope.Intent(); {
	case c.spool.rows == 0 || !c.fileMatchesTable():
		return config, false
	case mode == batch.Append:
	case !c.exists:
		config.WriteDisposition = bq.WriteEmpty
	case mode == batch.Replace && c.isOwnPartition():
		suffix := strings.NewReplacer("-", "", "T", "").Replace(c.window[0].Text)
		config.Dst, config.WriteDisposition = c.dataset.Table(c.handle.TableID+"$"+suffix), bq.WriteTruncate
	default:
		return config, false
	}
	return config, true
}

func (c *change) fileMatchesTable() bool {
	differs := func(part *bq.FieldSchema) bool { return part.Required || part.Type == bq.JSONFieldType }
	return slices.Equal(names(c.spool.columns), names(c.plan.columns)) &&
		(!c.exists || c.plan.added == nil && len(c.plan.columns) == len(c.Schema)) &&
		!slices.ContainsFunc(c.plan.columns, func(column *bq.FieldSchema) bool { return anywhere(column, differs) })
}

// isOwnPartition reports whether the change is to exactly one of BigQuery's partitions.
func (c *change) isOwnPartition() bool {
	const firstYear, afterLastYear = "1960", "2160" // other times share one partition
	own, wanted := c.scheme(), c.partitioning()
	if wanted == nil || len(c.window) != 1 || own.Column != wanted.Field || own.Every != c.scope.Scheme.Every {
		return false
	}
	zoned := slices.ContainsFunc(c.Schema, func(column *bq.FieldSchema) bool {
		return column.Name == own.Column && column.Type == bq.TimestampFieldType && c.scope.Scheme.Location().String() != time.UTC.String()
	})
	return !zoned && firstYear <= c.window[0].Text && c.window[0].Text < afterLastYear
}

// partitioning returns what a new table gets.
func (c *change) partitioning() *bq.TimePartitioning {
	column, err := partitionColumn(c.plan.columns, c.scope.Scheme)
	if err != nil || c.scope.Scheme.Every == "" {
		return nil
	}
	return &bq.TimePartitioning{Field: column.Name, Type: periods[c.scope.Scheme.Every]}
}

// throughStaging loads the rows into a table of their own, and moves them in one transaction.
func (c *change) throughStaging(ctx context.Context) error {
	var staging *bq.Table
	if c.spool.rows > 0 {
		staging = c.dataset.Table(uniqueName())
		defer drop(context.WithoutCancel(ctx), staging)
		if err := c.stage(ctx, staging); err != nil {
			return err
		}
	}
	script, err := c.transaction(staging)
	if err != nil {
		return err
	}
	if err := c.reshape(ctx); err != nil || staging == nil && (c.has == 0 || c.scope.Intent() != batch.Replace) {
		return err
	}
	return c.transact(ctx, script)
}

// drop need not succeed, since a staging table expires.
func drop(ctx context.Context, staging *bq.Table) {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	_ = staging.Delete(ctx)
}

func (c *change) stage(ctx context.Context, staging *bq.Table) error {
	if err := create(ctx, staging, &bq.TableMetadata{Schema: c.spool.columns, ExpirationTime: time.Now().Add(stagingLife)}); err != nil {
		return err
	}
	job, err := c.spool.load(ctx, c.connection, c.spool.columns, bq.LoadConfig{Dst: staging, CreateDisposition: bq.CreateNever, WriteDisposition: bq.WriteEmpty})
	if err != nil {
		return harmless(err)
	}
	if loaded, ok := detailsOf(job).(*bq.LoadStatistics); ok && loaded.OutputRows != c.spool.rows {
		return fmt.Errorf("%d rows were sent and %d arrived, so nothing was written", c.spool.rows, loaded.OutputRows)
	}
	if c.plan.keys == nil {
		return nil
	}
	distinct, err := c.queryNumber(ctx, statement{
		text: "SELECT COUNT(*) FROM (SELECT DISTINCT " + join(c.plan.keys, ", ", c.staged) + " FROM " + quoteTable(staging) + " AS s)"})
	if err == nil {
		merge.AnnounceRepeats(ctx, c.scope.Keys, c.spool.rows-distinct)
	}
	return err
}

func create(ctx context.Context, table *bq.Table, metadata *bq.TableMetadata) error {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	return table.Create(ctx, metadata)
}

// reshape creates the table or adds its new columns, which no transaction can do.
func (c *change) reshape(ctx context.Context) (err error) {
	switch {
	case !c.exists:
		if err = create(ctx, c.handle, &bq.TableMetadata{Schema: c.plan.added, TimePartitioning: c.partitioning()}); statusOf(err) == http.StatusConflict {
			return errRival
		}
	case c.plan.added != nil:
		_, err = briefly(ctx, func(ctx context.Context) (*bq.TableMetadata, error) {
			return c.handle.Update(ctx, bq.TableMetadataToUpdate{Schema: slices.Concat(c.Schema, c.plan.added)}, c.ETag)
		})
	}
	return err
}
