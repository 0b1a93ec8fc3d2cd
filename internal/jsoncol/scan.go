package jsoncol

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Padding is how many zero bytes must follow a scanner's text. They end every
// token, so the scanner reads whole words and never tests for the end.
const Padding = value.Slack

// Problem is why a record could not be scanned.
type Problem struct {
	Offset int
	Cause  string
}

// Scanner collects the records of one text at a time. It is not safe for
// concurrent use, and is faster on a text that resembles the one before.
type Scanner struct {
	options   Options
	multiline bool
	closed    bool   // a struct has its declared fields, under their declared names, and no others
	text      []byte // with its padding
	locate    func(offset int) batch.Position
	inputs    []string // for the evidence, if it matters which inputs have a key
	root      *node
	undone    bool // a record of this text was dropped
	depth     int
	problem   Problem
	openKeys  [][]byte // of the unfinished objects that have no fields to reveal a repeat
	decoded   []byte   // backs keys with escapes
}

// NewScanner returns a scanner. Unless multiline is set, a record must be alone
// on one line.
func NewScanner(options Options, multiline bool) *Scanner {
	s := &Scanner{options: options, multiline: multiline, root: &node{}}
	if hasDefault(options.Request.Declared) {
		s.inputs = []string{options.Input}
	}
	return s
}

// Reset forgets all records and starts on a text that ends in [Padding].
func (s *Scanner) Reset(padded []byte, locate func(offset int) batch.Position) {
	s.text, s.locate, s.undone = padded, locate, false
	s.root.forget(0)
}

// Len returns the number of records.
func (s *Scanner) Len() int { return len(s.root.spans) }

// Span returns where a record starts and ends.
func (s *Scanner) Span(row int) (start, end int) {
	return int(s.root.spans[row].start), int(s.root.spans[row].end)
}

// Record adds the object at an offset and returns its end. After a problem, the
// scanner is as it was before.
func (s *Scanner) Record(at int) (end int, problem *Problem) {
	if end = s.outermost(s.root, s.Len(), at); end >= 0 && s.text[at] != '{' {
		end = s.fail(at, `a record must be an object, as in {"id": 1}`)
	}
	if end >= 0 && !s.multiline {
		end = s.lineEnd(end)
	}
	if end < 0 {
		s.Undo(at)
		return 0, new(s.problem)
	}
	return end, nil
}

// FirstError finds the first fault in the value that starts text, which may stop
// short of the value's end. The cause is empty when there is none.
func FirstError(text []byte) (offset int, cause string) {
	s := NewScanner(Options{}, true)
	s.text = slices.Concat(text, make([]byte, Padding))
	// A token that is cut short fails at its start, a few bytes before the end.
	const longestToken = 32
	if s.outermost(nil, 0, 0) >= 0 || s.problem.Offset > len(text)-longestToken {
		return 0, ""
	}
	return s.problem.Offset, s.problem.Cause
}

// Undo drops the records from an offset on.
func (s *Scanner) Undo(at int) {
	s.root.forget(uint32(at))
	s.undone = true
}

// The methods below return the offset after what they scanned, or -1 with
// s.problem set. A nil node records nothing.

func (s *Scanner) outermost(n *node, row, i int) int {
	s.depth, s.openKeys, s.decoded = -1, s.openKeys[:0], s.decoded[:0]
	return s.value(n, row, i)
}

func (s *Scanner) lineEnd(i int) int {
	if i = s.skipSpace(i); s.text[i] != '\n' && s.text[i] != '\r' && i < len(s.text)-Padding {
		return s.expected(i, "the end of the line after a record")
	}
	return i
}

func (s *Scanner) value(n *node, row, i int) int {
	text := s.text
	var end int
	var k kind
	switch text[i] {
	case '"':
		if end, k = s.stringEnd(i + 1); end < 0 {
			return end
		}
		if n != nil {
			s.add(n, row, i+1, end, k)
		}
		return end + 1
	case '{':
		return s.container(n, row, i, object)
	case '[':
		return s.container(n, row, i, array)
	case 't':
		end, k = s.literalEnd(i, "true"), boolean
	case 'f':
		end, k = s.literalEnd(i, "false"), boolean
	case 'n':
		if n != nil {
			s.add(n, row, i, i, null)
		}
		return s.literalEnd(i, "null")
	default:
		if after := s.skipSpace(i); after > i {
			return s.value(n, row, after)
		}
		end, k = s.numberEnd(i), number
	}
	if n != nil {
		s.add(n, row, i, end, k)
	}
	return end
}

func (s *Scanner) container(n *node, row, i int, k kind) (end int) {
	if s.depth++; s.depth > schema.MaxDepth {
		return s.fail(i, fmt.Sprintf("values are nested more than %d deep", schema.MaxDepth))
	}
	if n != nil {
		s.add(n, row, i, i, k)
	}
	switch opaque := n == nil || n.crowdedAt != 0; {
	case k == array && (opaque || n.isMap()):
		end = s.elements(nil, i)
	case opaque:
		end = s.entries(nil, nil, i)
	case k == array:
		end = s.elements(n.element(), i)
	case n.isMap():
		values := n.element()
		end = s.entries(n.keys, values, i)
	default:
		end = s.fields(n, row, i)
	}
	if n != nil {
		n.spans[len(n.spans)-1].end = uint32(end)
	}
	s.depth--
	return end
}

func (n *node) count() int {
	if n == nil {
		return 0
	}
	return len(n.spans)
}

func (s *Scanner) elements(elem *node, i int) int {
	if i = s.skipSpace(i + 1); s.text[i] == ']' {
		return i + 1
	}
	for {
		if i = s.value(elem, elem.count(), i); i < 0 {
			return i
		}
		switch i = s.skipSpace(i); s.text[i] {
		case ']':
			return i + 1
		case ',':
			i = s.skipSpace(i + 1)
		default:
			return s.expected(i, "a comma or ]")
		}
	}
}

func (s *Scanner) skipSpace(i int) int {
	for c := s.text[i]; c <= ' ' && (c == ' ' || c == '\t' || s.multiline && (c == '\n' || c == '\r')); c = s.text[i] {
		i++
	}
	return i
}

func (s *Scanner) fail(at int, cause string) int {
	s.problem = Problem{Offset: at, Cause: cause}
	return -1
}

func (s *Scanner) repeated(at int, key string) int {
	return s.fail(at, fmt.Sprintf("the key %.80q appears twice in one object: remove or rename one", key))
}

func (s *Scanner) expected(at int, what string) int {
	r, _ := utf8.DecodeRune(s.text[at:])
	found := fmt.Sprintf("%q", r)
	if r == 0 && (at >= len(s.text)-Padding || s.root.declared != nil) { // a zero also ends each cell in FromText
		found = "the end of the text"
	} else if r == '\n' || r == '\r' {
		found = "the end of the line"
	}
	return s.fail(at, fmt.Sprintf("not valid JSON: expected %s, found %s", what, found))
}
