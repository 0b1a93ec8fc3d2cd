package jsoncol

import (
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Options says how values get their types.
type Options struct {
	Request batch.Request
	Input   string       // the name of the one that a scanner reads
	Text    bool         // undeclared scalars are text
	Untyped bool         // strings parse into any declared type, as CSV cells do
	Nulls   []string     // strings that stand for null
	Locale  value.Locale // of the dates and numbers inside strings
}

// Plan is a decision on the columns and their types. It is safe for concurrent use.
type Plan struct {
	options Options
	root    *column
	schema  schema.Schema
	arrow   *arrow.Schema
}

// column is the plan for one path.
type column struct {
	schema.Field
	path []string
	// declared is nil when the type is inferred. A value that does not fit a
	// declared type is a bad row; otherwise the plan was wrong.
	declared *batch.Declaration
	reading  value.Reading
	parser   *value.Parser // of a fixed-width type
	untyped  bool
	children []*column       // as in the type's Fields
	byName   map[string]int  // a struct's children, by their keys in the input
	unwanted map[string]bool // the keys that a record leaves out
	lacking  map[string]bool // the inputs in which it has its default
	fill     any
	notice   batch.Notice
}

// NewPlan decides the columns.
func NewPlan(e *Evidence, options Options) (*Plan, error) {
	p := planner{Options: options}
	root, err := p.record(e)
	if err != nil {
		return nil, err
	}
	s := schema.New(root.Type.Fields...)
	return &Plan{options: options, root: root, schema: s, arrow: vector.ArrowSchema(s)}, nil
}

// Schema returns the columns.
func (p *Plan) Schema() schema.Schema { return p.schema }

// Width returns the number of scalar columns, nested ones included.
func (p *Plan) Width() int { return p.root.width() }

// ElementWidth returns the most scalar columns in one list's elements, or 0 without lists.
func (p *Plan) ElementWidth() int { return p.root.elementWidth() }

// Final is always false: any record may bring a new key.
func (p *Plan) Final() bool { return false }

// Holds reports whether the evidence still leads to this plan.
func (p *Plan) Holds(e *Evidence) bool {
	root, err := (&planner{Options: p.options}).record(e)
	return err == nil && root.equal(p.root)
}

// Notices reports why columns that look typed are not.
func (p *Plan) Notices(e *Evidence) []batch.Notice {
	root, err := (&planner{Options: p.options, explain: true}).record(e)
	if err != nil {
		return nil
	}
	return root.notices(nil)
}

func (c *column) equal(other *column) bool {
	return c.Name == other.Name && c.reading == other.reading && c.Type.Kind == other.Type.Kind &&
		(c.declared == nil) == (other.declared == nil) && maps.Equal(c.lacking, other.lacking) &&
		slices.EqualFunc(c.children, other.children, (*column).equal)
}

func (c *column) width() int {
	width := 0
	for _, child := range c.children {
		width += child.width()
	}
	return max(width, 1)
}

func (c *column) elementWidth() (widest int) {
	if c.Type.Kind == schema.List || c.Type.Kind == schema.Map {
		return c.width()
	}
	for _, child := range c.children {
		widest = max(widest, child.elementWidth())
	}
	return widest
}

func (c *column) notices(found []batch.Notice) []batch.Notice {
	if c.notice.Topic != "" {
		found = append(found, c.notice)
	}
	for _, child := range c.children {
		found = child.notices(found)
	}
	return found
}

func (c *column) label() string { return strings.Join(c.path, ".") }
