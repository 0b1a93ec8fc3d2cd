package parquetfmt

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
)

const (
	batchBytes     = 1 << 20
	firstBatchRows = 256
	maxBatchRows   = 32 << 10
	// Below minColumnBytes for each column, a batch costs more than its values do.
	minColumnBytes = 8 << 10
	maxBatchBytes  = 16 << 20
	// threadBytes is how much of a row group is worth another goroutine.
	threadBytes = 256 << 10
)

// groupReader decodes one row group, a batch at a time.
type groupReader struct {
	*source
	readers             []*leafReader // one for each leaf
	sieves              []sieve
	firstRow            int64 // of the group in the file, counted from 1
	batchRows, mostRows int64 // in the next batch, and in any
	threads             int
}

// readGroup hands over a group's rows, less those that fail a bound.
func (s *source) readGroup(ctx context.Context, group *rowGroup, firstRow int64, send func(batch.Batch) error) error {
	if s.excludes(group) {
		return send(s.filtered(group.NumRows))
	}
	unpacked := s.unpackedSize(group)
	g := groupReader{source: s, readers: s.leafReaders(group, s.leaves), firstRow: firstRow}
	defer freeReaders(g.readers)
	g.sieves, g.threads = s.sieves(g.readers), min(parallel.Threads(ctx), int(1+unpacked/threadBytes))
	g.mostRows = min(1+s.batchTarget()/(1+unpacked/group.NumRows), maxBatchRows)
	g.batchRows = min(firstBatchRows, g.mostRows)
	for from := int64(0); from < group.NumRows; {
		rows := min(g.batchRows, group.NumRows-from)
		b, err := parallel.Guard(func() (batch.Batch, error) { return g.read(from, int(rows)) })
		if err == nil {
			err = send(b)
		}
		if err != nil {
			return err
		}
		from += rows
	}
	return nil
}

func (s *source) batchTarget() int64 {
	return int64(min(max(batchBytes, minColumnBytes*len(s.leaves)), maxBatchBytes/4))
}

// resize sizes the next batch by what the last took to decode, since encoding hides how large rows are.
func (g *groupReader) resize(rows int, columns []arrow.Array) {
	g.batchRows = min(1+int64(rows)*g.batchTarget()/(1+columnar.ArraysSize(columns...)), g.mostRows)
	for _, r := range g.readers { // in case the next rows all repeat a long value
		g.batchRows = min(g.batchRows, 1+maxBatchBytes/(1+int64(r.decoder.longest)))
	}
}

func (s *source) filtered(rows int64) batch.Batch {
	return batch.Batch{RecordBatch: vector.Empty(s.schema), Filtered: rows}
}

// read returns the batch for some rows of the group. The columns that no bound
// tests are left behind for as long as no row passes, once the first batch has
// shown how large their rows are.
func (g *groupReader) read(from int64, rows int) (batch.Batch, error) {
	kept, err := g.sift(from, rows)
	if err != nil {
		return batch.Batch{}, err
	}
	if kept != nil && len(kept) == 0 && from > 0 {
		return g.filtered(int64(rows)), nil
	}
	columns, err := g.readColumns(from, rows, kept)
	if err != nil {
		return batch.Batch{}, err
	}
	if g.resize(rows, columns); kept == nil {
		return columnar.Batch(g.name, g.firstRow+from, g.schema, vector.NewRecord(g.arrowSchema, columns, rows)), nil
	}
	for i, whole := range columns {
		if whole.Len() > len(kept) {
			columns[i] = vector.TakeArray(whole, kept)
			whole.Release()
		}
	}
	b := columnar.SparseBatch(g.name, g.firstRow+from, kept, g.schema, vector.NewRecord(g.arrowSchema, columns, len(kept)))
	b.Filtered = int64(rows - len(kept))
	return b, nil
}

// readColumns returns, for each column, all of the rows or only the kept ones.
func (g *groupReader) readColumns(from int64, rows int, kept []int32) ([]arrow.Array, error) {
	err := parallel.Each(g.threads, len(g.readers), func(i int) error {
		r := g.readers[i]
		if err := g.advance(r, from, rows); err != nil {
			return r.leaf.blame(err)
		}
		if kept != nil && r.holdsIndexes() {
			r.keepIndexes(kept)
		}
		return r.leaf.blame(r.build())
	})
	if err != nil {
		return nil, err
	}
	readers := g.readers
	return assembleAll(g.columns, &readers)
}

// advance has a reader hold the given rows, passing over any before them.
func (g *groupReader) advance(r *leafReader, from int64, rows int) (err error) {
	for err == nil && r.nextRow < from {
		err = r.read(int(min(from-r.nextRow, g.batchRows)))
	}
	if err == nil && r.nextRow == from {
		err = r.read(rows)
	}
	return err
}
