package sqldb

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// decoder turns chunks into batches, on any goroutine.
type decoder struct {
	*reading
	storers []storer
	layout  *arrow.Schema
}

func (d *decoder) decode(rows chunk) (batch.Batch, error) {
	columns := make([]*vector.Column, len(d.types))
	for i, t := range d.types {
		columns[i] = vector.NewColumn(t, rows.rows)
	}
	var faults []batch.Fault
	var c cell
	rest := rows.data
	for row := range rows.rows {
		for i, column := range columns {
			rest = c.cut(rest)
			if err := d.storers[i].store(column, &c); err != nil {
				column.AppendNull()
				faults = append(faults, d.fault(row, i, &c, err))
			}
		}
	}
	all := batch.Batch{RecordBatch: vector.FinishRecord(d.layout, columns, rows.rows), Origin: newOrigin(d.reading, rows)}
	defer all.Release()
	return all.Reject(faults), nil
}

func (d *decoder) fault(row, column int, c *cell, err error) batch.Fault {
	cause := fmt.Sprintf("cannot be read as %s: %v; convert it with CAST or NULLIF in --query", d.field(column).Type, err)
	if parsing, ok := errors.AsType[parseError](err); ok {
		cause = parsing.Error()
	}
	return batch.Fault{Row: row, Column: d.columns[column].Name, Value: string(c.appendText(nil, d.columns[column].Type)), Cause: cause}
}

// origin traces rows to the cells that they came from.
type origin struct {
	*reading
	chunk
	starts func() [][]byte
	users  *atomic.Int32
}

func newOrigin(r *reading, rows chunk) origin {
	users := new(atomic.Int32)
	users.Add(1)
	return origin{r, rows, sync.OnceValue(func() (starts [][]byte) {
		var c cell
		for rest := rows.data; len(rest) > 0; {
			starts = append(starts, rest)
			for range r.columns {
				rest = c.cut(rest)
			}
		}
		return starts
	}), users}
}

func (o origin) Position(row int) batch.Position {
	return batch.Position{Source: o.source, Row: o.first + int64(row) + 1}
}

func (o origin) Record(row int) json.RawMessage {
	var c cell
	record, rest, separator := []byte{}, o.starts()[row], byte('{')
	for i, column := range o.columns {
		record = append(value.AppendQuoted(append(record, separator), []byte(column.Name)), ':')
		if rest, separator = c.cut(rest), ','; o.types[i].Kind == schema.JSON && json.Valid(c.text()) {
			record = append(record, c.bytes...)
		} else {
			record = c.appendJSON(record, column.Type)
		}
	}
	return append(record, '}')
}

func (o origin) Retain() { o.users.Add(1) }

func (o origin) Release() {
	if o.users.Add(-1) == 0 {
		o.free()
	}
}
