package csvfmt

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/grid"
)

// file is what the chunks of one input share.
type file struct {
	dialect
	name    string
	options *grid.Options
	header  *grid.Header
	notices []batch.Notice
}

// Split reads an input up to its first row of data.
func (p *parser) Split(ctx context.Context, in batch.Input, request batch.Request) (chunked.Splitter[*grid.Evidence, *grid.Plan], error) {
	text, err := chunked.OpenText(ctx, in, p.encoding)
	if err != nil {
		return nil, err
	}
	s := &splitter{file: &file{dialect: p.dialect, name: in.Name(), options: p.Options}, input: text, line: 1, records: unlimited}
	if err := s.start(p, request); err != nil {
		_ = s.Close() // the first error is the one to report
		return nil, err
	}
	return s, nil
}

const (
	unlimited   = math.MaxInt64
	sampleBytes = 32 << 10
)

func (s *splitter) start(p *parser, request batch.Request) error {
	if err := s.fill(sampleBytes); err != nil {
		return err
	}
	if named, length := namedDelimiter(s.text); isDelimiter(named) && !s.clashes(named) {
		s.delimiter = cmp.Or(s.delimiter, named)
		s.drop(length)
	}
	if !beliesName(s.text[:min(len(s.text), sampleBytes)], p.implied) {
		s.delimiter = cmp.Or(s.delimiter, p.implied)
	}
	if err := s.skipTop(p); err != nil {
		return err
	}
	top, err := s.sample(p, p.rowsInRange())
	if err != nil {
		return err
	}
	if err := s.findHeader(top, request); err != nil {
		return err
	}
	if rows := s.header.Rows; rows > 0 && top.isSpaced(rows-1, s.text) {
		s.spaced = true
		if top, err = s.sample(p, p.rowsInRange()); err != nil {
			return err
		}
		if err := s.findHeader(top, request); err != nil {
			return err
		}
	}
	s.drop(top.starts[s.header.Rows])
	if p.LastRow > 0 {
		s.records = p.rowsInRange() - int64(s.header.Rows)
	}
	return nil
}

// rowsInRange returns how many records the options allow, the header included.
func (p *parser) rowsInRange() int64 {
	if p.LastRow == 0 {
		return unlimited
	}
	return p.LastRow - max(p.FirstRow-1, 0)
}

// skipTop goes to the first row that the options allow. A range counts records,
// as a spreadsheet does. A header row counts lines, whatever quotes they hold.
func (s *splitter) skipTop(p *parser) error {
	counting, skip := dialect{quote: absent, escape: absent}, p.FirstRow-s.line
	if p.Range != "" {
		top, err := s.sample(p, unlimited)
		if err != nil {
			return err
		}
		counting, skip = top.dialect, p.FirstRow-1
	}
	for skip > 0 {
		length, count := counting.skipRecords(s.text, skip)
		s.drop(length)
		if skip -= count; s.ended {
			break
		}
		if len(s.text) > chunked.MaxRecordBytes {
			return s.tooLong()
		}
		if err := s.fill(2*len(s.text) + sampleBytes); err != nil {
			return err
		}
	}
	return nil
}

// sample reads enough rows to tell the dialect and the header. How much that is
// depends on the text alone.
func (s *splitter) sample(p *parser, rows int64) (*sample, error) {
	const enoughRows, enoughBytes = grid.SampleRows / 2, 1 << 20
	for size := sampleBytes; ; size = min(4*size, longestRecord) {
		if err := s.fill(size); err != nil {
			return nil, err
		}
		complete := s.ended && len(s.text) <= size
		top := p.sniff(s.dialect, s.text[:min(size, len(s.text))], complete, rows, s.position())
		switch {
		case complete, int64(len(top.rows)) == rows, top.filled >= enoughRows,
			size >= enoughBytes && (top.filled > 0 || len(top.rows) > enoughRows):
			return top, nil
		case size == longestRecord:
			return nil, s.tooLong()
		}
	}
}

func (s *splitter) findHeader(top *sample, request batch.Request) (err error) {
	s.dialect = top.dialect
	if top.rival != "" {
		s.notices = append(s.notices, batch.Notice{Topic: "delimiter", Message: fmt.Sprintf(
			"%s: took %q as the delimiter, though %q fits as well; --delimiter decides", s.name, top.delimiter, top.rival)})
	}
	rows := top.rows
	if s.options.Columns > 0 {
		rows = slices.Clone(rows)
		for i := range rows {
			from, to := s.keptCells(len(rows[i].Cells))
			rows[i].Cells = rows[i].Cells[from:to]
		}
	}
	s.header, err = s.options.FindHeader(grid.Sample{Source: s.name, Rows: rows, Semicolons: s.delimiter == ";"}, request)
	above := len(rows)
	if err == nil {
		above = s.header.Rows
	}
	return cmp.Or(s.checkTop(top, above), err)
}

// checkTop refuses a header that cannot be split. A title above it may have stray quotes.
func (s *splitter) checkTop(top *sample, rows int) error {
	if len(top.rows) > 0 && bytes.IndexByte(s.text[:top.starts[1]], 0) >= 0 {
		return fmt.Errorf("%s: has NUL bytes, so it is not UTF-8 text; name its encoding with --encoding, as in utf-16le, or its format with --from, as in csv.gz or xlsx", top.rows[0].Position)
	}
	for i, why := range top.flaws[:rows] {
		if why != sound && (why != textAfterQuote || i == rows-1) {
			return fmt.Errorf("%s: %s", top.rows[i].Position, s.explain(why, s.text[top.starts[i]:top.starts[i+1]]))
		}
	}
	return nil
}

// keptCells returns the part of a record's cells that the user's range keeps.
func (f *file) keptCells(cells int) (from, to int) {
	if f.options.Columns == 0 {
		return 0, cells
	}
	return min(f.options.FirstColumn, cells), min(f.options.FirstColumn+f.options.Columns, cells)
}
