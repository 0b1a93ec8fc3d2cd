package jsonfmt

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/jsoncol"
	"github.com/weft-data/weft/schema"
)

// documentSplitter cuts an input whose records are found by their brackets: in
// arrays, one after another, or under the path that --records gives. It checks
// the syntax around the records and leaves theirs to the workers.
//
// The walk is a coroutine that pauses whenever it has a chunk.
type documentSplitter struct {
	*source
	next  func() (anyChunk, error, bool)
	stop  func()
	yield func(anyChunk, error) bool

	at      int    // how far the walk has come in the window
	records []span // found, and in no chunk yet
	cells   int64  // that they fill
	depth   int
	arrays  int      // how often the path was found
	others  []string // some keys that were met instead
}

var errStopped = errors.New("the splitter was closed")

func newDocumentSplitter(s *source) *documentSplitter {
	d := &documentSplitter{source: s}
	d.next, d.stop = iter.Pull2(func(yield func(anyChunk, error) bool) {
		d.yield = yield
		if err := d.walk(); err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	})
	return d
}

func (d *documentSplitter) Next() (anyChunk, error) {
	if next, err, ok := d.next(); ok {
		return next, err
	}
	return nil, io.EOF
}

func (d *documentSplitter) Close() error {
	d.stop()
	return d.source.Close()
}

func (d *documentSplitter) walk() error {
	path := d.parser.options.Records
	without := 0
	for {
		if _, err := d.peek(); err != nil {
			return err
		}
		if d.at == len(d.text) {
			break
		}
		before := d.arrays
		if err := d.descend(path); err != nil {
			return err
		}
		if d.arrays == before {
			without++
		}
	}
	if d.arrays == 0 && path != "" {
		return fmt.Errorf("%s has nothing at --records %q; its keys are %.40q", d.name, path, d.others)
	}
	if without > 0 {
		batch.Notify(d.ctx, batch.Notice{Topic: "no-records", Message: fmt.Sprintf(
			"%s: %d of its documents have nothing at --records %q and give no rows", d.name, without, path)})
	}
	if len(d.records) == 0 && d.started {
		return nil
	}
	return d.flush()
}

// descend walks over one value, taking the records at a path inside it.
func (d *documentSplitter) descend(path string) error {
	first, err := d.peek()
	if err != nil {
		return err
	}
	if path == "" {
		d.arrays++
	}
	switch {
	case path == "" && first == '[':
		return d.items(']', d.record)
	case path == "" && first == 'n' && d.depth > 0: // null for no records
		return d.skip()
	case path == "" && (first == '{' || d.depth > 0):
		return d.record()
	case first == '[':
		return d.items(']', func() error { return d.descend(path) })
	case first == '{':
		return d.items('}', func() error { return d.member(path) })
	case d.depth > 0:
		return d.skip()
	}
	return d.expected("an object or an array")
}

// items walks over an array or object, calling item for each thing in it.
func (d *documentSplitter) items(closer byte, item func() error) error {
	if d.depth++; d.depth > schema.MaxDepth {
		return d.errorAt(d.at, "values are nested more than %d deep", schema.MaxDepth)
	}
	d.at++
	for first := true; ; first = false {
		next, err := d.peek()
		switch {
		case err != nil:
			return err
		case next == closer:
			d.at++
			d.depth--
			return nil
		case !first && next != ',':
			return d.expected("a comma or " + string(closer))
		case !first:
			d.at++
		}
		if err := item(); err != nil {
			return err
		}
	}
}

func (d *documentSplitter) member(path string) error {
	start, err := d.value()
	if err != nil {
		return err
	}
	var key string
	if json.Unmarshal(d.text[start:d.at], &key) != nil {
		d.at = start
		return d.expected("a key in double quotes")
	}
	if next, err := d.peek(); err != nil {
		return err
	} else if next != ':' {
		return d.expected("a colon")
	}
	d.at++
	if rest, found := strings.CutPrefix(path+".", key+"."); found {
		return d.descend(strings.TrimSuffix(rest, "."))
	}
	whole := d.parser.options.Records
	if key = whole[:len(whole)-len(path)] + key; len(d.others) < 20 && !slices.Contains(d.others, key) {
		d.others = append(d.others, key)
	}
	return d.skip()
}

// skip walks over a value of any size.
func (d *documentSplitter) skip() error {
	switch first, err := d.peek(); {
	case err != nil:
		return err
	case first == '[':
		return d.items(']', d.skip)
	case first == '{':
		return d.items('}', d.skipMember)
	}
	start, err := d.value()
	if err == nil && !json.Valid(d.text[start:d.at]) && !jsoncol.IsNonFinite(d.text[start:d.at]) {
		d.at = start
		return d.expected("a value")
	}
	return err
}

func (d *documentSplitter) skipMember() error {
	if err := d.skip(); err != nil {
		return err
	}
	if next, err := d.peek(); err != nil {
		return err
	} else if next != ':' {
		return d.expected("a colon")
	}
	d.at++
	return d.skip()
}

func (d *documentSplitter) record() error {
	start, err := d.value()
	if err != nil {
		return err
	}
	d.records, d.cells = append(d.records, span{start, d.at}), d.cells+d.parser.cells(1, d.text[start:d.at])
	if d.at >= d.parser.chunkBytes() || d.cells >= mostCells {
		return d.flush()
	}
	return nil
}

// value walks over a value that fits in a record, and returns its start.
func (d *documentSplitter) value() (start int, err error) {
	if _, err := d.peek(); err != nil {
		return 0, err
	}
	for {
		length, whole := jsoncol.ValueLength(d.text[d.at:])
		switch {
		case length > chunked.MaxRecordBytes:
			return 0, d.unfinished(d.tooLong(d.at))
		case length == 0:
			return 0, d.expected("a value")
		case whole:
			start, d.at = d.at, d.at+length
			return start, nil
		case d.ended:
			return 0, d.unfinished(d.errorAt(d.at, "not valid JSON: the file ends inside the value that starts here; was it cut off?"))
		}
		if err := d.fill(max(d.parser.chunkBytes(), d.at+min(2*length+lookAhead, chunked.MaxRecordBytes+1))); err != nil {
			return 0, err
		}
	}
}

// lookAhead is read beyond a chunk to finish its last record.
const lookAhead = 4 << 10

// unfinished explains a value whose brackets never close: by the syntax error
// that threw them off if there is one, and else by fallback.
func (d *documentSplitter) unfinished(fallback error) error {
	if offset, cause := jsoncol.FirstError(d.text[d.at:]); cause != "" {
		return d.errorAt(d.at+offset, "%s", cause)
	}
	return fallback
}

// peek moves to the next byte that is no white space and returns it, or 0 at the
// end of the input. It may cut the window, which changes all offsets.
func (d *documentSplitter) peek() (byte, error) {
	for {
		d.at = skipSpace(d.text, d.at)
		if d.at < len(d.text) {
			return d.text[d.at], nil
		}
		if d.ended {
			return 0, nil
		}
		if d.at > 2*d.parser.chunkBytes() { // of text around the records
			d.at-- // keeps a CR with its LF
			if err := d.flush(); err != nil {
				return 0, err
			}
			d.at++
		}
		if err := d.fill(max(d.parser.chunkBytes(), d.at+lookAhead)); err != nil {
			return 0, err
		}
	}
}

// flush yields the text so far as a chunk.
func (d *documentSplitter) flush() error {
	next := d.newChunk(d.at, lineBreaks(d.text, 0, d.at), d.records)
	d.at, d.cells, d.records = 0, 0, make([]span, 0, len(d.records)+len(d.records)/8)
	if !d.yield(next, nil) {
		return errStopped
	}
	return nil
}

func (d *documentSplitter) expected(what string) error {
	if d.at == len(d.text) {
		return d.errorAt(d.at, "not valid JSON: expected %s, found the end of the file; was it cut off?", what)
	}
	return d.errorAt(d.at, "not valid JSON: expected %s, found %.20q", what, d.text[d.at:lineEnd(d.text, d.at)])
}
