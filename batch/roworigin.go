package batch

import (
	"encoding/json"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// RowOrigin returns the origin of rows that come typed and have no lines.
// firstRow, counted from 1, is the number of the record's first row in the source.
// The origin holds its own reference to record, which [Batch.Release] drops.
func RowOrigin(source string, firstRow int64, s schema.Schema, record arrow.RecordBatch) Origin {
	record.Retain()
	return rowOrigin{record, source, firstRow, s}
}

type rowOrigin struct {
	arrow.RecordBatch
	source   string
	firstRow int64
	schema   schema.Schema
}

func (o rowOrigin) Position(row int) Position {
	return Position{Source: o.source, Row: o.firstRow + int64(row)}
}

func (o rowOrigin) Record(row int) json.RawMessage {
	return vector.RecordJSON(o.schema, o.RecordBatch, row)
}
