package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// ReadYAML reads one mapping. It refuses duplicate keys, several documents,
// keys that are no strings, custom tags and aliases that expand without measure.
// A mistake in the document is an [*Error].
func ReadYAML(in io.Reader) (Node, error) {
	data, err := readAll(in)
	if err != nil {
		return Node{}, err
	}
	if separators(data) > maxValues {
		return Node{}, NewError("", Problem{Message: fmt.Sprintf(tooMany, maxValues)})
	}
	var documents []yaml.Node
	if err := yaml.Load(data, &documents, yaml.WithAllDocuments()); err != nil {
		return Node{}, NewError("", append(hardSpaces(data), syntaxProblem(err))...)
	}
	// A "---" that nothing follows is no second document to the person who typed it.
	documents = slices.DeleteFunc(documents, func(d yaml.Node) bool {
		return d.Content[0].ShortTag() == "!!null" && d.Content[0].Value == ""
	})
	switch {
	case len(documents) == 0:
		return Node{}, NewError("", Problem{Message: emptyDocument})
	case len(documents) > 1:
		return Node{}, NewError("", Problem{Line: documents[1].Line, Message: severalDocuments})
	}
	var t yamlTree
	return t.finish(t.convert(documents[0].Content[0], 0))
}

// separators counts the marks that can start a value, also inside text. The YAML
// library takes hundreds of bytes for each value and has no limit of its own.
func separators(data []byte) (count int) {
	for i, c := range data {
		// A dash that starts a value has a space or a line end after it, in some encoding.
		spaced := i+1 == len(data) || data[i+1] <= ' ' || data[i+1] > '~'
		if c == ',' || c == ':' || c == '?' || c == '[' || c == '{' || c == '-' && spaced {
			count++
		}
	}
	return count
}

const quoteSigns = "put a value that starts with >, | or * in quotes"

func syntaxProblem(err error) Problem {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return Problem{Message: err.Error()}
	}
	problem := Problem{Line: load.Mark.Line, Message: strings.TrimSpace(load.Message + " " + load.ContextMsg)}
	switch {
	case load.Stage == yaml.ReaderStage:
		problem.Message += ": save the file as UTF-8"
	case strings.Contains(load.ContextMsg, "quoted scalar"):
		problem.Line = load.ContextMark.Line
		problem.Message += `: close the quote, and put text with backslashes in single quotes, as in 'C:\data'`
	case strings.Contains(load.ContextMsg, "block scalar"), strings.Contains(problem.Message, "alias"), strings.Contains(problem.Message, "unknown anchor"):
		problem.Message += ": " + quoteSigns
	case strings.Contains(load.ContextMsg, "parsing a flow"):
		problem.Message += ": close the bracket, and inside it put a value that has brackets of its own in quotes"
	case strings.Contains(load.Message, "cannot start any token"):
		problem.Message += ": indent with spaces, not tabs, put a value that starts with % or @ in quotes, and leave out ``` lines"
	}
	return problem
}

// hardSpaces points at what text pasted from a web page has in place of spaces.
func hardSpaces(data []byte) []Problem {
	before, _, found := bytes.Cut(data, []byte("\u00a0"))
	if !found {
		return nil
	}
	return []Problem{{Line: 1 + bytes.Count(before, []byte("\n")), Message: "a non-breaking space is text to YAML: type a plain space"}}
}

type yamlTree struct {
	tree
	bytes     int
	exhausted bool
}

func (t *yamlTree) convert(from *yaml.Node, depth int) Node {
	if !t.afford(from, depth) {
		return Node{}
	}
	if from.Kind == yaml.AliasNode {
		return t.convert(from.Alias, depth+1)
	}
	if from.Style&yaml.TaggedStyle != 0 && !slices.Contains(standardTags, from.ShortTag()) {
		t.fail(from.Line, "the tag %s is not allowed: if it is text, put it in quotes", from.ShortTag())
	}
	if from.Style&(yaml.FoldedStyle|yaml.LiteralStyle) != 0 && from.Value == "" {
		t.fail(from.Line, "a block of text is empty: %s", quoteSigns)
	}
	node := Node{Line: from.Line}
	switch from.Kind {
	case yaml.SequenceNode:
		node.Kind = ListKind
		for _, item := range from.Content {
			node.Items = append(node.Items, t.convert(item, depth+1))
		}
	case yaml.MappingNode:
		node = t.mapping(from, depth)
	default:
		if node.Kind = scalarKind(from); node.Kind != NullKind {
			node.Text = from.Value
		}
	}
	return node
}

var standardTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!seq", "!!map"}

// afford counts a value, however often aliases repeat it, against the limits.
func (t *yamlTree) afford(from *yaml.Node, depth int) bool {
	t.values++
	t.bytes += len(from.Value)
	switch {
	case t.exhausted:
	case depth > maxDepth:
		t.fail(from.Line, tooDeep, maxDepth)
	case t.values > maxValues || t.bytes > 2*maxBytes:
		t.fail(from.Line, "aliases expand the document past the limit of %d values or %d MiB", maxValues, maxBytes>>20)
	default:
		return true
	}
	t.exhausted = true
	return false
}

func scalarKind(from *yaml.Node) Kind {
	switch tag := from.ShortTag(); {
	case tag == "!!null":
		return NullKind
	case tag == "!!bool" && (strings.EqualFold(from.Value, "true") || strings.EqualFold(from.Value, "false")):
		return BoolKind
	case (tag == "!!int" || tag == "!!float") && isJSONNumber(from.Value):
		return NumberKind
	}
	return StringKind
}

func isJSONNumber(text string) bool {
	return json.Valid([]byte(text)) && strings.ContainsAny(text[:1], "-0123456789") && text == strings.TrimSpace(text)
}

func (t *yamlTree) mapping(from *yaml.Node, depth int) Node {
	node := Node{Kind: MappingKind, Line: from.Line}
	var merged []Node
	for pair := range slices.Chunk(from.Content, 2) {
		key, value := pair[0], t.convert(pair[1], depth+1)
		t.bytes += len(key.Value)
		switch {
		case key.ShortTag() == "!!merge":
			merged = append(merged, value.List()...)
		case key.Kind != yaml.ScalarNode:
			t.fail(key.Line, "a key must be a string: a value that starts with { needs quotes")
		case key.ShortTag() != "!!str":
			t.fail(key.Line, "the key %s is not a string: put it in quotes", key.Value)
		default:
			value.Key, value.Line = key.Value, key.Line
			node.Items = append(node.Items, value)
		}
	}
	t.unique(node)
	return t.merge(node, merged)
}

// merge adds the keys that "<<" brings and the mapping does not have itself.
func (t *yamlTree) merge(node Node, others []Node) Node {
	if len(others) == 0 || t.exhausted {
		return node
	}
	has := map[string]bool{}
	var items []Node
	for _, other := range append([]Node{node}, others...) {
		if other.Kind != MappingKind {
			t.fail(other.Line, "<< takes a mapping, not %s", other.describe())
			continue
		}
		for _, item := range other.Items {
			if !has[item.Key] {
				has[item.Key], items = true, append(items, item)
			}
		}
	}
	node.Items = items
	return node
}
