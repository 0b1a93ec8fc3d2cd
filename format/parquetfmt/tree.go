package parquetfmt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	parquet "github.com/parquet-go/parquet-go/format"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// levels places a value in Parquet's encoding of nested data, where each leaf
// has an entry, with a definition and a repetition level, for every value and
// for every null or empty list above it.
type levels struct {
	present uint8 // the definition level from which the value is not null
	slot    uint8 // the definition level from which the value exists, null or not
	repeat  uint8 // the repetition level of the nearest list around it
}

// inList returns the levels of a required element of a list that is at l.
func (l levels) inList() levels { return levels{l.present + 1, l.present + 1, l.repeat + 1} }

// node is a column, or a value nested in one.
type node struct {
	levels
	name      string
	typ       schema.Type
	arrowType arrow.DataType
	optional  bool
	parent    *node
	position  int     // among the parent's children
	children  []*node // match typ.Fields

	// The rest is set on leaves.
	column   int // the position in a row group
	path     []string
	physical parquet.Type
	width    int  // the bytes of a decoded value, or 0 where they vary
	seconds  bool // stored in milliseconds but typed in seconds
}

func (n *node) isLeaf() bool { return len(n.children) == 0 }

func (n *node) leaves() []*node {
	if n.isLeaf() {
		return []*node{n}
	}
	return leavesOf(n.children)
}

func leavesOf(nodes []*node) (leaves []*node) {
	for _, n := range nodes {
		leaves = append(leaves, n.leaves()...)
	}
	return leaves
}

// blame names the leaf in an error.
func (n *node) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", strings.Join(n.path, "."), err)
}

func fieldsOf(nodes []*node) []schema.Field {
	fields := make([]schema.Field, len(nodes))
	for i, n := range nodes {
		fields[i] = schema.Field{Name: n.name, Type: n.typ, NotNull: !n.optional}
		if !n.isLeaf() {
			fields[i].Type.Fields = fieldsOf(n.children)
		}
	}
	return fields
}

// restore takes from the writer's own fields what Parquet's types cannot say.
func restore(nodes []*node, written []schema.Field) {
	if len(nodes) != len(written) {
		return
	}
	for i, n := range nodes {
		inStruct := n.parent == nil || n.parent.typ.Kind == schema.Struct
		switch t := written[i].Type; {
		case inStruct && n.name != written[i].Name:
		case !n.isLeaf():
			restore(n.children, t.Fields)
		case t.Kind == schema.Duration && n.typ.Kind == schema.Int64:
			n.typ = t
		case t.Kind == n.typ.Kind && t.Unit == schema.Second && n.typ.Unit == schema.Millisecond:
			n.typ, n.seconds = t, true
		}
	}
}

// bind gives the nodes their final names and types.
func bind(nodes []*node, fields []schema.Field) {
	for i, n := range nodes {
		n.name, n.typ, n.arrowType = fields[i].Name, fields[i].Type, vector.ArrowType(fields[i].Type)
		bind(n.children, n.typ.Fields)
	}
}

// element is a schema element with its children.
type element struct {
	*parquet.SchemaElement
	children []element
}

func (e element) isRepeated() bool { return e.RepetitionType.V == parquet.Repeated }

// buildTree returns the top-level columns of a Parquet schema.
func buildTree(elements []parquet.SchemaElement) ([]*node, error) {
	b := treeBuilder{rest: elements}
	root := b.nest(0)
	if len(b.rest) > 0 {
		b.fail(damaged("its schema has elements outside the root"))
	}
	if b.err != nil {
		return nil, b.err
	}
	columns := b.fields(root.children, levels{}, nil, 0)
	return columns, b.err
}

var errTooDeep = fmt.Errorf("its types are nested more than %d deep", schema.MaxDepth)

type treeBuilder struct {
	rest   []parquet.SchemaElement
	leaves int
	err    error
}

func (b *treeBuilder) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *treeBuilder) nest(depth int) (e element) {
	switch {
	case len(b.rest) == 0:
		b.fail(damaged("its schema is cut short"))
	case depth > 2*schema.MaxDepth+1: // a list takes two elements
		b.fail(errTooDeep)
	default:
		e.SchemaElement, b.rest = &b.rest[0], b.rest[1:]
		for len(e.children) < int(e.NumChildren.V) && b.err == nil {
			e.children = append(e.children, b.nest(depth+1))
		}
	}
	return e
}

func (b *treeBuilder) fields(elements []element, at levels, path []string, depth int) []*node {
	nodes := make([]*node, len(elements))
	for i, e := range elements {
		switch at := at; e.RepetitionType.V {
		case parquet.Repeated:
			nodes[i] = newGroup(e.Name, schema.List, at, b.value(e, at.inList(), path, depth+1))
		case parquet.Optional:
			at.present++
			nodes[i] = b.value(e, at, path, depth)
			nodes[i].optional = true
		default:
			nodes[i] = b.value(e, at, path, depth)
		}
	}
	return nodes
}

// value returns the node for an element whose repetition is already counted in at.
func (b *treeBuilder) value(e element, at levels, path []string, depth int) *node {
	if depth > schema.MaxDepth {
		b.fail(errTooDeep)
	}
	path = append(slices.Clip(path), e.Name)
	if len(e.children) == 0 {
		return b.leaf(e, at, path)
	}
	entries := e.children[0]
	_, isList := logicalType(e.SchemaElement).(*parquet.ListType)
	_, isMap := logicalType(e.SchemaElement).(*parquet.MapType)
	if !isList && !isMap || len(e.children) > 1 || !entries.isRepeated() {
		return newGroup(e.Name, schema.Struct, at, b.fields(e.children, at, path, depth+1)...)
	}
	kind := schema.List
	if isMap && len(entries.children) == 2 {
		kind = schema.Map
	} else if isLegacyElement(entries, e.Name) {
		return newGroup(e.Name, kind, at, b.value(entries, at.inList(), path, depth+1))
	}
	path = append(slices.Clip(path), entries.Name)
	return newGroup(e.Name, kind, at, b.fields(entries.children, at.inList(), path, depth+1)...)
}

// isLegacyElement reports whether a list's repeated child is itself the element,
// by the specification's rules for files that predate its three-level lists.
func isLegacyElement(e element, list string) bool {
	return len(e.children) != 1 || e.children[0].isRepeated() || e.Name == "array" || e.Name == list+"_tuple"
}

func newGroup(name string, kind schema.Kind, at levels, children ...*node) *node {
	n := &node{name: name, typ: kind.Type(), levels: at, children: children}
	for i, child := range children {
		child.parent, child.position = n, i
	}
	return n
}

func (b *treeBuilder) leaf(e element, at levels, path []string) *node {
	n := &node{name: e.Name, levels: at, column: b.leaves, path: path, physical: e.Type.V}
	b.leaves++
	var err error
	if n.typ, n.width, err = leafType(e.SchemaElement); !e.Type.Valid {
		err = fmt.Errorf("the group %q has no fields", e.Name)
	}
	b.fail(err)
	return n
}
