package vector_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

// edges are values at which some conversion starts or stops being exact.
var edges = strings.Fields(`0 -0.0 1 -1 2.5 0.1 -0.07 12.00 127 128 -128 -129 255 256 65535 65536 2147483648 4294967296
	16777217 9999999.99 10000000 999999999999999 1e15 9007199254740993 999999999999999999 1000000000000000000
	9223372036854775807 -9223372036854775808 18446744073709551615 1e-10 1e-20 0.30000000000000004 NaN true 007
	1969-12-31 2262-04-12 2026-03-14T00:00:00 1969-12-31T23:59:59.999 2026-03-14T09:30:00.123456Z 09:30:00.5 -PT1.5S`)

func edgeColumn(typ schema.Type) arrow.Array {
	column := vector.NewColumn(typ, 0)
	for _, text := range edges {
		if v, err := value.Convert(text, schema.Field{Type: typ}, true); err != nil || column.AppendConverted(v) != nil {
			column.AppendNull()
		}
	}
	return column.Finish()
}

func checkAgainstConvert(t *testing.T, from schema.Type, a arrow.Array, to schema.Field, rules value.Rules) {
	t.Helper()
	cast, err := vector.NewCast(from, to, vector.Rules{Rules: rules})
	if err != nil {
		t.Fatal(err)
	}
	got, failures := cast.Apply(a)
	defer got.Release()
	for row := range a.Len() {
		v := vector.Get(from, a, row)
		want, err := rules.Convert(v, to)
		failed := slices.ContainsFunc(failures, func(f vector.Failure) bool { return f.Row == row })
		if failed != (err != nil) {
			t.Errorf("%s %v to %s, %+v: failed is %t, but Convert says %v", from, v, to.Type, rules, failed, err)
		} else if text := vector.JSON(to.Type, got)(nil, row); !failed && !slices.Equal(text, value.AppendJSON(nil, want)) {
			t.Errorf("%s %v to %s: got %s, but Convert gives %v", from, v, to.Type, text, want)
		}
	}
}

func TestScalarCastsAgreeWithConvert(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, from := range batchtest.ScalarTypes() {
		random := randomSlice(t, r, schema.New(schema.Field{Name: "x", Type: from}), 40).Record.Column(0)
		atEdges := edgeColumn(from)
		for _, to := range batchtest.ScalarTypes() {
			for mode := range 3 {
				field, rules := schema.Field{Type: to, Truncate: mode == 2, NotNull: r.IntN(4) == 0}, value.Rules{Reconcile: mode > 0}
				checkAgainstConvert(t, from, random, field, rules)
				checkAgainstConvert(t, from, atEdges, field, rules)
			}
		}
		atEdges.Release()
	}
}

// mutated returns a type of the same shape with other leaves and fewer, shuffled fields.
func mutated(r *rand.Rand, t schema.Type) schema.Type {
	if !t.Kind.IsNested() || r.IntN(8) == 0 {
		return []schema.Type{t, t, schema.JSON.Type(), schema.String.Type(), schema.Int16.Type(), schema.Float64.Type()}[r.IntN(6)]
	}
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		if t.Kind != schema.Map || i > 0 {
			t.Fields[i].Type, t.Fields[i].NotNull = mutated(r, t.Fields[i].Type), r.IntN(6) == 0
		}
	}
	if t.Kind == schema.Struct {
		r.Shuffle(len(t.Fields), func(i, j int) { t.Fields[i], t.Fields[j] = t.Fields[j], t.Fields[i] })
		t.Fields = append(t.Fields[r.IntN(2):], schema.Field{Name: "added", Type: schema.Date.Type(), Default: "2026-03-14"})
	}
	return t
}

func TestNestedCastsAgreeWithConvert(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 500 {
		from := schema.StructOf(batchtest.RandomSchema(r, 3).Fields()...)
		a := randomSlice(t, r, schema.New(schema.Field{Name: "x", Type: from}), 12).Record.Column(0)
		checkAgainstConvert(t, from, a, schema.Field{Type: mutated(r, from)}, value.Rules{Reconcile: true, DropExtra: true})
	}
}

func TestCompareAgreesWithGoValues(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, typ := range batchtest.ScalarTypes() {
		if typ.Kind == schema.Null || typ.Kind == schema.JSON {
			continue
		}
		pair := randomSlice(t, r, schema.New(schema.Field{Name: "a", Type: typ, NotNull: true}, schema.Field{Name: "b", Type: typ, NotNull: true}), 200).Record
		for row, got := range (vector.Verdicts[vector.Order]{0, 1, 2, 3}).Compare(typ, pair.Column(0), pair.Column(1)) {
			a, b := vector.Get(typ, pair.Column(0), row), vector.Get(typ, pair.Column(1), row)
			if sign, ordered := value.Compare(a, b); ordered && got != vector.OrderOf(sign) || !ordered && got != vector.Unordered {
				t.Errorf("%s: %v against %v gives %d", typ, a, b, got)
			}
		}
	}
}
