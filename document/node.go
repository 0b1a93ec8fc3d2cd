// Package document holds what pipeline files and schema files have in common:
// a tree of values that remember their lines and their spelling, and the
// descriptions of options that such a tree is checked against.
package document

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Kind is what a [Node] holds.
type Kind uint8

// The kinds. A scalar is a number only if JSON would spell it that way and a
// boolean only if it is true or false, so 010, no and 2026-03-14 are strings.
const (
	NullKind Kind = iota
	StringKind
	NumberKind
	BoolKind
	ListKind
	MappingKind
)

// Node is one value of a document. The zero Node is null, as is an absent key,
// and every accessor returns its own zero value for it.
type Node struct {
	Kind  Kind
	Text  string // a scalar, as it was typed
	Items []Node // a list's items or a mapping's values, in order
	Key   string // the node's key in the mapping that holds it
	Line  int    // counted from 1; 0 when the node did not come from a file
}

// Of returns the node for a string, bool, int, []string, []Node or Node.
func Of[T string | bool | int | []string | []Node | Node](value T) Node {
	switch v := any(value).(type) {
	case string:
		return Node{Kind: StringKind, Text: v}
	case bool:
		return Node{Kind: BoolKind, Text: strconv.FormatBool(v)}
	case int:
		return Node{Kind: NumberKind, Text: strconv.Itoa(v)}
	case []string:
		list := Node{Kind: ListKind}
		for _, text := range v {
			list.Items = append(list.Items, Node{Kind: StringKind, Text: text})
		}
		return list
	case []Node:
		return Node{Kind: ListKind, Items: v}
	default:
		return v.(Node)
	}
}

// With returns a copy of a mapping, or a new one, in which key has the value.
func (n Node) With(key string, value Node) Node {
	value.Key = key
	n.Kind, n.Items = MappingKind, slices.Clone(n.Items)
	if at := n.index(key); at >= 0 {
		n.Items[at] = value
	} else {
		n.Items = append(n.Items, value)
	}
	return n
}

// Get returns the value of a key in a mapping.
func (n Node) Get(key string) Node {
	if at := n.index(key); at >= 0 {
		return n.Items[at]
	}
	return Node{}
}

// Has reports whether a mapping has a value other than null for the key.
func (n Node) Has(key string) bool { return n.Get(key).Kind != NullKind }

func (n Node) index(key string) int {
	if n.Kind != MappingKind {
		return -1
	}
	return slices.IndexFunc(n.Items, func(item Node) bool { return item.Key == key })
}

// IsScalar reports whether the node is a string, a number or a boolean.
func (n Node) IsScalar() bool { return StringKind <= n.Kind && n.Kind <= BoolKind }

var trueWords, falseWords = []string{"true", "yes", "on"}, []string{"false", "no", "off"}

// IsBool reports whether the node is a word that a [Bool] option takes.
func (n Node) IsBool() bool { return n.Bool() || slices.Contains(falseWords, strings.ToLower(n.Text)) }

// Bool returns the value of a [Bool] option.
func (n Node) Bool() bool { return slices.Contains(trueWords, strings.ToLower(n.Text)) }

// Int returns the value of a [Count] option.
func (n Node) Int() int {
	count, _ := strconv.Atoi(n.Text) // the option's check has refused anything else
	return count
}

// List returns a list's items. Any other value but null stands for a list of one.
func (n Node) List() []Node {
	if n.Kind == ListKind || n.Kind == NullKind {
		return n.Items
	}
	return []Node{n}
}

// Texts returns the text of each item of [Node.List].
func (n Node) Texts() []string {
	var texts []string
	for _, item := range n.List() {
		texts = append(texts, item.Text)
	}
	return texts
}

// Value returns the node as nil, a string, bool, int64, []any or map[string]any.
// Any other number is a [json.Number], which keeps every digit.
func (n Node) Value() any {
	switch n.Kind {
	case StringKind:
		return n.Text
	case BoolKind:
		return n.Bool()
	case NumberKind:
		if whole, err := strconv.ParseInt(n.Text, 10, 64); err == nil {
			return whole
		}
		return json.Number(n.Text)
	case ListKind:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			list[i] = item.Value()
		}
		return list
	case MappingKind:
		mapping := make(map[string]any, len(n.Items))
		for _, item := range n.Items {
			mapping[item.Key] = item.Value()
		}
		return mapping
	}
	return nil
}

// MarshalJSON keeps the order of keys and the spelling of every scalar.
func (n Node) MarshalJSON() ([]byte, error) { return n.appendJSON(nil), nil }

func (n Node) appendJSON(out []byte) []byte {
	switch {
	case n.Kind == NullKind:
		return append(out, "null"...)
	case n.Kind == NumberKind, n.Kind == BoolKind && n.Text == strings.ToLower(n.Text):
		return append(out, n.Text...)
	case n.IsScalar():
		quoted, _ := json.Marshal(n.Text) // a string always has an encoding
		return append(out, quoted...)
	}
	brackets := "[]"
	if n.Kind == MappingKind {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range n.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == MappingKind {
			out = append(Of(item.Key).appendJSON(out), ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}

// describe names the node's kind in a message. It never shows a value, which
// might be a password.
func (n Node) describe() string {
	return [...]string{"nothing", "text", "a number", "true or false", "a list", "a mapping"}[n.Kind]
}
