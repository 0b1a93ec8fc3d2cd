package batch_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
	"github.com/weft-data/weft/table/tabletest"
)

// must panics for want of a *testing.T, so that it can wrap any call.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestArrowConforms(t *testing.T) { tabletest.TestRepresentation(t, "arrow", tabletest.Limits{}) }

// outcome spells a result, or the row that an error blames.
func outcome(got table.Table, err error) string {
	if misfit, ok := errors.AsType[*table.ValueError](err); ok {
		return fmt.Sprint("bad row ", misfit.Row)
	}
	if err != nil {
		return "refused"
	}
	return fmt.Sprint(got.Columns(), must(got.Rows()).Records(), got.Notices())
}

// randomPair returns a random table as Arrow and as rows.
func randomPair(t *testing.T, r *rand.Rand) (native, plain table.Table) {
	random := batchtest.Random(r, batchtest.RandomSchema(r, 2), r.IntN(12))
	t.Cleanup(random.Release)
	native = must(table.From(random.Record))
	return native, must(table.From(must(native.To("rows"))))
}

// mutated returns the schema with one column retyped, and now and then one dropped or added.
func mutated(r *rand.Rand, s schema.Schema) schema.Schema {
	fields, types := slices.Clone(s.Fields()), batchtest.ScalarTypes()
	changed := &fields[r.IntN(len(fields))]
	changed.Type, changed.Truncate, changed.NotNull = types[r.IntN(len(types))], r.IntN(3) == 0, r.IntN(5) == 0
	if r.IntN(4) == 0 {
		fields = append(fields, schema.Field{Name: "added", Type: schema.Int8.Type(), Default: "7"})
	}
	if r.IntN(4) == 0 {
		fields = fields[1:]
	}
	return schema.New(fields...)
}

func TestRowsAndArrowAgree(t *testing.T) {
	succeeded := map[string]int{}
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 0))
		native, plain := randomPair(t, r)
		otherNative, otherPlain := randomPair(t, r)
		rows := plain.Data().(table.Rows)
		at := r.IntN(len(rows.Columns))
		pick := func() any {
			if rows.Len() == 0 {
				return nil
			}
			return rows.Values[r.IntN(rows.Len())][at]
		}
		low, high, to := pick(), pick(), mutated(r, rows.Schema)
		rules := table.Rules{Strict: r.IntN(3) == 0, KeepExtra: r.IntN(3) == 0}
		for name, operation := range map[string]func(t, other table.Table) (table.Table, error){
			"FilterEq":    func(t, _ table.Table) (table.Table, error) { return t.FilterEq(rows.Columns[at], low) },
			"FilterRange": func(t, _ table.Table) (table.Table, error) { return t.FilterRange(rows.Columns[at], low, high) },
			"Reconcile":   func(t, _ table.Table) (table.Table, error) { return t.Reconcile(to, rules) },
			"Concat": func(t, other table.Table) (table.Table, error) {
				joined, err := t.Concat(other)
				if err != nil {
					return joined, err
				}
				return table.From(must(joined.To("arrow")))
			},
		} {
			got, want := outcome(operation(native, otherNative)), outcome(operation(plain, otherPlain))
			if got != want {
				t.Fatalf("seed %d: %s of %s (%v, %v; to %s, %+v)\nArrow: %s\nrows:  %s", seed, name, rows.Schema, low, high, to, rules, got, want)
			}
			if strings.Contains(got, "{") {
				succeeded[name]++
			}
		}
		if got, want := must(native.Infer()), must(plain.Infer()); fmt.Sprint(got.Fields()) != fmt.Sprint(want.Fields()) {
			t.Fatalf("seed %d: Arrow infers %v, and rows %v", seed, got.Fields(), want.Fields())
		}
	}
	for name, count := range succeeded {
		if count < 50 {
			t.Errorf("%s gave rows only %d times", name, count)
		}
	}
}

func TestEveryPairOfRepresentationsComesBackEqual(t *testing.T) {
	for seed := range uint64(40) {
		native, _ := randomPair(t, rand.New(rand.NewPCG(seed, 1)))
		want := outcome(native, nil)
		for _, first := range table.Keys() {
			for _, second := range table.Keys() {
				there := must(table.From(must(native.To(first))))
				back := must(table.From(must(must(table.From(must(there.To(second)))).To(first))))
				if got := outcome(back, nil); got != want {
					t.Fatalf("seed %d, %s to %s and back:\ngot  %s\nwant %s", seed, first, second, got, want)
				}
			}
		}
	}
}

func TestAnotherLibrarysArrow(t *testing.T) {
	labels := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	foreign := arrow.NewSchema([]arrow.Field{{Name: "label", Type: labels}, {Name: "span", Type: arrow.FixedWidthTypes.MonthInterval}}, nil)
	whole := must(array.TableFromJSON(memory.DefaultAllocator, foreign, []string{
		`[{"label":"a","span":{"months":1}}]`, `[{"label":"b","span":{"months":2}},{"label":"a","span":{"months":3}}]`,
	}))
	defer whole.Release()
	got := must(must(table.From(whole)).FilterEq("label", "a"))
	if spans := got.Data().(arrow.Table).Column(1).Data().Chunk(0).(*array.MonthInterval); fmt.Sprint(spans.MonthIntervalValues()) != "[1 3]" {
		t.Errorf("got %v", spans)
	}
	if _, err := got.Rows(); err == nil || !strings.Contains(err.Error(), "no Go form") {
		t.Errorf("got %v", err)
	}
}
