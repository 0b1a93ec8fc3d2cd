package jsoncol

import (
	"bytes"
	"slices"

	"github.com/weft-data/weft/schema"
)

// fields scans an object into one node for each key.
func (s *Scanner) fields(n *node, row, start int) int {
	text, i, likely := s.text, start, &n.first
	for text[i] != '}' {
		if i, likely = follow(text, i, row, likely); text[i] == '}' {
			break
		}
		field, lead := likely.match(text[i:])
		if i += lead; field == nil {
			name, _, at := s.key(i, i == start)
			if name == nil {
				return at
			}
			field = s.field(n, name)
			likely.learn(text[i:at], field)
			i = at
		}
		if field.nextRow > row {
			return s.repeated(i, field.name)
		}
		if len(field.spans) == 0 && !s.admit(n, field) {
			n.crowdedAt = uint32(start + 1)
			return s.entries(nil, nil, start)
		}
		if i, likely = s.value(field, row, i), &field.next; i < 0 {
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

// admit lists a field that is about to get its first value, if there is room.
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
			s.add(keys, keys.count(), int(key.start), int(key.end), str)
		}
		if i = s.value(values, values.count(), at); i < 0 {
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
func (s *Scanner) key(i int, first bool) (name []byte, key span, next int) {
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
	return name, span{uint32(i + 1), uint32(end)}, s.skipSpace(next + 1)
}
