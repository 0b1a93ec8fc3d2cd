package merge

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// Need finds the widenings that the new rows can do without. Text is inferred in
// the widest type of its family, so the type alone does not tell.
type Need struct {
	wide  schema.Schema
	spare []spare
}

// spare is a column whose stored type has held every value so far.
type spare struct {
	at     int
	stored schema.Type
	holds  func(arrow.RecordBatch) bool
}

// NewNeed watches rows that were fitted to stored columns, with widening.
func NewNeed(stored, wide schema.Schema) *Need {
	n := &Need{wide: wide}
	for i, at := range schema.Match(wide.Names(), stored.Names()) {
		if at < 0 {
			continue
		}
		from, to := wide.Fields()[i], wide.Fields()[i]
		to.Type = stored.Fields()[at].Type
		if to.Type.Equal(from.Type) || !isSameFamily(to.Type, from.Type) {
			continue
		}
		if narrow, err := NewReshape(schema.New(from), schema.New(to)); err == nil {
			n.spare = append(n.spare, spare{i, to.Type, columnTest(vector.ArrowSchema(schema.New(from)), i, narrow)})
		}
	}
	return n
}

// isSameFamily leaves out a wider type that says more than how large the values
// are, as a float does beside an integer, or a datetime beside a date.
func isSameFamily(stored, wide schema.Type) bool {
	if stored.Kind.IsNested() {
		return stored.Kind == wide.Kind && slices.EqualFunc(stored.Fields, wide.Fields, func(a, b schema.Field) bool {
			return a.Name == b.Name && isSameFamily(a.Type, b.Type)
		})
	}
	whole := wide.Kind.IsInteger() || wide.Kind == schema.Decimal && wide.Scale == 0
	return stored.Kind == wide.Kind || stored.Kind.IsFloat() && wide.Kind.IsFloat() || stored.Kind.IsInteger() && whole
}

func columnTest(layout *arrow.Schema, at int, narrow Reshape) func(arrow.RecordBatch) bool {
	return func(rows arrow.RecordBatch) bool {
		column := array.NewRecordBatch(layout, rows.Columns()[at:at+1], rows.NumRows())
		defer column.Release()
		narrowed, err := narrow(column)
		if err == nil {
			narrowed.Release()
		}
		return err == nil
	}
}

// Look takes note of the values that a stored type does not hold.
func (n *Need) Look(rows arrow.RecordBatch) {
	n.spare = slices.DeleteFunc(n.spare, func(s spare) bool { return !s.holds(rows) })
}

// Insist keeps the widening of the column at a position, for a reason that its type does not show.
func (n *Need) Insist(at int) {
	n.spare = slices.DeleteFunc(n.spare, func(s spare) bool { return s.at == at })
}

// Columns returns the rows' columns, with the stored types that held all their values.
func (n *Need) Columns() schema.Schema {
	fields := slices.Clone(n.wide.Fields())
	for _, s := range n.spare {
		fields[s.at].Type = s.stored
	}
	return schema.New(fields...)
}
