package vector

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/weft-data/weft/schema"
)

// Pick returns the column at path[0] or, for a longer path, the struct field
// inside it, which is null wherever a struct around it is.
func Pick(record arrow.RecordBatch, path []int) arrow.Array {
	picked := retained(record.Column(path[0]))
	for _, at := range path[1:] {
		parent := picked
		picked = withNullRows(parent.(*array.Struct).Field(at), NullRows(parent))
		parent.Release()
	}
	return picked
}

// NullRows lists the rows that are null.
func NullRows(a arrow.Array) (rows []int) {
	if v := ValidityOf(a); v.bitmap != nil {
		for row := range a.Len() {
			if v.IsNull(row) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// Relabel returns a as the type t, which differs only in the names of struct fields.
func Relabel(a arrow.Array, t schema.Type) arrow.Array {
	if !t.Kind.IsNested() {
		return retained(a)
	}
	relabel := func(children []arrow.Array) []arrow.Array {
		relabelled := make([]arrow.Array, len(children))
		for i, child := range children {
			relabelled[i] = Relabel(child, t.Fields[i].Type)
		}
		return relabelled
	}
	if t.Kind == schema.Struct {
		return withNullsOf(a, ArrowType(t), relabel(childrenOf(a)))
	}
	elements := elementsOf(a)
	defer ReleaseAll(elements)
	return withElements(a, ArrowType(t), relabel(elements))
}
