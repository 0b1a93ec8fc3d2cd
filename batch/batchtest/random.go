package batchtest

import (
	"fmt"
	"math/rand/v2"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// ScalarTypes returns every type that is not nested, in several sizes and units.
func ScalarTypes() []schema.Type {
	var types []schema.Type
	for kind := schema.Null; kind <= schema.JSON; kind++ {
		switch {
		case kind == schema.Decimal:
			types = append(types, schema.DecimalOf(9, 2), schema.DecimalOf(18, 0), schema.DecimalOf(38, 10), schema.DecimalOf(60, 20))
		case kind.HasUnit():
			for unit := schema.Second; unit <= schema.Nanosecond; unit++ {
				types = append(types, schema.Type{Kind: kind, Unit: unit})
			}
		default:
			types = append(types, kind.Type())
		}
	}
	return types
}

// RandomSchema returns one to six columns of any type, nested up to depth levels.
func RandomSchema(r *rand.Rand, depth int) schema.Schema {
	return schema.New(randomFields(r, 1+r.IntN(6), depth)...)
}

func randomFields(r *rand.Rand, n, depth int) []schema.Field {
	fields := make([]schema.Field, n)
	for i := range fields {
		name := fmt.Sprintf(pick(r, "c%d", "Col %d", "größe_%d", "a.%d", `q"%d`), i)
		fields[i] = schema.Field{Name: name, Type: randomType(r, depth)}
	}
	return fields
}

func randomType(r *rand.Rand, depth int) schema.Type {
	if depth > 0 {
		switch r.IntN(8) {
		case 0:
			return schema.ListOf(randomType(r, depth-1))
		case 1:
			return schema.MapOf(pick(r, schema.String, schema.Int64).Type(), randomType(r, depth-1))
		case 2:
			return schema.StructOf(randomFields(r, 1+r.IntN(3), depth-1)...)
		}
	}
	return pick(r, ScalarTypes()...)
}

// Random returns a table of awkward values: nulls, each type's extremes, and text
// that looks like something else. The caller releases it.
func Random(r *rand.Rand, s schema.Schema, rows int) Table {
	columns := make([]arrow.Array, s.Len())
	for i, field := range s.Fields() {
		column := vector.NewColumn(field.Type, rows)
		g := generator{Rand: r, extreme: true, nulls: pick(r, 0, 0.1, 0.1, 0.9)}
		for range rows {
			g.append(column, field.NotNull)
		}
		columns[i] = column.Finish()
	}
	return Table{Schema: s, Record: vector.NewRecord(vector.ArrowSchema(s), columns, rows)}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }
