package vector

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Concat joins one or more record batches of the same schema.
func Concat(records []arrow.RecordBatch) (arrow.RecordBatch, error) {
	first := records[0]
	if len(records) == 1 {
		first.Retain()
		return first, nil
	}
	rows := 0
	for _, record := range records {
		rows += int(record.NumRows())
	}
	parts := make([]arrow.Array, len(records))
	return buildRecord(first.Schema(), rows, func(c int) (arrow.Array, error) {
		for i, record := range records {
			parts[i] = record.Column(c)
		}
		return array.Concatenate(parts, memory.DefaultAllocator)
	})
}

func buildRecord(s *arrow.Schema, rows int, column func(int) (arrow.Array, error)) (arrow.RecordBatch, error) {
	columns, err := BuildEach(s.NumFields(), func(c int) (arrow.Array, error) {
		built, err := column(c)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", s.Field(c).Name, err)
		}
		return built, nil
	})
	if err != nil {
		return nil, err
	}
	return NewRecord(s, columns, rows), nil
}

// BuildEach returns n arrays, or an error and none.
func BuildEach(n int, build func(int) (arrow.Array, error)) (arrays []arrow.Array, err error) {
	arrays = make([]arrow.Array, n)
	for i := range arrays {
		if arrays[i], err = build(i); err != nil {
			ReleaseAll(arrays[:i])
			return nil, err
		}
	}
	return arrays, nil
}
