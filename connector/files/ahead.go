package files

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
)

// These are enough for the next small file to be opened and decoded.
const batchesAhead, bytesAhead = 4, 4 << 20

// event is a batch or a notice.
type event struct {
	rows   batch.Batch
	size   int64
	notice batch.Notice
}

// readAhead runs read beside the loop over its batches. Notices keep their place
// among the rows, so a loop that ends early hears of no file that it did not reach.
func readAhead(ctx context.Context, read func(context.Context, func(batch.Batch) bool) error, yield func(batch.Batch) bool) error {
	events, room := make(chan event, batchesAhead), semaphore.NewWeighted(bytesAhead)
	reading, stop := context.WithCancel(batch.WithNotices(ctx, func(notice batch.Notice) { events <- event{notice: notice} }))
	send := func(rows batch.Batch) bool {
		size := min(columnar.Size(rows.RecordBatch), bytesAhead)
		if room.Acquire(reading, size) != nil {
			return false
		}
		rows.Retain()
		events <- event{rows: rows, size: size}
		return reading.Err() == nil
	}
	var failure error
	var reader sync.WaitGroup
	reader.Go(func() {
		defer close(events)
		_, failure = parallel.Guard(func() (struct{}, error) { return struct{}{}, read(reading, send) })
	})
	defer func() {
		stop()
		for left := range events {
			if left.rows.RecordBatch != nil {
				left.rows.Release()
			}
		}
		reader.Wait()
	}()
	lend := func(e event) bool {
		defer room.Release(e.size)
		defer e.rows.Release()
		return yield(e.rows)
	}
	for next := range events {
		if next.rows.RecordBatch == nil {
			batch.Notify(ctx, next.notice)
		} else if !lend(next) {
			return nil
		}
	}
	return cmp.Or(failure, context.Cause(ctx)) // a cancelled read has stopped short
}
