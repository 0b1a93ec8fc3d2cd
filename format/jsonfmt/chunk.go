package jsonfmt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/bytescan"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/jsoncol"
	"github.com/weft-data/weft/internal/vector"
)

type span struct{ start, end int }

// chunk is a run of whole records, and the origin of the batch made from them.
type chunk struct {
	*source
	padded []byte // pooled
	// records holds the places of a document's records. Lines need none.
	records  []span
	firstRow int64
	rows     []span // the records that were scanned without a problem
	refs     atomic.Int32

	indexing    sync.Mutex
	blockStarts []int64 // the line at the start of each block of text, as far as was asked
}

func (c *chunk) Retain() { c.refs.Add(1) }

func (c *chunk) Release() {
	if c.refs.Add(-1) == 0 {
		vector.Free(c.padded)
	}
}

func (c *chunk) Size() int { return len(c.padded) }

// Oversized reports whether the records, cut before their width was known, would fill too many cells.
func (c *chunk) Oversized() bool {
	records := int64(len(c.records))
	if !c.isDocument {
		records = lineBreaks(c.padded, 0, len(c.padded)-jsoncol.Padding)
	}
	return records > 1 && c.parser.cells(records, c.padded) > 2*mostCells
}

func (c *chunk) Survey() (*jsoncol.Evidence, error) {
	scanner := c.scanners.Get().(*jsoncol.Scanner)
	defer c.recycle(scanner)
	c.scan(scanner, func(span, *jsoncol.Problem) {})
	return scanner.Survey(), nil
}

func (c *chunk) Parse(plan *jsoncol.Plan) (batch.Batch, *jsoncol.Evidence, error) {
	scanner := c.scanners.Get().(*jsoncol.Scanner)
	defer c.recycle(scanner)
	var rejected []batch.BadRow
	c.scan(scanner, func(record span, problem *jsoncol.Problem) {
		rejected = append(rejected, c.badRow(record, problem))
	})
	columns, faults, evidence, err := scanner.Build(plan)
	if err != nil {
		return batch.Batch{}, evidence, err
	}
	defer columns.Release()
	c.rows = make([]span, scanner.Len())
	for row := range c.rows {
		c.rows[row].start, c.rows[row].end = scanner.Span(row)
	}
	return batch.Batch{RecordBatch: columns, Origin: c, Rejected: rejected}.Reject(faults), evidence, nil
}

// recycle keeps a scanner for the next chunk, unless it has grown huge.
func (c *chunk) recycle(scanner *jsoncol.Scanner) {
	if c.Size() < chunked.HeavyBytes {
		c.scanners.Put(scanner)
	}
}

// scan gives the scanner every record and reports those that it cannot take.
func (c *chunk) scan(scanner *jsoncol.Scanner, report func(span, *jsoncol.Problem)) {
	scanner.Reset(c.padded, c.locate)
	text := c.padded[:len(c.padded)-jsoncol.Padding]
	allUTF8 := bytescan.ASCII(text) || bytescan.ValidUTF8(text)
	settle := func(record span, problem *jsoncol.Problem) {
		if !allUTF8 && !utf8.Valid(text[record.start:record.end]) {
			problem = &jsoncol.Problem{Offset: record.start, Cause: "not valid UTF-8: name the file's encoding with --encoding, as in --encoding windows-1252"}
		}
		if problem != nil {
			scanner.Undo(record.start)
			report(record, problem)
		}
	}
	if c.isDocument {
		for _, record := range c.records {
			_, problem := scanner.Record(record.start)
			settle(record, problem)
		}
		return
	}
	for at := skipSpace(text, 0); at < len(text); at = skipSpace(text, at) {
		if text[at] != '{' && bytes.HasPrefix(text[at:], []byte(byteOrderMark)) {
			at += len(byteOrderMark)
			continue
		}
		end, problem := scanner.Record(at)
		if problem != nil {
			end = lineEnd(text, at)
		}
		settle(span{at, end}, problem)
		at = end
	}
}

func (c *chunk) badRow(record span, problem *jsoncol.Problem) batch.BadRow {
	text := c.padded[record.start:record.end]
	bad := batch.BadRow{Position: c.position(record), Cause: problem.Cause, Record: chunked.RawRecord(text)}
	bad.Value = excerpt(text, problem.Offset-record.start)
	if below := lineBreaks(c.padded, record.start, problem.Offset); below > 0 {
		bad.Cause += fmt.Sprintf(" (on line %d)", bad.Line+below)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		bad.Cause += "; if the file is UTF-16, give --encoding utf-16le"
	}
	if c.parser.dialect == rejects {
		if bad.Cause += mendAdvice; text[0] == '"' && json.Valid(text) {
			bad.Record = slices.Clone(text)
		}
	}
	return bad
}

// excerpt returns the text around an offset.
func excerpt(text []byte, at int) string {
	const around = 35
	start, end := max(at-around, 0), min(max(at, around)+around, len(text))
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for start < end && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return string(text[start:end])
}

func (c *chunk) Position(row int) batch.Position { return c.position(c.rows[row]) }

func (c *chunk) Record(row int) json.RawMessage {
	return jsoncol.AppendCompact(nil, c.padded[c.rows[row].start:c.rows[row].end])
}

func (c *chunk) position(record span) batch.Position {
	at := c.locate(record.start)
	if c.isDocument {
		row, _ := slices.BinarySearchFunc(c.records, record, func(a, b span) int { return a.start - b.start })
		at.Row = c.firstRow + int64(row)
	}
	return at
}

// locate returns the line at an offset.
func (c *chunk) locate(offset int) batch.Position {
	const block = 2 << 10
	c.indexing.Lock()
	defer c.indexing.Unlock()
	for last := len(c.blockStarts) - 1; last < offset/block; last++ {
		c.blockStarts = append(c.blockStarts, c.blockStarts[last]+lineBreaks(c.padded, last*block, (last+1)*block))
	}
	return batch.Position{Source: c.name, Line: c.blockStarts[offset/block] + lineBreaks(c.padded, offset-offset%block, offset)}
}
