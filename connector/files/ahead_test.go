package files

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

var errDamaged = errors.New("damaged")

// countToNine gives a notice and a row for each digit, and then fails.
func countToNine(ctx context.Context, yield func(batch.Batch) bool) error {
	layout := vector.ArrowSchema(schema.New(schema.Field{Name: "n", Type: schema.Int64.Type()}))
	for n := range int64(10) {
		batch.Notify(ctx, batch.Notice{Message: "!"})
		rows := batch.Batch{RecordBatch: vector.NewRecord(layout, []arrow.Array{vector.Repeat(schema.Int64.Type(), n, 1)}, 1)}
		more := yield(rows)
		if rows.Release(); !more {
			return nil
		}
	}
	return errDamaged
}

func TestReadingAheadShowsOnlyWhatTheLoopReached(t *testing.T) {
	for last, want := range map[int64]string{0: "!0 <nil>", 2: "!0!1!2 <nil>", 9: "!0!1!2!3!4!5!6!7!8!9 <nil>", 10: "!0!1!2!3!4!5!6!7!8!9 damaged"} {
		got, buffers := "", vector.Outstanding()
		ctx := batch.WithNotices(t.Context(), func(notice batch.Notice) { got += notice.Message })
		err := readAhead(ctx, countToNine, func(rows batch.Batch) bool {
			n := vector.Values[int64](rows.Column(0))[0]
			got += fmt.Sprint(n)
			return n < last
		})
		if got += fmt.Sprint(" ", err); got != want || vector.Outstanding() != buffers {
			t.Errorf("got %s, want %s; %d buffers are left", got, want, vector.Outstanding()-buffers)
		}
	}
}

func TestACancelledReadAheadIsNoShortTable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := readAhead(ctx, countToNine, func(batch.Batch) bool {
		cancel()
		return true
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLargeBatchesAreNotPiledUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rows = bytesAhead / 8
		layout := vector.ArrowSchema(schema.New(schema.Field{Name: "n", Type: schema.Int64.Type()}))
		var made atomic.Int32
		read := func(_ context.Context, yield func(batch.Batch) bool) error {
			for more := true; more; {
				made.Add(1)
				b := batch.Batch{RecordBatch: vector.NewRecord(layout, []arrow.Array{vector.Repeat(schema.Int64.Type(), int64(1), rows)}, rows)}
				more = yield(b)
				b.Release()
			}
			return nil
		}
		err := readAhead(t.Context(), read, func(batch.Batch) bool {
			synctest.Wait()
			return false
		})
		if err != nil || made.Load() != 2 {
			t.Errorf("%d batches were made while the first was in use (%v)", made.Load(), err)
		}
	})
}
