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

	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/storage"
)

// spoolBytes is how much the spool holds in memory. A spill takes twice as much again.
var spoolBytes int64 = 32 << 20

const (
	blockBytes  = 256 << 10 // reading keeps one block of each run in memory
	gatherBytes = 4 << 20   // of one batch for an encoder
)

// spool sorts rows by partition through one file, whatever their number. Each
// time its memory fills, it appends the rows as a run of blocks in the order of
// their partitions. Reading the partitions in that order walks each run once.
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
	if s.held.bytes < spoolBytes {
		return nil
	}
	return s.startSpill()
}

func (s *spool) startSpill() error {
	if err := s.spilling.Wait(); err != nil || s.held.records == nil {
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
	all, err := vector.Concat(h.records)
	if releaseAll(h.records); err != nil {
		return err
	}
	defer all.Release()
	if err := s.create(all.Schema()); err != nil {
		return err
	}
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
	blockRows := max(1, int64(h.rows)*blockBytes/h.bytes)
	s.runs = append(s.runs, run{firstBlock: s.blocks, blockRows: int32(blockRows)})
	for rows := range slices.Chunk(order, int(blockRows)) {
		if err := lend(vector.Take(all, rows), s.writer.Write); err != nil {
			return err
		}
		s.blocks++
	}
	return nil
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
	s.buffer = bufio.NewWriterSize(s.file, 4*blockBytes)
	s.writer, err = ipc.NewFileWriter(s.buffer, ipc.WithSchema(columns))
	return err
}

// seal ends the writing and begins the reading.
func (s *spool) seal() (err error) {
	if err := cmp.Or(s.startSpill(), s.spilling.Wait()); err != nil || s.file == nil {
		return err
	}
	if err := cmp.Or(s.writer.Close(), s.buffer.Flush()); err != nil {
		return err
	}
	s.reader, err = ipc.NewFileReader(s.file)
	return err
}

// read visits a partition's rows in the order in which they were added. It is
// safe for concurrent use.
func (s *spool) read(id int, visit visitor) error {
	var gathered []arrow.RecordBatch
	var size int64
	defer func() { releaseAll(gathered) }()
	deliver := func() error {
		joined, err := vector.Concat(gathered)
		if err != nil {
			return err
		}
		releaseAll(gathered)
		gathered, size = gathered[:0], 0
		return lend(joined, visit)
	}
	for _, e := range s.extents[id] {
		for e.start < e.end {
			if size >= gatherBytes {
				if err := deliver(); err != nil {
					return err
				}
			}
			rows, err := s.slice(e)
			if err != nil {
				return err
			}
			gathered, e.start = append(gathered, rows), e.start+int32(rows.NumRows())
			size += rows.NumRows() * blockBytes / int64(s.runs[e.run].blockRows)
		}
	}
	return deliver()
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
