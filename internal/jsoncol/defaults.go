package jsoncol

import (
	"slices"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// A default stands for a column that an input lacks. Where only some of an
// input's records lack the key, it is null.

func hasDefault(fields []schema.Field) bool {
	return slices.ContainsFunc(fields, func(f schema.Field) bool { return f.Default != nil || hasDefault(f.Type.Fields) })
}

// joinInputs leaves a list of one as it is, since evidence shares that with its scanner.
func joinInputs(earlier, later []string) []string {
	for _, input := range later {
		if len(earlier) == 0 || earlier[len(earlier)-1] != input {
			earlier = append(earlier, input)
		}
	}
	return earlier
}

// planDefault notes the inputs that have the object around a column but not its key.
func (c *column) planDefault(outer, own *Evidence) {
	if c.declared == nil || c.declared.Stored || c.declared.Default == nil || len(own.inputs) == len(outer.inputs) {
		return
	}
	field := c.declared.Field
	field.Type = c.Type
	var err error
	if c.fill, err = value.DefaultOf(field); err != nil {
		return // such inputs get nulls, and conforming reports a default that is wrong
	}
	c.lacking = make(map[string]bool, len(outer.inputs))
	for _, input := range outer.inputs {
		c.lacking[input] = true
	}
	for _, input := range own.inputs {
		delete(c.lacking, input)
	}
}

func (c *column) fillDefault(out *vector.Column, rows int) {
	for range rows - out.Len() {
		_ = out.AppendConverted(c.fill) // fails only for extra fields, which a default cannot have
	}
}
