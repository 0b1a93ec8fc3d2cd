package dataset

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/columnar"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/vector"
)

// held is the spool's rows in memory.
type held struct {
	records      []arrow.RecordBatch
	bytes        int64
	owners       []byte // pooled: the partition of each row of all records, or notSpooled
	first, parts int32  // they are among this many, from the first on
}

const notSpooled = -1

// add keeps a record for the rows of some runs.
func (s *spool) add(record arrow.RecordBatch, runs []route.Run, spooled func(id int32) bool) {
	h := &s.held
	record.Retain()
	h.records = append(h.records, record)
	// Counting each row and each column bounds narrow rows and small batches too.
	h.bytes += columnar.Size(record) + 8*record.NumRows() + 512*record.NumCols()
	before, size := len(h.owners), 4*int(record.NumRows())
	h.owners = vector.Grow(h.owners, size)[:before+size]
	owners := vector.View[int32](h.owners[before:])
	for _, run := range runs {
		owner := int32(notSpooled)
		if spooled(run.Group) {
			owner = run.Group
			h.cover(owner)
		}
		for row := run.Start; row < run.End; row++ {
			owners[row] = owner
		}
	}
}

func (h *held) cover(id int32) {
	if h.parts == 0 {
		h.first = id
	}
	end := max(h.first+h.parts, id+1)
	h.first = min(h.first, id)
	h.parts = end - h.first
}

func (h *held) release() {
	releaseAll(h.records)
	vector.Free(h.owners)
}

func (h *held) isFull() bool {
	if h.bytes < spoolBytes {
		return false
	}
	forColumns, forParts := h.records[0].NumCols()*eachRunBytes, int64(h.parts)*eachRunBytes
	return h.bytes >= max(min(forColumns, 6*spoolBytes), min(forParts, 5*spoolBytes/2))
}

// sort takes over the rows and returns them as a run. It goes column by
// column, so that what it picks from stays in the processor's cache.
func (h *held) sort() (_ arrow.RecordBatch, bounds []int32, _ error) {
	defer h.release()
	buffer := vector.Alloc(len(h.owners))
	defer vector.Free(buffer)
	order, bounds := h.order(vector.View[int32](buffer))
	layout, parts := h.records[0].Schema(), make([]arrow.Array, len(h.records))
	columns := make([]arrow.Array, layout.NumFields())
	for c := range columns {
		for i, record := range h.records {
			parts[i] = record.Column(c)
		}
		joined, err := array.Concatenate(parts, vector.Pool) // it overwrites all that it allocates
		if err != nil {
			return nil, nil, err
		}
		columns[c] = vector.TakeArray(joined, order)
		joined.Release()
		defer columns[c].Release()
	}
	return array.NewRecordBatch(layout, columns, int64(len(order))), bounds, nil
}

// order lists the rows by partition, in room.
func (h *held) order(room []int32) (order, bounds []int32) {
	owners, next := vector.View[int32](h.owners), make([]int32, h.parts+2)
	for _, id := range owners {
		if id != notSpooled {
			next[id-h.first+2]++
		}
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	// Each partition's place starts where its rows do, and ends where the next one's do.
	for row, id := range owners {
		if id != notSpooled {
			room[next[id-h.first+1]] = int32(row)
			next[id-h.first+1]++
		}
	}
	return room[:next[h.parts]], next[:h.parts+1]
}

func releaseAll(records []arrow.RecordBatch) {
	for _, record := range records {
		record.Release()
	}
}
