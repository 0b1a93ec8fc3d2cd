// Package jsonfmt reads and writes JSON and JSON Lines, and reads rejects files.
package jsonfmt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"golang.org/x/text/encoding"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/jsoncol"
	"github.com/weft-data/weft/internal/value"
)

// Formats returns json, jsonl, and the read-only format of rejects files.
func Formats() []format.Format {
	return []format.Format{
		{Name: "json", Extensions: []string{"json"}, Text: true, NewReader: document.newReader, NewWriter: NewWriter},
		{Name: "jsonl", Extensions: []string{"jsonl", "ndjson"}, Text: true, NewReader: lines.newReader, NewWriter: NewLinesWriter},
		{Name: "rejects", Text: true, NewReader: rejects.newReader},
	}
}

// dialect is the layout that a format's name promises. Files often break the
// promise, so it decides only what their first bytes leave open.
type dialect int

const (
	document dialect = iota
	lines
	rejects
)

type (
	anyChunk    = chunked.Chunk[*jsoncol.Evidence, *jsoncol.Plan]
	anySplitter = chunked.Splitter[*jsoncol.Evidence, *jsoncol.Plan]
)

func (d dialect) newReader(options format.ReadOptions) (batch.Reader, error) {
	named, err := chunked.Encoding(options.Encoding)
	if err != nil {
		return nil, err
	}
	if d != rejects {
		options.Decimal = "" // JSON has one spelling of numbers
	}
	locale, err := value.NewLocale(options.Decimal, options.DateFormat)
	if err != nil {
		return nil, err
	}
	return chunked.NewReader(&parser{dialect: d, options: options, encoding: named, locale: locale}), nil
}

type parser struct {
	dialect  dialect
	options  format.ReadOptions
	encoding encoding.Encoding
	locale   value.Locale
	width    atomic.Int64 // of the latest plan
	element  atomic.Int64 // the width of its widest list
	commas   atomic.Bool  // a rejects file has said that its source may have decimal commas
}

func (p *parser) typing(request batch.Request) jsoncol.Options {
	locale := p.locale
	locale.Semicolons = p.commas.Load()
	return jsoncol.Options{Request: request, Text: p.options.Text, Untyped: p.dialect == rejects, Nulls: p.options.Nulls, Locale: locale}
}

func (p *parser) Merge(total, later *jsoncol.Evidence) (*jsoncol.Evidence, error) {
	total.Merge(later)
	return total, total.CheckColumns()
}

func (p *parser) Plan(evidence *jsoncol.Evidence, request batch.Request) (*jsoncol.Plan, error) {
	plan, err := jsoncol.NewPlan(evidence, p.typing(request))
	if err == nil {
		p.width.Store(int64(plan.Width()))
		p.element.Store(int64(plan.ElementWidth()))
	}
	return plan, err
}

func (p *parser) chunkBytes() int {
	return chunked.ChunkBytes(p.options.ChunkBytes, int(p.width.Load()))
}

// mostCells bounds a chunk. Its bytes do not bound a batch's size, since a key
// that an object lacks takes no text but still fills a cell.
const mostCells = 4 << 20

// cells estimates how many cells some records fill.
func (p *parser) cells(records int64, text []byte) int64 {
	const assumedWidth, narrow = 512, 16
	cells := records * cmp.Or(p.width.Load(), assumedWidth)
	if width := p.element.Load(); width > narrow { // then any object may be such an element
		cells += width * int64(bytes.Count(text, []byte{'{'}))
	}
	return cells
}

// source is one pass over one input.
type source struct {
	window
	ctx        context.Context
	parser     *parser
	request    batch.Request
	isDocument bool
	scanners   sync.Pool
	started    bool // it has given a chunk
	rows       int64
}

func (p *parser) Split(ctx context.Context, in batch.Input, request batch.Request) (anySplitter, error) {
	text, err := chunked.OpenText(ctx, in, p.encoding)
	if err != nil {
		return nil, err
	}
	s := &source{window: window{in: text, name: in.Name(), line: 1}, ctx: ctx, parser: p, request: request}
	s.scanners.New = func() any {
		options := p.typing(request)
		options.Input = s.name
		return jsoncol.NewScanner(options, s.isDocument)
	}
	if err := s.findLayout(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if s.isDocument {
		return newDocumentSplitter(s), nil
	}
	return lineSplitter{s}, nil
}

// findLayout decides by the first bytes whether each line is a record.
func (s *source) findLayout() error {
	const headBytes = 64 << 10
	if err := s.fill(headBytes); err != nil {
		return err
	}
	head := s.text[skipSpace(s.text, 0):]
	switch {
	case s.parser.dialect == rejects:
		s.parser.commas.CompareAndSwap(false, bytes.Contains(head, commaMark))
	case len(head) == 0 && s.ended:
		// A failed export leaves such a file, but JSON Lines has no other way to spell no rows.
		if s.parser.dialect == document {
			return fmt.Errorf("%s is empty", s.name)
		}
		if !s.parser.options.KeepEmptyRows {
			return fmt.Errorf("%s is empty; --keep-empty-rows reads it as a table of no rows", s.name)
		}
	case s.parser.options.Records != "":
		s.isDocument = true
	case bytes.HasPrefix(head, []byte("[")):
		s.isDocument = s.parser.dialect == document || opensRecords(head)
	case bytes.HasPrefix(head, []byte("{")):
		s.isDocument = spansLines(head, s.ended)
		if !s.isDocument && isReject(head[:lineEnd(head, 0)]) {
			batch.Notify(s.ctx, batch.Notice{Topic: "rejects-file", Message: s.name + " looks like a rejects file; --from rejects loads its records"})
		}
	}
	return nil
}

// opensRecords reports whether the array that starts head is empty or starts with an object.
func opensRecords(head []byte) bool {
	inside := head[skipSpace(head, 1):]
	return len(inside) > 0 && (inside[0] == '{' || inside[0] == ']')
}

// spansLines tells an object that is spread over lines from a first line that is
// merely malformed.
func spansLines(head []byte, ended bool) bool {
	end := lineEnd(head, 0)
	length, whole := jsoncol.ValueLength(head)
	switch {
	case length <= end || skipSpace(head, end) == len(head):
		return false
	case skipSpace(head, 1) > end: // the brace has its line to itself
		return true
	case ended && !whole:
		return false
	}
	_, cause := jsoncol.FirstError(head)
	return whole || cause == ""
}

// newChunk cuts off the text up to an end, which holds the given number of line breaks.
func (s *source) newChunk(end int, breaks int64, records []span) anyChunk {
	c := &chunk{source: s, records: records, firstRow: s.rows + 1, blockStarts: []int64{s.line}}
	c.padded = s.cut(end, breaks)
	if s.parser.dialect == rejects {
		c.padded = unwrapRejects(c.padded, s.request)
	}
	c.refs.Store(1)
	s.started, s.rows = true, s.rows+int64(len(records))
	return c
}
