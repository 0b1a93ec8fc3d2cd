package parquetfmt

import (
	"context"
	"iter"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
)

const (
	// readAheadBytes bounds the unpacked size of the row groups that are open at
	// once, since some writers make each chunk a single page. A larger group is
	// read alone, a page of each column at a time.
	readAheadBytes = 64 << 20
	// waitingBytes is how much an open row group may decode ahead of its turn.
	waitingBytes = 4 << 20
	batchBytes   = 1 << 20
	maxBatchRows = 32 << 10
	// Below minColumnBytes for each column, a batch costs more than its values do.
	minColumnBytes = 8 << 10
	maxBatchBytes  = 16 << 20
)

// openGroup is a row group that is being decoded on its own goroutine.
type openGroup struct {
	batches chan batch.Batch
	err     error // set before batches is closed
	weight  int64
}

// batches decodes several row groups at once and yields their rows in order.
func (s *source) batches(ctx context.Context) iter.Seq2[batch.Batch, error] {
	return func(yield func(batch.Batch, error) bool) {
		working, stop := context.WithCancel(ctx)
		scan := groupScan{source: s, firstRow: 1}
		defer scan.close(stop)
		lend := func(b batch.Batch) bool {
			defer b.Release()
			return yield(b, nil)
		}
		for scan.fill(working); len(scan.open) > 0; scan.fill(working) {
			group := scan.open[0]
			for b := range group.batches {
				if !lend(b) {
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
		g := &openGroup{batches: make(chan batch.Batch, waitingBytes/s.batchTarget())}
		g.weight = s.unpackedSize(group) + minColumnBytes*int64(len(s.leaves))
		if len(s.open) > 0 && s.weight+g.weight > readAheadBytes {
			return
		}
		s.open, s.weight, s.firstRow = append(s.open, g), s.weight+g.weight, firstRow+group.NumRows
		s.workers.Go(func() {
			defer close(g.batches)
			_, g.err = parallel.Guard(func() (any, error) { return nil, s.readGroup(ctx, group, firstRow, g.batches) })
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

func (s *source) batchTarget() int64 {
	return int64(min(max(batchBytes, minColumnBytes*len(s.leaves)), maxBatchBytes/2))
}

// readGroup sends a group's rows to a channel that is always drained.
func (s *source) readGroup(ctx context.Context, group *rowGroup, firstRow int64, out chan<- batch.Batch) error {
	if s.excludes(group) {
		out <- batch.Batch{RecordBatch: vector.Empty(s.schema), Filtered: group.NumRows}
		return context.Cause(ctx)
	}
	readers := s.leafReaders(group, s.leaves)
	defer freeReaders(readers)
	target := s.batchTarget()
	unpacked := s.unpackedSize(group)
	threads := min(parallel.Threads(ctx), int(1+unpacked/taskBytes))
	// Encoding hides how large rows are, so each batch is sized by the one before.
	most := min(1+target/(1+unpacked/group.NumRows), maxBatchRows)
	rows := min(256, most)
	for done := int64(0); done < group.NumRows; {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		rows = min(rows, group.NumRows-done)
		record, err := s.readRecord(readers, int(rows), done+rows == group.NumRows, threads)
		if err != nil {
			return err
		}
		size := columnar.Size(record)
		out <- columnar.Batch(s.name, firstRow+done, s.schema, record)
		done += rows
		rows = min(1+rows*target/(1+size), most)
		for _, r := range readers { // in case the next rows all repeat a long value
			rows = min(rows, 1+maxBatchBytes/(1+int64(r.decoder.longest)))
		}
	}
	return nil
}

func (s *source) readRecord(readers []*leafReader, rows int, last bool, threads int) (arrow.RecordBatch, error) {
	err := parallel.Each(threads, len(readers), func(i int) error {
		r := readers[i]
		if err := r.read(rows, last); err != nil {
			return r.leaf.blame(err)
		}
		return r.leaf.blame(r.build())
	})
	if err != nil {
		return nil, err
	}
	columns, err := assembleAll(s.columns, &readers)
	if err != nil {
		return nil, err
	}
	return vector.NewRecord(s.arrowSchema, columns, rows), nil
}
