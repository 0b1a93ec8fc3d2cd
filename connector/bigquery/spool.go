package bigquery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	bq "cloud.google.com/go/bigquery"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/parquetfmt"
	"github.com/weft-data/weft/internal/tempfile"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// spool is a write's rows in a temporary Parquet file.
type spool struct {
	// columns are the input's, under names that a load takes. If numbered, one more
	// holds each row's position, since a load keeps no order.
	columns  bq.Schema
	numbered bool
	layout   *arrow.Schema
	file     *os.File
	encoder  batch.Encoder
	rows     int64
}

func newSpool(ctx context.Context, columns bq.Schema, numbered bool) (*spool, error) {
	s := &spool{numbered: numbered}
	renamed := numbered || slices.ContainsFunc(names(columns), func(name string) bool { return !plainName.MatchString(name) })
	for i, column := range columns {
		if s.columns = append(s.columns, bare(column)); renamed {
			s.columns[i].Name = "c" + strconv.Itoa(i+1)
		}
	}
	if numbered {
		s.columns = append(s.columns, &bq.FieldSchema{Name: positionColumn, Type: bq.IntegerFieldType})
	}
	carried := schema.New(fieldsOf(s.columns)...)
	s.layout = vector.ArrowSchema(carried)
	writer, err := parquetfmt.Formats()[0].NewWriter(format.WriteOptions{})
	if err != nil {
		return nil, err
	}
	if s.file, err = tempfile.Create(); err != nil {
		return nil, err
	}
	if s.encoder, err = writer.Begin(ctx, s.file, carried); err != nil {
		return nil, errors.Join(err, s.discard())
	}
	return s, nil
}

const positionColumn = "position"

func (s *spool) write(rows batch.Batch) error {
	n, arrays := int(rows.NumRows()), slices.Clone(rows.Columns())
	if s.numbered {
		column := vector.NewColumn(schema.Int64.Type(), n)
		for i := range int64(n) {
			vector.Append(column, s.rows+i)
		}
		positions := column.Finish()
		defer positions.Release()
		arrays = append(arrays, positions)
	}
	s.rows += int64(n)
	carried := rows.With(array.NewRecordBatch(s.layout, arrays, int64(n)))
	defer carried.Release()
	return s.encoder.Write(carried)
}

func (s *spool) discard() error {
	if s.encoder != nil {
		s.encoder.Discard()
	}
	file := s.file
	s.encoder, s.file = nil, nil
	return tempfile.Discard(file)
}

// load sends the finished file to a table with the given columns. config says how.
func (s *spool) load(ctx context.Context, c connection, columns bq.Schema, config bq.LoadConfig) (*bq.Job, error) {
	info, err := s.file.Stat()
	if err != nil {
		return nil, fmt.Errorf("the rows' temporary file: %w", err)
	}
	return c.run(ctx, func(ctx context.Context, id string) (*bq.Job, error) {
		source := bq.NewReaderSource(io.NewSectionReader(s.file, 0, info.Size()))
		source.SourceFormat, source.Schema = bq.Parquet, columns
		source.ParquetOptions = &bq.ParquetOptions{EnableListInference: true}
		loader := config.Dst.LoaderFrom(source)
		config.Src = source
		loader.LoadConfig, loader.JobID = config, id
		return loader.Run(ctx)
	})
}
