package jsoncol

import (
	"bytes"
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
	root      *node
	depth     int
	problem   Problem
	openKeys  [][]byte // of the unfinished objects that have no fields to reveal a repeat
	decoded   []byte   // backs keys with escapes
}

// NewScanner returns a scanner. Unless multiline is set, a record must be alone
// on one line.
func NewScanner(options Options, multiline bool) *Scanner {
	return &Scanner{options: options, multiline: multiline, root: &node{}}
}

// Reset forgets all records and starts on a text that ends in [Padding].
func (s *Scanner) Reset(padded []byte, locate func(offset int) batch.Position) {
	s.text, s.locate = padded, locate
	s.root.forget(0)
}

// Len returns the number of records.
func (s *Scanner) Len() int { return len(s.root.cells) }

// Span returns where a record starts and ends.
func (s *Scanner) Span(row int) (start, end int) {
	return int(s.root.cells[row].start), int(s.root.cells[row].end)
}

// Record adds the object at an offset and returns its end. After a problem, the
// scanner is as it was before.
func (s *Scanner) Record(at int) (end int, problem *Problem) {
	if end = s.outermost(s.root, len(s.root.cells), at); end >= 0 && s.text[at] != '{' {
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
	if s.outermost(nil, 0, 0) >= 0 || s.problem.Offset > len(text)-Padding {
		return 0, ""
	}
	return s.problem.Offset, s.problem.Cause
}

// Undo drops the records from an offset on.
func (s *Scanner) Undo(at int) { s.root.forget(uint32(at)) }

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
			n.cells = append(n.cells, cell{uint32(i + 1), uint32(end), int32(row), k})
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
		end, k = s.literalEnd(i, "null"), null
	default:
		if after := s.skipSpace(i); after > i {
			return s.value(n, row, after)
		}
		end, k = s.numberEnd(i), number
	}
	if n != nil {
		n.cells = append(n.cells, cell{uint32(i), uint32(end), int32(row), k})
	}
	return end
}

func (s *Scanner) container(n *node, row, i int, k kind) (end int) {
	if s.depth++; s.depth > schema.MaxDepth {
		return s.fail(i, fmt.Sprintf("values are nested more than %d deep", schema.MaxDepth))
	}
	if n != nil {
		n.cells = append(n.cells, cell{uint32(i), 0, int32(row), k})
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
		n.cells[len(n.cells)-1].end = uint32(end)
	}
	s.depth--
	return end
}

func (n *node) nextRow() int {
	if n == nil {
		return 0
	}
	return len(n.cells)
}

func (s *Scanner) elements(elem *node, i int) int {
	if i = s.skipSpace(i + 1); s.text[i] == ']' {
		return i + 1
	}
	for {
		if i = s.value(elem, elem.nextRow(), i); i < 0 {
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

// fields scans an object into one node for each key.
func (s *Scanner) fields(n *node, row, start int) int {
	text, i, likely := s.text, start, &n.first
	for text[i] != '}' {
		var field *node
		head := text[i : i+16]
		low, high := word(head, 0), word(head, 8)
		for g := range *likely {
			guess := &(*likely)[g]
			if (low&guess.masks[0]^guess.words[0])|(high&guess.masks[1]^guess.words[1]) == 0 &&
				(len(guess.lead) <= 16 || bytes.HasPrefix(text[i:], guess.lead)) {
				field, i = guess.field, i+len(guess.lead)
				break
			}
		}
		if field == nil {
			name, _, at := s.key(i, i == start)
			if name == nil {
				return at
			}
			field = s.field(n, name)
			likely.learn(text[i:at], field)
			i = at
		}
		if last := len(field.cells) - 1; last < 0 {
			if !s.admit(n, field) {
				n.crowdedAt = uint32(start + 1)
				return s.entries(nil, nil, start)
			}
		} else if int(field.cells[last].row) == row {
			return s.repeated(i, field.name)
		}
		likely = &field.next
		// Plain strings and integers are most values, and are worth saving the calls.
		if c := text[i]; c == '"' {
			if end := plainEnd(text, i+1); text[end] == '"' {
				field.cells, i = append(field.cells, cell{uint32(i + 1), uint32(end), int32(row), str}), end+1
				continue
			}
		} else if c-'1' < 9 {
			if end := digitsEnd(text, i+1); text[end] != '.' && text[end]|0x20 != 'e' {
				field.cells, i = append(field.cells, cell{uint32(i), uint32(end), int32(row), number}), end
				continue
			}
		}
		if i = s.value(field, row, i); i < 0 {
			return i
		}
	}
	return i + 1
}

func (s *Scanner) field(n *node, name []byte) *node {
	field := n.byName[string(name)]
	if field == nil {
		field = &node{name: string(name)}
		field.path = append(slices.Clip(n.path), field.name)
		if d := s.options.Request.Declarations(n.path, []string{field.name})[0]; d != nil {
			if field.declared = &d.Type; s.closed && d.Name != field.name {
				field = s.field(n, []byte(d.Name))
			}
		}
		if n.byName == nil {
			n.byName = map[string]*node{}
		}
		n.byName[string(name)] = field
	}
	return field
}

// admit lists a field that is about to get its first cell, if there is room.
func (s *Scanner) admit(n, field *node) bool {
	if len(n.fields) == s.keyLimit(n) {
		return false
	}
	n.fields = append(n.fields, field)
	return true
}

// keyLimit is the most fields that a struct can have.
func (s *Scanner) keyLimit(n *node) int {
	if n == s.root || n.declared != nil {
		return schema.MaxColumns
	}
	return maxKeys
}

// entries scans an object into one node for all its keys and one for its values.
func (s *Scanner) entries(keys, values *node, start int) int {
	outer := len(s.openKeys)
	for i := start; ; {
		name, key, at := s.key(i, i == start)
		if at < 0 {
			return at
		}
		if name == nil {
			repeat, found := firstRepeat(s.openKeys[outer:])
			if s.openKeys = s.openKeys[:outer]; found {
				return s.repeated(start, string(repeat))
			}
			return at
		}
		s.openKeys = append(s.openKeys, name)
		if keys != nil {
			key.row = int32(len(keys.cells))
			keys.cells = append(keys.cells, key)
		}
		if i = s.value(values, values.nextRow(), at); i < 0 {
			return i
		}
	}
}

func firstRepeat(names [][]byte) ([]byte, bool) {
	slices.SortFunc(names, bytes.Compare)
	for i := 1; i < len(names); i++ {
		if bytes.Equal(names[i-1], names[i]) {
			return names[i], true
		}
	}
	return nil, false
}

// key scans from an object's opening brace, or from the end of a value in it, to
// the start of the next value. The name is nil when the object ended instead.
func (s *Scanner) key(i int, first bool) (name []byte, key cell, next int) {
	text := s.text
	if first {
		i++
	}
	switch i = s.skipSpace(i); {
	case text[i] == '}':
		return nil, key, i + 1
	case !first && text[i] != ',':
		return nil, key, s.expected(i, "a comma or }")
	case !first:
		i = s.skipSpace(i + 1)
	}
	if text[i] != '"' {
		return nil, key, s.expected(i, "a key in double quotes")
	}
	end, k := s.stringEnd(i + 1)
	if end < 0 {
		return nil, key, end
	}
	if next = s.skipSpace(end + 1); text[next] != ':' {
		return nil, key, s.expected(next, "a colon")
	}
	if name = text[i+1 : end]; k&escaped != 0 {
		from := len(s.decoded)
		s.decoded = appendUnescaped(s.decoded, text, i+1, end)
		name = s.decoded[from:]
	}
	return name, cell{start: uint32(i + 1), end: uint32(end), kind: k}, s.skipSpace(next + 1)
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
