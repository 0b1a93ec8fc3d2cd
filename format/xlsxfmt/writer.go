package xlsxfmt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/schema"
)

const defaultSheet = "Sheet1"

type writer struct{ sheet string }

func newWriter(options format.WriteOptions) (batch.Writer, error) {
	if options.Compression != "" {
		return nil, errors.New("xlsx has no choice of --compression")
	}
	w := writer{cmp.Or(options.Sheet, defaultSheet)}
	file, err := w.newFile()
	return w, errors.Join(err, file.Close())
}

func (w writer) newFile() (*excelize.File, error) {
	file := excelize.NewFile().SetZipWriter(func(out io.Writer) excelize.ZipWriter { return zip.NewWriter(out) })
	if err := file.SetSheetName(defaultSheet, w.sheet); err != nil {
		return file, fmt.Errorf("a sheet cannot be called %q: %w", w.sheet, err)
	}
	return file, nil
}

// encoder streams rows into a temporary file, which Finish packs.
type encoder struct {
	ctx     context.Context
	out     io.Writer
	file    *excelize.File
	stream  *excelize.StreamWriter
	columns []*column
	styles  map[string]int // by number format
	rows    int64
}

func (w writer) Begin(ctx context.Context, out io.Writer, s schema.Schema) (batch.Encoder, error) {
	if s.Len() > excelize.MaxColumns {
		return nil, fmt.Errorf("a sheet holds %d columns and the table has %d; choose some with --select", excelize.MaxColumns, s.Len())
	}
	e := &encoder{ctx: ctx, out: out, styles: map[string]int{"": 0}}
	var err error
	if e.file, err = w.newFile(); err == nil {
		e.stream, err = e.file.NewStreamWriter(w.sheet)
	}
	if err == nil {
		err = e.writeHeader(s)
	}
	if err != nil {
		e.Discard()
		return nil, err
	}
	return e, nil
}

func (e *encoder) writeHeader(s schema.Schema) error {
	const widest = 60
	bold, err := e.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return err
	}
	names := make([]any, s.Len())
	for i, field := range s.Fields() {
		if cause := misfit([]byte(field.Name), false); cause != "" {
			return fmt.Errorf("the name of column %.80q: %s", field.Name, cause)
		}
		c := newColumn(field)
		names[i], e.columns = excelize.Cell{StyleID: bold, Value: field.Name}, append(e.columns, c)
		// Each width costs excelize a pass over those before it.
		if width := min(max(c.width(), utf8.RuneCountInString(field.Name))+2, widest); i < 1000 {
			err = errors.Join(err, e.stream.SetColWidth(i+1, i+1, float64(width)))
		}
	}
	frozen := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	return errors.Join(err, e.stream.SetPanes(frozen), e.writeRow(names))
}

func (e *encoder) writeRow(cells []any) error {
	e.rows++
	return e.stream.SetRow(cellName(0, e.rows), cells)
}

func (e *encoder) Write(rows batch.Batch) error {
	if e.rows+rows.NumRows() > excelize.TotalRows {
		return fmt.Errorf("a sheet holds %d rows below its header and the table has more; write CSV or Parquet, or fewer rows with --where or --limit",
			excelize.TotalRows-1)
	}
	for i, c := range e.columns {
		c.bind(rows.Column(i))
	}
	cells, values := make([]excelize.Cell, len(e.columns)), make([]any, len(e.columns))
	for row := range int(rows.NumRows()) {
		for i, c := range e.columns {
			content, numberFormat := c.cell(row)
			style, err := e.style(numberFormat)
			if err != nil {
				return err
			}
			if cells[i], values[i] = (excelize.Cell{StyleID: style, Value: content}), &cells[i]; content == nil {
				values[i] = nil
			}
		}
		if err := e.writeRow(values); err != nil {
			return err
		}
	}
	return context.Cause(e.ctx)
}

func (e *encoder) style(numberFormat string) (id int, err error) {
	id, known := e.styles[numberFormat]
	if !known {
		id, err = e.file.NewStyle(&excelize.Style{CustomNumFmt: new(numberFormat)})
		e.styles[numberFormat] = id
	}
	return id, err
}

func (e *encoder) Finish() error {
	defer e.Discard()
	for _, c := range e.columns {
		if notice, ok := c.notice(); ok {
			batch.Notify(e.ctx, notice)
		}
	}
	if err := e.stream.Flush(); err != nil {
		return err
	}
	return e.file.Write(e.out)
}

func (e *encoder) Discard() {
	if e.file != nil {
		_ = e.file.Close() // it only removes temporary files
		e.file = nil
	}
}
