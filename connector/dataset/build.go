package dataset

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/storage"
)

// build stages a partition's whole new file.
func (c commit) build(ctx context.Context, ch change) (storage.Move, error) {
	move := storage.Move{Name: storage.Join(c.dir, ch.old.dir, c.final.kind.fileName()), Replaces: ch.old.Version}
	keepsOld := ch.mode != batch.Replace && ch.old.rows > 0
	if ch.new != nil && !keepsOld && ch.mode != batch.Upsert && c.final.equal(c.encoding.manifest) {
		move.Path = ch.new.path
		return move, nil
	}
	writer, err := c.final.create(ctx, c.stage)
	if err != nil {
		return move, err
	}
	move.Path = writer.path
	readOld := func(visit visitor) error {
		if !keepsOld {
			return nil
		}
		return c.readOwn(ctx, ownFile{c.store, ch.old.Info, c.found.manifest}, c.final.fileColumns(), visit)
	}
	if ch.mode == batch.Upsert && ch.new != nil {
		err = c.upsert(ctx, readOld, ch.new, writer.write)
	} else if err = readOld(writer.write); err == nil && ch.new != nil {
		err = c.readNew(ctx, ch.new, c.final.fileColumns(), writer.write)
	}
	return move, writer.finish(err)
}

func (c commit) upsert(ctx context.Context, readOld func(visitor) error, p *part, visit visitor) error {
	var records []arrow.RecordBatch
	defer func() { releaseAll(records) }()
	err := c.readNew(ctx, p, c.final.fileColumns(), func(rows arrow.RecordBatch) error {
		rows.Retain()
		records = append(records, rows)
		return nil
	})
	if err != nil {
		return err
	}
	rows, err := vector.Concat(records)
	if err != nil {
		return err
	}
	releaseAll(records)
	records = []arrow.RecordBatch{rows}
	upsert := merge.NewUpsert(c.final.fileColumns(), c.scope.Keys, c.given, rows)
	c.repeats.Add(upsert.Repeats())
	err = readOld(func(old arrow.RecordBatch) error {
		updated, err := upsert.Update(old)
		if err != nil {
			return err
		}
		return lend(updated, visit)
	})
	if err != nil {
		return err
	}
	return lend(upsert.Inserts(), visit)
}
