package dataset

import (
	"bufio"
	"cmp"
	"os"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"golang.org/x/sync/errgroup"

	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/storage"
)

// spoolBytes is how much the spool holds in memory. A spill takes twice as much again.
var spoolBytes int64 = 24 << 20

// Reading keeps one block of each run in memory. Each column costs something in
// every block and extent, so a wide table has larger blocks and longer runs.
const (
	leastBlockBytes  = 256 << 10
	columnBlockBytes = 1 << 10
	columnRunBytes   = 32 << 10
)

// spool sorts rows by partition through one file, whatever their number. Each
// time its memory fills, it appends the rows as a run of blocks in the order of
// their partitions. Reading the partitions in that order walks each run once.
// The last run stays in memory, as one block.
type spool struct {
	stage storage.Stage
	held  held

	// One spill at a time runs in the background, and owns all that follows.
	spilling errgroup.Group
	file     *os.File
	buffer   *bufio.Writer
	writer   *ipc.FileWriter
	blocks   int32
	runs     []run
	extents  [][]extent // by partition

	mu     sync.Mutex // for reading
	reader *ipc.FileReader
}

// held is the rows in memory.
type held struct {
	records []arrow.RecordBatch
	bytes   int64
	rows    int32
	picks   [][]int32 // by partition: its rows among those of all records
}

// run is rows in consecutive blocks of equal length.
type run struct {
	firstBlock, blockRows int32
	cached                arrow.RecordBatch
	cachedBlock           int32
}

// extent is one partition's rows in a run.
type extent struct{ run, start, end int32 }

// add keeps some of a record's rows for a partition. Calls for one record are consecutive.
func (s *spool) add(record arrow.RecordBatch, id int, rows []int32) {
	h := &s.held
	if len(h.records) == 0 || h.records[len(h.records)-1] != record {
		record.Retain()
		h.records = append(h.records, record)
		h.rows += int32(record.NumRows())
		// Counting each row and each column bounds narrow rows and small batches too.
		h.bytes += columnar.Size(record) + 8*record.NumRows() + 512*record.NumCols()
	}
	for len(h.picks) <= id {
		h.picks = append(h.picks, nil)
	}
	first := h.rows - int32(record.NumRows())
	for _, row := range rows {
		h.picks[id] = append(h.picks[id], first+row)
	}
}

func (s *spool) spillIfFull() error {
	if h := s.held; h.bytes < spoolBytes || h.bytes < min(h.records[0].NumCols()*columnRunBytes, 2*spoolBytes) {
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
	sorted, err := s.sort(h)
	if err != nil {
		return err
	}
	defer sorted.Release()
	if err := s.create(sorted.Schema()); err != nil {
		return err
	}
	blockBytes := max(leastBlockBytes, sorted.NumCols()*columnBlockBytes)
	blockRows := max(1, sorted.NumRows()*blockBytes/h.bytes)
	s.runs = append(s.runs, run{firstBlock: s.blocks, blockRows: int32(blockRows)})
	for start := int64(0); start < sorted.NumRows(); start += blockRows {
		if err := lend(sorted.NewSlice(start, min(start+blockRows, sorted.NumRows())), s.writer.Write); err != nil {
			return err
		}
		s.blocks++
	}
	return nil
}

// sort takes over held rows and returns them as the next run. It goes column by
// column, so that what it picks from stays in the processor's cache.
func (s *spool) sort(h held) (arrow.RecordBatch, error) {
	defer releaseAll(h.records)
	order := make([]int32, 0, h.rows)
	for id, rows := range h.picks {
		if id == len(s.extents) {
			s.extents = append(s.extents, nil)
		}
		if len(rows) > 0 {
			s.extents[id] = append(s.extents[id], extent{int32(len(s.runs)), int32(len(order)), int32(len(order) + len(rows))})
			order = append(order, rows...)
		}
	}
	layout, parts := h.records[0].Schema(), make([]arrow.Array, len(h.records))
	columns := make([]arrow.Array, layout.NumFields())
	for c := range columns {
		for i, record := range h.records {
			parts[i] = record.Column(c)
		}
		joined, err := array.Concatenate(parts, vector.Pool) // it overwrites all that it allocates
		if err != nil {
			return nil, err
		}
		columns[c] = vector.TakeArray(joined, order)
		joined.Release()
		defer columns[c].Release()
	}
	return array.NewRecordBatch(layout, columns, int64(len(order))), nil
}

func releaseAll(records []arrow.RecordBatch) {
	for _, record := range records {
		record.Release()
	}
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
	s.buffer = bufio.NewWriterSize(s.file, 4*leastBlockBytes)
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
		last, err := s.sort(h)
		if err != nil {
			return err
		}
		s.runs = append(s.runs, run{blockRows: int32(last.NumRows()), cached: last})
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
	for _, e := range s.extents[id] {
		for e.start < e.end {
			rows, err := s.slice(e)
			if err != nil {
				return err
			}
			e.start += int32(rows.NumRows())
			if err := lend(rows, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// slice returns as much of an extent as lies in its first block.
func (s *spool) slice(e extent) (arrow.RecordBatch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &s.runs[e.run]
	block, start := r.firstBlock+e.start/r.blockRows, e.start%r.blockRows
	if r.cached == nil || r.cachedBlock != block {
		rows, err := s.reader.RecordBatchAt(int(block))
		if err != nil {
			return nil, err
		}
		r.forget()
		r.cached, r.cachedBlock = rows, block
	}
	return r.cached.NewSlice(int64(start), min(int64(start+e.end-e.start), r.cached.NumRows())), nil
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
	releaseAll(s.held.records)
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
