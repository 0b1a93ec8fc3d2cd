package grid

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Plan is the table's columns and how to parse each. It is a chunked.Plan.
type Plan struct {
	options *Options
	request batch.Request
	schema  schema.Schema
	arrow   *arrow.Schema
	columns []plannedColumn
	index   map[string]int // by key
	final   bool
}

type plannedColumn struct {
	*column
	reading value.Reading
	seed    value.Evidence
	text    bool // nothing more can be learned about it
}

// Plan decides the columns and their types.
func (o *Options) Plan(e *Evidence, request batch.Request) (*Plan, error) {
	p := &Plan{options: o, request: request, index: map[string]int{}}
	p.final = !slices.ContainsFunc(e.columns, func(c columnEvidence) bool { return !c.needed })
	var fields []schema.Field
	for i, c := range e.kept(request) {
		planned := plannedColumn{c.column, o.reading(c), c.Seed(), c.IsText()}
		field := schema.Field{Name: c.name, Type: planned.reading.Type(), Remark: o.explain(c).Remark, Convention: c.Convention().String()}
		if c.declared != nil {
			if field.Type = c.declared.Type; field.Type.Kind >= schema.Any {
				field.Type = schema.JSON.Type() // the conform step converts or refuses its values
			}
		}
		p.final = p.final && (c.declared != nil || o.Text || planned.text) && (c.parser == nil || !c.parser.NeedsConvention())
		p.columns, p.index[c.key], fields = append(p.columns, planned), i, append(fields, field)
	}
	p.schema = schema.New(fields...)
	p.arrow = vector.ArrowSchema(p.schema)
	return p, nil
}

// reading holds only the convention for a declared column.
func (o *Options) reading(c *columnEvidence) value.Reading {
	switch {
	case c.parser != nil:
		return value.Reading{Convention: c.Convention().Or(c.declared.Convention)}
	case c.declared != nil || o.Text:
		return value.Reading{Kind: schema.String}
	}
	return c.Reading()
}

func (o *Options) explain(c *columnEvidence) value.Explanation {
	switch {
	case c.parser != nil:
		return c.ExplainNulls()
	case c.declared != nil || o.Text:
		return value.Explanation{}
	}
	return c.Explain()
}

// Schema returns the table's columns.
func (p *Plan) Schema() schema.Schema { return p.schema }

// Final reports whether no further row of the same input can change the plan.
func (p *Plan) Final() bool { return p.final }

// Holds reports whether the evidence still leads to this plan.
func (p *Plan) Holds(e *Evidence) bool {
	return slices.EqualFunc(p.columns, e.kept(p.request), func(planned plannedColumn, c *columnEvidence) bool {
		return planned.key == c.key && planned.reading == p.options.reading(c)
	})
}

// Notices reports the judgements made, given the evidence of all rows.
func (p *Plan) Notices(e *Evidence) []batch.Notice {
	notices := slices.Clone(e.notices)
	for i := range e.columns {
		c := &e.columns[i]
		if !c.needed {
			message := fmt.Sprintf("dropped column %d, which has no name and no values; a name in the header keeps it", i+1)
			notices = append(notices, batch.Notice{Topic: "empty-column", Message: message})
		}
		if _, planned := p.index[c.key]; !planned {
			continue
		}
		if c.renamed != "" {
			notices = append(notices, batch.Notice{Topic: "renamed", Column: c.name, Message: c.renamed})
		}
		if why := p.options.explain(c); why.Notice != "" {
			notices = append(notices, batch.Notice{Topic: why.Topic, Column: c.name, Message: fmt.Sprintf("column %q %s", c.name, why.Notice)})
		}
	}
	return notices
}
