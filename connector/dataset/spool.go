package dataset

import (
	"bufio"
	"os"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/storage"
)

// spoolBytes is how much the spool holds in memory. Sorting it takes as much again.
var spoolBytes int64 = 48 << 20

const (
	blockBytes  = 256 << 10 // reading keeps one block of each run in memory
	gatherBytes = 4 << 20   // of one batch for an encoder
)

// spool sorts rows by partition through one file, whatever their number. Each
// time its memory fills, it appends the rows as a run of blocks in the order of
// their partitions. Reading the partitions in that order walks each run once.
type spool struct {
	stage storage.Stage

	held      []arrow.RecordBatch
	heldBytes int64
	heldRows  int32
	picks     [][]int32 // by partition: its rows among all that are held

	path    string
	draft   storage.Draft
	buffer  *bufio.Writer
	writer  *ipc.FileWriter
	blocks  int32
	runs    []run
	extents [][]extent // by partition

	mu     sync.Mutex // for reading
	file   *os.File
	reader *ipc.FileReader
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
	if len(s.held) == 0 || s.held[len(s.held)-1] != record {
		record.Retain()
		s.held = append(s.held, record)
		s.heldRows += int32(record.NumRows())
		// Counting each row and each column bounds narrow rows and small batches too.
		s.heldBytes += columnar.Size(record) + 8*record.NumRows() + 512*record.NumCols()
	}
	for len(s.picks) <= id {
		s.picks, s.extents = append(s.picks, nil), append(s.extents, nil)
	}
	first := s.heldRows - int32(record.NumRows())
	for _, row := range rows {
		s.picks[id] = append(s.picks[id], first+row)
	}
}

func (s *spool) spillIfFull() error {
	if s.heldBytes < spoolBytes {
		return nil
	}
	return s.spill()
}

func (s *spool) spill() error {
	all, err := vector.Concat(s.held)
	if err != nil {
		return err
	}
	defer all.Release()
	blockRows := max(1, int64(s.heldRows)*blockBytes/s.heldBytes)
	order := make([]int32, 0, s.heldRows)
	for id, rows := range s.picks {
		if len(rows) > 0 {
			s.extents[id] = append(s.extents[id], extent{int32(len(s.runs)), int32(len(order)), int32(len(order) + len(rows))})
			order, s.picks[id] = append(order, rows...), nil
		}
	}
	s.release()
	if err := s.create(all.Schema()); err != nil {
		return err
	}
	s.runs = append(s.runs, run{firstBlock: s.blocks, blockRows: int32(blockRows)})
	for rows := range slices.Chunk(order, int(blockRows)) {
		if err := lend(vector.Take(all, rows), s.writer.Write); err != nil {
			return err
		}
		s.blocks++
	}
	return nil
}

func (s *spool) release() {
	releaseAll(s.held)
	s.held, s.heldBytes, s.heldRows = nil, 0, 0
}

func releaseAll(records []arrow.RecordBatch) {
	for _, record := range records {
		record.Release()
	}
}

func (s *spool) create(columns *arrow.Schema) (err error) {
	if s.draft != nil {
		return nil
	}
	if s.path, s.draft, err = s.stage.Create(); err != nil {
		return err
	}
	s.buffer = bufio.NewWriterSize(s.draft, 4*blockBytes)
	s.writer, err = ipc.NewFileWriter(s.buffer, ipc.WithSchema(columns))
	return err
}

// seal ends the writing and begins the reading.
func (s *spool) seal() (err error) {
	if s.held != nil {
		if err := s.spill(); err != nil {
			return err
		}
	}
	if s.draft == nil {
		return nil
	}
	for _, finish := range []func() error{s.writer.Close, s.buffer.Flush, s.draft.Publish} {
		if err := finish(); err != nil {
			return err
		}
	}
	if s.file, err = os.Open(s.path); err != nil {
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
	s.release()
	for i := range s.runs {
		s.runs[i].forget()
	}
	// Whatever fails here, the file goes with the stage.
	if s.file != nil {
		_ = s.file.Close()
	}
	if s.draft != nil {
		_ = s.draft.Discard()
		_ = os.Remove(s.path)
	}
	s.file, s.draft = nil, nil
}
