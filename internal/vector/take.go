package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Take returns the given rows of a record batch, in the given order.
func Take(record arrow.RecordBatch, rows []int32) arrow.RecordBatch {
	columns := make([]arrow.Array, record.NumCols())
	for c, column := range record.Columns() {
		columns[c] = takeRuns(column, rows)
		defer columns[c].Release()
	}
	return array.NewRecordBatch(record.Schema(), columns, int64(len(rows)))
}

// takeRuns works for every type by joining slices of consecutive rows.
func takeRuns(column arrow.Array, rows []int32) arrow.Array {
	runs := []arrow.Array{array.NewSlice(column, 0, 0)}
	defer runs[0].Release()
	for start, end := 0, 1; start < len(rows); end++ {
		if end == len(rows) || rows[end] != rows[end-1]+1 {
			run := array.NewSlice(column, int64(rows[start]), int64(rows[end-1])+1)
			defer run.Release()
			runs, start = append(runs, run), end
		}
	}
	joined, err := array.Concatenate(runs, memory.DefaultAllocator)
	if err != nil {
		panic(err) // slices of one array always join
	}
	return joined
}
