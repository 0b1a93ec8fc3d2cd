package jsoncol

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// planner keeps its first error.
type planner struct {
	Options
	explain bool
	closed  bool // a declared struct has its declared fields and no others
	err     error
}

func (p *planner) record(e *Evidence) (*column, error) {
	if err := e.CheckColumns(); err != nil {
		return nil, err
	}
	root := &column{}
	if e.kinds == 0 && p.Request.Rename == nil {
		// Without records no column is absent: the table is empty, as declared.
		root.Type = schema.StructOf(bare(p.Request.Declared)...)
		for _, field := range root.Type.Fields {
			root.children = append(root.children, &column{Field: field})
		}
		return root, nil
	}
	if p.Request.Columns != nil {
		root.unwanted = map[string]bool{}
	}
	p.structure(root, e, p.Request.Wanted(e.names()))
	return root, p.err
}

// bare leaves the contracts of fields to the conform step.
func bare(fields []schema.Field) []schema.Field {
	stripped := make([]schema.Field, len(fields))
	for i, field := range fields {
		stripped[i] = schema.Field{Name: field.Name, Type: field.Type}
	}
	return stripped
}

// structure plans the keys that the input has, in its order. Nil wants them all.
func (p *planner) structure(c *column, e *Evidence, wanted []bool) {
	c.byName = make(map[string]int, len(e.fields))
	for i, declared := range p.Request.Declarations(c.path, e.names()) {
		if field := e.fields[i]; wanted == nil || wanted[i] {
			child := p.column(field.name, append(slices.Clip(c.path), field.name), field, declared)
			child.planDefault(e, field)
			c.byName[field.name], c.children = len(c.children), append(c.children, child)
		} else {
			c.unwanted[field.name] = true
		}
	}
	c.Type = structOf(c.children)
}

func structOf(children []*column) schema.Type {
	fields := make([]schema.Field, len(children))
	for i, child := range children {
		fields[i] = child.Field
	}
	return schema.StructOf(fields...)
}

func (p *planner) column(name string, path []string, e *Evidence, declared *batch.Declaration) *column {
	c := &column{Field: schema.Field{Name: name}, path: path, declared: declared, untyped: p.Untyped}
	if declared != nil {
		p.declare(c, e)
	} else {
		p.infer(c, e)
	}
	return c
}

func (p *planner) infer(c *column, e *Evidence) {
	switch scalar := e.kinds&(array|object) == 0; {
	case e.isMap:
		c.keepJSON("")
	case scalar && (p.Text || e.kinds == 0):
		c.Type = schema.String.Type()
		if c.Remark = value.NoValues; p.Text {
			c.Remark, c.declared = "", &batch.Declaration{Field: c.Field, Reconcile: true}
		}
	case e.kinds == boolean:
		c.Type = schema.Bool.Type()
	case e.kinds == number:
		p.inferNumber(c, &e.numbers)
	case e.kinds == str:
		p.inferString(c, &e.strings)
	case e.kinds == array:
		c.children = []*column{p.column("", c.path, e.element(), nil)}
		c.Type = schema.ListOf(c.children[0].Type)
	case e.kinds != object:
		c.keepJSON("its values are of several kinds")
		if p.explain {
			c.Remark = fmt.Sprintf("it has %s (%s) and %s (%s)", e.first.kind, e.first.at, e.stray.kind, e.stray.at)
			p.noteJSON(c, "mixed-kinds", "--type declares a type, and --conform reconcile converts to it")
		}
	case e.crowded:
		c.keepJSON(fmt.Sprintf("its objects have over %d distinct keys", maxKeys))
		p.noteJSON(c, "many-keys", "--type can declare a map, such as map<string,int64>")
	case len(e.fields) == 0:
		c.keepJSON("its objects are empty")
	default:
		if p.structure(c, e, nil); c.width() > schema.MaxColumns {
			c.keepJSON(fmt.Sprintf("it nests over %d fields", schema.MaxColumns))
			p.noteJSON(c, "many-keys", "--type can declare a map, such as map<string,json>")
		}
	}
}

func (c *column) keepJSON(why string) { c.Type, c.Remark, c.children = schema.JSON.Type(), why, nil }

func (p *planner) inferNumber(c *column, e *value.Evidence) {
	if c.reading = e.Reading(); c.reading.Kind == schema.String {
		// Among numbers, NaN needs no finite neighbour to show that it is no word.
		var withFinite value.Evidence
		withFinite.Merge(e)
		withFinite.AddNumber([]byte("0"))
		c.reading = withFinite.Reading()
	}
	if c.reading.Kind != schema.String {
		c.Type, c.parser = c.reading.Type(), c.reading.Parser()
		return
	}
	c.keepJSON("no number type holds all its digits")
	p.noteJSON(c, "long-number", "--type declares a type, such as a decimal of up to 76 digits")
}

func (p *planner) inferString(c *column, e *value.Evidence) {
	c.reading = e.Reading()
	if c.Type = c.reading.Type(); c.Type.Kind != schema.String {
		c.parser = c.reading.Parser()
		c.parser.Locale = p.Locale
		return
	}
	why := e.Explain()
	if c.Remark = why.Remark; why.Topic == "stray-text" {
		why.Notice = "stays text because " + why.Remark + "; --null reads a spelling as null, and --type declares a type"
	}
	p.note(c, why.Topic, why.Notice)
}

func (p *planner) noteJSON(c *column, topic, remedy string) {
	p.note(c, topic, "is kept as json because "+c.Remark+"; "+remedy)
}

func (p *planner) note(c *column, topic, message string) {
	if p.explain && topic != "" {
		c.notice = batch.Notice{Topic: topic, Column: c.label(), Message: fmt.Sprintf("column %q %s", c.label(), message)}
	}
}

func (p *planner) declare(c *column, e *Evidence) {
	c.Type = c.declared.Type
	inner := func(t schema.Type) *batch.Declaration {
		d := *c.declared
		d.Type = t
		return &d
	}
	switch kind := c.Type.Kind; {
	case kind >= schema.Any || kind.IsNested() && !e.isShapedAs(c.Type): // the conform step converts or refuses it
		c.keepJSON("")
	case kind == schema.Struct && p.closed:
		p.closedStructure(c, e)
	case kind == schema.Struct && e.kinds&object == 0: // every row is null or bad
	case kind == schema.Struct:
		p.structure(c, e, nil)
	case kind == schema.List:
		c.children = []*column{p.column("", c.path, e.element(), inner(c.Type.Elem()))}
		c.Type = schema.ListOf(c.children[0].Type)
	case kind == schema.Map:
		key := &batch.Declaration{Field: schema.Field{Type: c.Type.Key()}, Reconcile: c.declared.Reconcile}
		c.children = []*column{p.column("", c.path, &Evidence{}, key), p.column("", c.path, e.element(), inner(c.Type.Elem()))}
		c.children[0].untyped = true
		c.Type = schema.MapOf(c.children[0].Type, c.children[1].Type)
	case kind == schema.String && c.declared.Stored && !p.Untyped && !p.Text && e.kinds&(number|boolean|array|object) != 0:
		c.notice = batch.StoredAsText(c.label(), "values that are not strings")
	case kind != schema.Null && kind != schema.String && kind != schema.Bytes && kind != schema.JSON:
		p.compile(c)
	}
}

func (p *planner) compile(c *column) {
	var err error
	rules := value.ParseRules{Reconcile: c.declared.Reconcile, Stored: c.declared.Stored, Locale: p.Locale}
	if c.parser, err = value.NewParser(c.declared.Field, rules); err != nil && p.err == nil {
		p.err = fmt.Errorf("column %q: %w", c.label(), err)
	}
}

func (p *planner) closedStructure(c *column, e *Evidence) {
	c.byName = map[string]int{}
	found := make(map[string]*Evidence, len(e.fields))
	for _, field := range e.fields {
		found[field.name] = field
	}
	for i, field := range c.Type.Fields {
		declared, inside := *c.declared, cmp.Or(found[field.Name], &Evidence{})
		declared.Field, c.byName[field.Name] = field, i
		c.children = append(c.children, p.column(declared.Name, append(slices.Clip(c.path), declared.Name), inside, &declared))
	}
	c.Type = structOf(c.children)
}
