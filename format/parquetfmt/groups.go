package parquetfmt

import (
	"context"
	"errors"
	"iter"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
)

const (
	// readAheadBytes bounds the unpacked size of the row groups that are open at
	// once, since some writers make each chunk a single page. A larger group is
	// read alone, a page of each column at a time.
	readAheadBytes = 64 << 20
	// waitingBytes is how much an open row group may decode ahead of its turn.
	waitingBytes   = 4 << 20
	waitingBatches = 64
)

// openGroup is a row group that is being decoded on its own goroutine.
type openGroup struct {
	batches chan waitingBatch
	room    *semaphore.Weighted // for the bytes in batches
	err     error               // set before batches is closed
	weight  int64
}

type waitingBatch struct {
	batch.Batch
	size int64
}

// send takes over a batch. The channel is always drained.
func (g *openGroup) send(ctx context.Context, b batch.Batch) error {
	size := min(columnar.Size(b.RecordBatch), waitingBytes)
	if err := g.room.Acquire(ctx, size); err != nil {
		b.Release()
		return context.Cause(ctx)
	}
	g.batches <- waitingBatch{b, size}
	return nil
}

// batches decodes several row groups at once and yields their rows in order.
func (s *source) batches(ctx context.Context) iter.Seq2[batch.Batch, error] {
	return func(yield func(batch.Batch, error) bool) {
		lend := func(b batch.Batch) bool {
			defer b.Release()
			return yield(b, nil)
		}
		if groups := s.footer.RowGroups; len(groups) == 1 && s.isSmall(&groups[0]) {
			if err := s.readSmall(ctx, &groups[0], lend); err != nil {
				yield(batch.Batch{}, s.blame(err))
			}
			return
		}
		working, stop := context.WithCancel(ctx)
		scan := groupScan{source: s, firstRow: 1}
		defer scan.close(stop)
		for scan.fill(working); len(scan.open) > 0; scan.fill(working) {
			group := scan.open[0]
			for b := range group.batches {
				if group.room.Release(b.size); !lend(b.Batch) {
					return
				}
			}
			if group.err != nil {
				yield(batch.Batch{}, s.blame(group.err))
				return
			}
			scan.open, scan.weight = scan.open[1:], scan.weight-group.weight
		}
	}
}

func (s *source) isSmall(group *rowGroup) bool {
	return 0 < group.NumRows && group.NumRows <= maxBatchRows && s.unpackedSize(group) <= batchBytes
}

var errLeft = errors.New("the loop was left")

// readSmall decodes a file's only row group without the waking of another goroutine, which would take as long.
func (s *source) readSmall(ctx context.Context, group *rowGroup, lend func(batch.Batch) bool) error {
	err := s.readGroup(ctx, group, 1, func(b batch.Batch) error {
		if !lend(b) {
			return errLeft
		}
		return context.Cause(ctx)
	})
	if errors.Is(err, errLeft) {
		return nil
	}
	return err
}

type groupScan struct {
	*source
	next     int
	firstRow int64 // of the next group
	open     []*openGroup
	weight   int64
	workers  sync.WaitGroup
}

// fill opens as many row groups as the threads and the memory allow.
func (s *groupScan) fill(ctx context.Context) {
	for ; s.next < len(s.footer.RowGroups) && len(s.open) < parallel.Threads(ctx); s.next++ {
		group, firstRow := &s.footer.RowGroups[s.next], s.firstRow
		if group.NumRows == 0 {
			continue
		}
		g := &openGroup{batches: make(chan waitingBatch, waitingBatches), room: semaphore.NewWeighted(waitingBytes)}
		g.weight = s.unpackedSize(group) + minColumnBytes*int64(len(s.leaves))
		if len(s.open) > 0 && s.weight+g.weight > readAheadBytes {
			return
		}
		s.open, s.weight, s.firstRow = append(s.open, g), s.weight+g.weight, firstRow+group.NumRows
		s.workers.Go(func() {
			defer close(g.batches)
			send := func(b batch.Batch) error { return g.send(ctx, b) }
			_, g.err = parallel.Guard(func() (any, error) { return nil, s.readGroup(ctx, group, firstRow, send) })
		})
	}
}

func (s *groupScan) close(stop func()) {
	stop()
	for _, group := range s.open {
		for b := range group.batches {
			b.Release()
		}
	}
	s.workers.Wait()
}

func (s *source) unpackedSize(group *rowGroup) (size int64) {
	for _, leaf := range s.leaves {
		size += min(max(group.Columns[leaf.column].Metadata.UncompressedSize, 0), 1<<40)
	}
	return size
}
