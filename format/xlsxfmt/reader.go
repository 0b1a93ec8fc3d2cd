// Package xlsxfmt reads and writes Excel workbooks, one sheet at a time.
package xlsxfmt

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/grid"
	"github.com/weft-data/weft/internal/value"
)

// Formats returns the xlsx format.
func Formats() []format.Format {
	return []format.Format{{
		Name: "xlsx", Extensions: []string{"xlsx"}, Untyped: true,
		NewReader: newReader, NewWriter: newWriter, Limits: limits{}, Tables: sheetNames,
	}}
}

type tableReader struct{ options *grid.Options }

func newReader(read format.ReadOptions) (batch.Reader, error) {
	read.ChunkBytes = chunked.ChunkBytes(read.ChunkBytes, 0)
	options, err := grid.NewOptions(read)
	if err != nil {
		return nil, err
	}
	return tableReader{options}, nil
}

func (r tableReader) Read(ctx context.Context, in batch.Input, request batch.Request) (batch.Stream, error) {
	return r.ReadAll(ctx, []batch.Input{in}, request)
}

func (r tableReader) ReadAll(ctx context.Context, inputs []batch.Input, request batch.Request) (batch.Stream, error) {
	return chunked.NewReader(&parser{Options: r.options}).ReadAll(ctx, inputs, request)
}

// parser serves one table. It keeps the last sheet that it read, so that a
// second pass over one workbook does not unpack it again.
type parser struct {
	*grid.Options
	mutex sync.Mutex
	name  string
	last  *area
}

func (p *parser) Split(ctx context.Context, in batch.Input, request batch.Request) (chunked.Splitter[*grid.Evidence, *grid.Plan], error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.last == nil || p.name != in.Name() {
		p.last = nil
		loaded, err := p.load(ctx, in)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name(), err)
		}
		p.name, p.last = in.Name(), loaded
	}
	return newSplitter(p.last, p.Options, request)
}

func (p *parser) load(ctx context.Context, in batch.Input) (*area, error) {
	file, err := in.OpenAt(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	book, err := openWorkbook(file)
	if err != nil {
		return nil, err
	}
	chosen, err := book.choose(p.Sheet)
	if err != nil {
		return nil, err
	}
	cells, err := book.readSheet(ctx, book.cellsOf(chosen), p.ChunkBytes)
	if err != nil {
		return nil, err
	}
	a := &area{sheet: cells, source: in.Name()}
	if others := slices.DeleteFunc(book.names(), func(name string) bool { return name == chosen.Name }); p.Sheet == "" && len(others) > 0 {
		a.choice = fmt.Sprintf("read the sheet %q and not %s; --sheet names the one to read", chosen.Name, value.ListNames(others))
	}
	return a, a.crop(p.Options)
}
