package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadJSON is [ReadYAML] for a JSON document.
func ReadJSON(in io.Reader) (Node, error) {
	data, err := readAll(transform.NewReader(in, unicode.BOMOverride(encoding.UTF8Validator)))
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = NewError("", Problem{Message: "invalid UTF-8: save the file as UTF-8"})
	}
	if err != nil {
		return Node{}, err
	}
	t := jsonTree{data: data, decoder: json.NewDecoder(bytes.NewReader(data))}
	t.decoder.UseNumber()
	if !t.decoder.More() {
		return Node{}, NewError("", Problem{Message: emptyDocument})
	}
	root, err := t.value(0)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err == nil {
		if _, next := t.decoder.Token(); !errors.Is(next, io.EOF) {
			err = errors.New(severalDocuments)
		}
	}
	if err != nil {
		t.fail(t.line(), "%v", err)
	}
	return t.finish(root)
}

type jsonTree struct {
	tree
	data             []byte
	decoder          *json.Decoder
	counted, newline int // how many bytes line has looked at, and the newlines among them
}

func (t *jsonTree) line() int {
	offset := int(t.decoder.InputOffset())
	t.newline += bytes.Count(t.data[t.counted:offset], []byte{'\n'})
	t.counted = offset
	return t.newline + 1
}

func (t *jsonTree) value(depth int) (Node, error) {
	if depth > maxDepth {
		return Node{}, fmt.Errorf(tooDeep, maxDepth)
	}
	token, err := t.decoder.Token()
	var node Node
	switch token := token.(type) {
	case string:
		node = Of(token)
	case bool:
		node = Of(token)
	case json.Number:
		node = Node{Kind: NumberKind, Text: token.String()}
	case json.Delim:
		if token == '[' {
			return t.items(ListKind, depth)
		}
		return t.items(MappingKind, depth)
	}
	node.Line = t.line()
	return node, err
}

func (t *jsonTree) items(kind Kind, depth int) (Node, error) {
	node := Node{Kind: kind, Line: t.line()}
	for t.decoder.More() {
		var key Node
		var err error
		if kind == MappingKind {
			if key, err = t.value(depth); err != nil {
				return Node{}, err
			}
		}
		if t.values++; t.values > maxValues {
			return Node{}, fmt.Errorf(tooMany, maxValues)
		}
		item, err := t.value(depth + 1)
		if err != nil {
			return Node{}, err
		}
		item.Key = key.Text
		node.Items = append(node.Items, item)
	}
	if kind == MappingKind {
		t.unique(node)
	}
	_, err := t.decoder.Token() // the closing bracket
	return node, err
}
