package dataset

import (
	"bufio"
	"cmp"
	"os"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"golang.org/x/sync/errgroup"

	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/storage"
)

// spoolBytes is the least that the spool holds before it spills. A spill takes twice as much again.
var spoolBytes int64 = 8 << 20

// Each column costs something in every block and extent, and each partition in every
// run. A table with many of either has longer runs, and a wide one larger blocks.
const (
	leastBlockBytes  = 128 << 10
	columnBlockBytes = 1 << 10
	eachRunBytes     = 32 << 10
)

// spool sorts rows by partition through one file, whatever their number. Each
// time its memory fills, it appends the rows as a run of blocks in the order of
// their partitions. Reading the partitions in that order walks each run once,
// and keeps a block in memory only while it holds a later partition's rows.
// The last run stays in memory, as one block.
type spool struct {
	stage storage.Stage
	held  held

	// One spill at a time runs in the background, and owns all that follows.
	spilling errgroup.Group
	file     *os.File
	buffer   *bufio.Writer
	writer   *ipc.FileWriter
	blocks   int
	runs     []run

	mu     sync.Mutex // for reading
	reader *ipc.FileReader
}

// run is rows in consecutive blocks.
type run struct {
	firstBlock  int     // in the file, or inMemory
	starts      []int32 // each block's first row
	firstPart   int
	bounds      []int32 // partition firstPart+i has the rows from bounds[i] up to bounds[i+1], its extent
	cached      arrow.RecordBatch
	cachedBlock int
}

const inMemory = -1

func (s *spool) spillIfFull() error {
	if !s.held.isFull() {
		return nil
	}
	if err := s.spilling.Wait(); err != nil {
		return err
	}
	h := s.held
	s.held = held{}
	s.spilling.Go(func() error {
		_, err := parallel.Guard(func() (struct{}, error) { return struct{}{}, s.spill(h) })
		return err
	})
	return nil
}

func (s *spool) spill(h held) error {
	sorted, bounds, err := h.sort()
	if err != nil {
		return err
	}
	defer sorted.Release()
	if err := s.create(sorted.Schema()); err != nil {
		return err
	}
	blockBytes := max(leastBlockBytes, sorted.NumCols()*columnBlockBytes)
	starts := blockStarts(bounds, int32(max(1, sorted.NumRows()*blockBytes/h.bytes)))
	s.runs, s.blocks = append(s.runs, run{firstBlock: s.blocks, starts: starts, firstPart: int(h.first), bounds: bounds}), s.blocks+len(starts)
	for i, start := range starts {
		end := sorted.NumRows()
		if i+1 < len(starts) {
			end = int64(starts[i+1])
		}
		if err := lend(sorted.NewSlice(int64(start), end), s.writer.Write); err != nil {
			return err
		}
	}
	return nil
}

// blockStarts cuts a run into blocks of at most the given rows. Only small extents share one.
func blockStarts(bounds []int32, most int32) (starts []int32) {
	filled := int32(0) // where the last block ends
	for i, end := range bounds[1:] {
		for ; filled < end; filled += most {
			starts = append(starts, filled)
		}
		if end-bounds[i] > most/4 {
			filled = end
		}
	}
	return starts
}

// create writes past the stage's draft, which would hurry these bytes to the disk.
func (s *spool) create(columns *arrow.Schema) error {
	if s.file != nil {
		return nil
	}
	path, draft, err := s.stage.Create()
	if err != nil {
		return err
	}
	if err := draft.Publish(); err != nil {
		return err
	}
	if s.file, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return err
	}
	s.buffer = bufio.NewWriterSize(s.file, 8*leastBlockBytes)
	s.writer, err = ipc.NewFileWriter(s.buffer, ipc.WithSchema(columns))
	return err
}

// seal ends the writing and begins the reading.
func (s *spool) seal() error {
	if err := s.spilling.Wait(); err != nil {
		return err
	}
	if h := s.held; h.records != nil {
		s.held = held{}
		last, bounds, err := h.sort()
		if err != nil {
			return err
		}
		s.runs = append(s.runs, run{starts: []int32{0}, firstPart: int(h.first), bounds: bounds, cached: last, firstBlock: inMemory})
	}
	if s.file == nil {
		return nil
	}
	err := cmp.Or(s.writer.Close(), s.buffer.Flush())
	if err == nil {
		s.reader, err = ipc.NewFileReader(s.file, ipc.WithAllocator(vector.Pool))
	}
	return err
}

// read visits a partition's rows in the order in which they were added. It is
// safe for concurrent use.
func (s *spool) read(id int, visit visitor) error {
	for i := range s.runs {
		r := &s.runs[i]
		at := id - r.firstPart
		if at < 0 || at+1 >= len(r.bounds) {
			continue
		}
		for start, end := r.bounds[at], r.bounds[at+1]; start < end; {
			rows, err := s.slice(r, start, end)
			if err != nil {
				return err
			}
			start += int32(rows.NumRows())
			if err := lend(rows, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// slice returns as many of some rows as lie in their first block.
func (s *spool) slice(r *run, from, to int32) (arrow.RecordBatch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	block, found := slices.BinarySearch(r.starts, from)
	if !found {
		block--
	}
	if r.cached == nil || r.cachedBlock != block {
		rows, err := s.reader.RecordBatchAt(r.firstBlock + block)
		if err != nil {
			return nil, err
		}
		r.forget()
		r.cached, r.cachedBlock = rows, block
	}
	start, end := int64(from-r.starts[block]), int64(to-r.starts[block])
	if end >= r.cached.NumRows() && r.firstBlock != inMemory {
		defer r.forget()
	}
	return r.cached.NewSlice(start, min(end, r.cached.NumRows())), nil
}

func (r *run) forget() {
	if r.cached != nil {
		r.cached.Release()
		r.cached = nil
	}
}

// close frees the spool's memory and disk space. It may be called again.
func (s *spool) close() {
	_ = s.spilling.Wait() // its rows are no longer wanted
	s.held.release()
	for i := range s.runs {
		s.runs[i].forget()
	}
	if s.file != nil {
		// Whatever fails here, the file goes with the stage.
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	s.held, s.file = held{}, nil
}
