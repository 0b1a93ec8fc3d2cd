// Package textout writes batches as rows of text, formatted on every core and
// kept in order. The CSV and JSON writers say only how a row is spelled.
package textout

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
)

// Layout says how a file is spelled.
type Layout struct {
	Header, Footer string
	// Line says how each of some rows is spelled.
	Line func(arrow.RecordBatch) vector.Line
	// Separator is the length of a text that starts every row and that the
	// file's first row goes without.
	Separator int
}

const (
	// pieceBytes is the text that one task aims at: it is still in the cache when it is written.
	pieceBytes = 512 << 10
	// leastRows repays the making of a formatter for each column.
	leastRows = 64
)

type encoder struct {
	Layout
	ctx      context.Context
	out      io.Writer
	queue    *parallel.Queue[piece]
	rowBytes int // in the last piece written; 0 before the first
}

// piece is the pooled text of some rows.
type piece struct {
	text []byte
	rows int
}

// Begin writes the header and returns the encoder for the rest.
func Begin(ctx context.Context, out io.Writer, layout Layout) (batch.Encoder, error) {
	e := &encoder{Layout: layout, ctx: ctx, out: out}
	e.queue = parallel.NewQueue(ctx, e.deliver, func(p piece) { vector.Free(p.text) })
	if err := e.writeString(layout.Header); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *encoder) Write(b batch.Batch) error {
	for start := int64(0); start < b.NumRows(); {
		if err := context.Cause(e.ctx); err != nil {
			return err
		}
		end := e.pieceEnd(start, b.NumRows())
		rows := b.NewSlice(start, end)
		size := e.rowBytes * int(end-start)
		if err := e.queue.Go(func() (piece, error) { return e.format(rows, min(size, 2*pieceBytes)), nil }); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// pieceEnd divides the remaining rows evenly.
func (e *encoder) pieceEnd(start, total int64) int64 {
	rows := int64(leastRows)
	if e.rowBytes > 0 {
		rows = max(rows, int64(pieceBytes/e.rowBytes))
	}
	rows = (total - start) / max((total-start)/rows, 1)
	return min(start+(rows+7)&^7, total) // rows are spelled several at a time
}

// format takes over rows.
func (e *encoder) format(rows arrow.RecordBatch, size int) piece {
	defer rows.Release()
	n := int(rows.NumRows())
	return piece{e.Line(rows).AppendRows(vector.Alloc(size + size/2)[:0], n), n}
}

func (e *encoder) deliver(p piece) error {
	text := p.text
	if e.rowBytes == 0 {
		text = text[e.Separator:]
	}
	e.rowBytes = len(p.text)/p.rows + 1
	_, err := e.out.Write(text)
	return err
}

func (e *encoder) Finish() error {
	if err := e.queue.Wait(); err != nil {
		return err
	}
	return e.writeString(e.Footer)
}

func (e *encoder) Discard() { e.queue.Discard() }

func (e *encoder) writeString(text string) (err error) {
	if text != "" {
		_, err = io.WriteString(e.out, text)
	}
	return err
}
