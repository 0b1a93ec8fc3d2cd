package batch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weft-data/weft/internal/tempfile"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// spill keeps batches of differing schemas in a temporary file, until the schema
// that holds them all is known. The zero spill is ready for use.
type spill struct {
	file    *os.File
	schemas []schema.Schema
	parts   []spilled
	rows    int64
}

// spilled is one batch, stored as an Arrow stream of its own.
type spilled struct {
	schema     schema.Schema
	start, end int64
	first      int64 // the number of its first input row, rejected or not
	rejected   []BadRow
}

// spilledOrigin numbers rows around those that were rejected before they were stored.
type spilledOrigin struct {
	Origin
	rejected []BadRow
}

func (o spilledOrigin) Position(row int) Position {
	at := o.Origin.Position(row)
	for _, bad := range o.rejected {
		if bad.Row <= at.Row {
			at.Row++
		}
	}
	return at
}

func (s *spill) add(columns schema.Schema, batches iter.Seq2[Batch, error]) (err error) {
	if s.file == nil {
		if s.file, err = tempfile.Create(); err != nil {
			return err
		}
	}
	s.schemas = append(s.schemas, columns)
	for b, err := range batches {
		if err != nil {
			return err
		}
		part := spilled{schema: columns, first: s.rows + 1, rejected: b.Rejected}
		s.rows += b.Count()
		if len(s.parts) > 0 {
			part.start = s.parts[len(s.parts)-1].end
		}
		writer := ipc.NewWriter(s.file, ipc.WithSchema(b.Schema()))
		if err := errors.Join(writer.Write(b.RecordBatch), writer.Close()); err != nil {
			return err
		}
		if part.end, err = s.file.Seek(0, io.SeekCurrent); err != nil {
			return err
		}
		s.parts = append(s.parts, part)
	}
	return nil
}

func (s *spill) close() error {
	file := s.file
	s.file = nil
	return tempfile.Discard(file)
}

// load returns a part as it was, in the given columns, and the values that they cannot hold.
func (s *spill) load(part spilled, to []schema.Field) (arrow.RecordBatch, []vector.Failure, error) {
	reader, err := ipc.NewReader(io.NewSectionReader(s.file, part.start, part.end-part.start))
	if err != nil {
		return nil, nil, err
	}
	defer reader.Release()
	stored, err := reader.Read()
	if err != nil {
		return nil, nil, err
	}
	return conformRecord(stored, part.schema, to, value.Rules{Reconcile: true, DropExtra: true})
}

// settle returns the columns that hold all parts. Where the common type of a column
// fails a value, times become text and all else json.
func (s *spill) settle(ctx context.Context) ([]schema.Field, error) {
	fields := value.UnionFields(s.schemas)
	for i := range fields {
		if fields[i].Type.Kind == schema.Any && s.onlyTimes(fields[i].Name) {
			fields[i].Type = schema.String.Type()
		}
		field := fields[i]
		parts := slices.DeleteFunc(slices.Clone(s.parts), func(part spilled) bool {
			at := part.schema.Index(field.Name)
			return at < 0 || part.schema.Fields()[at].Type.Equal(field.Type)
		})
		for _, part := range parts {
			record, failures, err := s.load(part, fields[i:i+1])
			if err != nil {
				return nil, err
			}
			record.Release()
			if len(failures) == 0 {
				continue
			}
			if fields[i].Type = schema.Any.Type(); field.Type.Kind.HasUnit() {
				fields[i].Type = schema.String.Type()
				notifyTimesAsText(ctx, field.Name)
			}
			break
		}
		if fields[i].Type.Kind == schema.Any {
			fields[i].Type = schema.JSON.Type()
		}
	}
	return fields, nil
}

// onlyTimes reports whether a column holds times of one kind, some of which are text already.
func (s *spill) onlyTimes(name string) bool {
	kind := schema.Null
	return !slices.ContainsFunc(s.schemas, func(part schema.Schema) bool {
		at := part.Index(name)
		if at < 0 {
			return false
		}
		own := part.Fields()[at].Type.Kind
		if own == schema.Null || own == schema.String && value.HasTimesAsText(part.Fields()[at]) {
			return false
		}
		kind = cmp.Or(kind, own)
		return own != kind || !own.HasUnit()
	})
}

// stream returns all parts under one schema. Closing it removes the file.
func (s *spill) stream(ctx context.Context) (Stream, error) {
	fields, err := s.settle(ctx)
	if err != nil {
		return nil, err
	}
	columns := schema.New(fields...)
	return NewStream(columns, func(yield func(Batch, error) bool) {
		for _, part := range s.parts {
			record, _, err := s.load(part, fields) // settle has seen that every value fits
			if err != nil {
				yield(Batch{}, err)
				return
			}
			b := Batch{RecordBatch: record, Rejected: part.rejected, Origin: spilledOrigin{RowOrigin("", part.first, columns, record), part.rejected}}
			if !lend(b, yield) {
				return
			}
		}
	}, s.close), nil
}
