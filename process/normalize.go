package process

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/schema"
)

// AllLevels flattens structs however deep they are.
const AllLevels = schema.MaxDepth

// Normalize flattens structs and then puts names in snake case. Two columns
// that would get one name are an error.
type Normalize struct {
	// Flatten is how many levels of struct become columns named "parent.field".
	// Lists and maps stay whole.
	Flatten int
	// SnakeCase renames columns and struct fields, "userId" to "user_id".
	SnakeCase bool
}

// Bind implements [batch.Processor].
func (n Normalize) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	columns := flatten(columnsOf(in.Fields()), n.Flatten)
	if len(columns) > schema.MaxColumns {
		return batch.Step{}, fmt.Errorf("flatten: %d columns are over the limit of %d; open fewer levels with --flatten=DEPTH", len(columns), schema.MaxColumns)
	}
	fields := make([]schema.Field, len(columns))
	first := make(map[string]column, len(columns))
	for i, c := range columns {
		if other, taken := first[c.Name]; taken {
			return batch.Step{}, fmt.Errorf("flatten: %s and %s would both be named %q; rename one before flattening",
				spellPath(in, other.path), spellPath(in, c.path), c.Name)
		}
		first[c.Name], fields[i] = c, c.Field
	}
	if n.SnakeCase {
		if err := snakeFields(fields); err != nil {
			return batch.Step{}, fmt.Errorf("snake case: %w; rename one in an earlier step", err)
		}
	}
	for i := range columns {
		columns[i].Field = fields[i]
	}
	return project(columns), nil
}

func flatten(columns []column, levels int) (flat []column) {
	for _, c := range columns {
		if members := c.members(); levels > 0 && len(members) > 0 {
			flat = append(flat, flatten(members, levels-1)...)
		} else {
			flat = append(flat, c)
		}
	}
	return flat
}

// spellPath tells the column "a.b" from the field "a"."b".
func spellPath(s schema.Schema, path []int) string {
	fields, names := s.Fields(), make([]string, len(path))
	for i, at := range path {
		names[i], fields = fmt.Sprintf("%q", fields[at].Name), fields[at].Type.Fields
	}
	return strings.Join(names, ".")
}

// snakeFields renames the fields in place, and copies of those nested in them.
func snakeFields(fields []schema.Field) error {
	names, err := renameAll(schema.Names(fields), snakeCase)
	if err != nil {
		return err
	}
	for i := range fields {
		field := &fields[i]
		if field.Type.Kind.IsNested() {
			field.Type.Fields = slices.Clone(field.Type.Fields)
			if err := snakeFields(field.Type.Fields); err != nil {
				return fmt.Errorf("in %q, %w", field.Name, err)
			}
		}
		field.Name = names[i]
	}
	return nil
}

// Push implements [batch.Processor]. Bounds stand, since a source column that
// already has a normal name keeps it.
func (n Normalize) Push(r batch.Request) batch.Request {
	r.Columns = nil
	return renameFirst(r, func(path []string) []string {
		joined := min(len(path), max(n.Flatten, 0)+1)
		path = append([]string{strings.Join(path[:joined], ".")}, path[joined:]...)
		if n.SnakeCase {
			for i, name := range path {
				path[i] = snakeCase(name)
			}
		}
		return path
	})
}
