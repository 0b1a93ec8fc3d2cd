// Package tabletest checks implementations of [table.Representation].
package tabletest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

// Limits says what a representation cannot hold. The zero Limits hold everything.
type Limits struct {
	// Kinds, if set, lists the only kinds that it holds. Float64, Int64 or String must be among them.
	Kinds   []schema.Kind
	NoNulls bool
}

func (l Limits) holds(kind schema.Kind) bool { return l.Kinds == nil || slices.Contains(l.Kinds, kind) }

// TestRepresentation checks the registered representation with the given key.
//
// Tables of every type must come back equal from it and from each built-in
// representation, with their column order, also when they are empty or all null.
// What lies outside its limits must arrive exactly or be refused. Its filters,
// Reconcile, Infer and Concat must give what plain rows give, in the data's own Go
// type, and leave the data as it was.
func TestRepresentation(t *testing.T, key string, limits Limits) {
	r, err := table.Lookup(key)
	if err != nil {
		t.Fatal(err)
	}
	t.Run("matches only its own data", func(t *testing.T) {
		for _, other := range []any{nil, 3, "text", []int{1}, map[string]any{}, struct{}{}, (*table.Frame)(nil)} {
			if r.Matches(other) {
				t.Errorf("it matches a %T", other)
			}
		}
	})
	for _, s := range samples() {
		typ, err := schema.ParseType(s.typ)
		if err != nil {
			t.Fatal(err)
		}
		for name, values := range map[string][]any{
			"values": s.values, "no rows": nil, "some nulls": append([]any{nil}, s.values...), "only nulls": {nil, nil},
		} {
			held := limits.holds(typ.Kind) && (!limits.NoNulls || !slices.ContainsFunc(values, isNull))
			t.Run(s.typ+" "+name, func(t *testing.T) { checkTable(t, r, limits.rowsOf(typ, values), held) })
		}
	}
}

func checkTable(t *testing.T, r table.Representation, want table.Rows, held bool) {
	data, err := r.FromRows(want)
	if err != nil {
		if held {
			t.Fatal("FromRows:", err)
		}
		return
	}
	own := bind(t, data)
	if own.Key() != r.Key() {
		t.Fatalf("the %T from FromRows binds to %q", data, own.Key())
	}
	expect(t, "ToRows", own, want, held)
	if !held {
		return
	}
	if got := own.Columns(); !slices.Equal(got, want.Columns) {
		t.Errorf("Columns gives %q, want %q", got, want.Columns)
	}
	if got, known := own.Schema(); known && !got.Equal(want.Schema) {
		t.Errorf("Schema gives %s, want %s", got, want.Schema)
	}
	checkConversions(t, own, want)
	checkOperations(t, own, bind(t, want))
	checkInfer(t, own, want)
	expect(t, "the data after use", own, want, true)
}

func checkConversions(t *testing.T, own table.Table, want table.Rows) {
	for _, key := range table.NewRegistry().Keys() {
		there, err := own.To(key)
		if err != nil {
			t.Fatalf("To(%q): %v", key, err)
		}
		expect(t, "To "+key, bind(t, there), want, true)
		back, err := bind(t, there).To(own.Key())
		if err != nil {
			t.Fatalf("back from %q: %v", key, err)
		}
		expect(t, "back from "+key, bind(t, back), want, true)
	}
}

func checkOperations(t *testing.T, own, plain table.Table) {
	rows := plain.Data().(table.Rows)
	column, fields := rows.Columns[1], rows.Schema.Fields()
	var last any
	if rows.Len() > 0 {
		last = rows.Values[rows.Len()-1][1]
	}
	for name, operation := range map[string]func(table.Table) (table.Table, error){
		"FilterEq":            func(t table.Table) (table.Table, error) { return t.FilterEq(column, last) },
		"FilterEq with text":  func(t table.Table) (table.Table, error) { return t.FilterEq("row", "1") },
		"FilterEq with null":  func(t table.Table) (table.Table, error) { return t.FilterEq(column, nil) },
		"FilterEq, no column": func(t table.Table) (table.Table, error) { return t.FilterEq("absent", 1) },
		"FilterRange":         func(t table.Table) (table.Table, error) { return t.FilterRange("row", 1, 2) },
		"FilterRange, open":   func(t table.Table) (table.Table, error) { return t.FilterRange(column, last, nil) },
		"Concat":              func(t table.Table) (table.Table, error) { return t.Concat(t, t) },
		"Concat with rows":    func(t table.Table) (table.Table, error) { return t.Concat(plain) },
		"Reconcile":           func(t table.Table) (table.Table, error) { return t.Reconcile(rows.Schema, table.Rules{Strict: true}) },
		"Reconcile, strictly": func(t table.Table) (table.Table, error) {
			return t.Reconcile(schema.New(fields[0]), table.Rules{Strict: true})
		},
	} {
		got, err := operation(own)
		want, wantErr := operation(plain)
		switch {
		case (err == nil) != (wantErr == nil):
			t.Errorf("%s gives the error %v, and on rows %v", name, err, wantErr)
		case err == nil && reflect.TypeOf(got.Data()) != reflect.TypeOf(own.Data()):
			t.Errorf("%s turns a %T into a %T", name, own.Data(), got.Data())
		case err == nil:
			expect(t, name, got, want.Data().(table.Rows), true)
		}
	}
	if got, err := own.Reconcile(schema.New(fields[1]), table.Rules{}); err != nil || !slices.Equal(got.Columns(), rows.Columns[1:]) {
		t.Errorf("Reconcile does not drop an extra column: %v", err)
	}
}

func checkInfer(t *testing.T, own table.Table, rows table.Rows) {
	if kept, _ := own.Rows(); kept.Schema.Len() == 0 {
		rows.Schema = schema.Schema{} // it keeps no types, so the values alone decide
	}
	got, err := own.Infer()
	if want := rows.Infer(); err != nil || !reflect.DeepEqual(describe(got), describe(want)) {
		t.Errorf("Infer gives %q, %v, want %q", describe(got), err, describe(want))
	}
}

func describe(s schema.Schema) (columns []string) {
	for _, field := range s.Fields() {
		columns = append(columns, fmt.Sprintf("%s %s not null: %t", field.Name, field.Type, field.NotNull))
	}
	return columns
}

func bind(t *testing.T, data any) table.Table {
	t.Helper()
	bound, err := table.From(data)
	if err != nil {
		t.Fatal(err)
	}
	return bound
}

// expect compares names and values. Unless sameKinds is set, an equal number of another kind will do.
func expect(t *testing.T, what string, bound table.Table, want table.Rows, sameKinds bool) {
	t.Helper()
	got, err := bound.Rows()
	if err != nil {
		t.Fatalf("%s: %v", what, err)
	}
	same := func(a, b any) bool {
		order, ordered := value.Compare(a, b)
		return value.KindOf(a) == value.KindOf(b) && value.Text(a) == value.Text(b) || !sameKinds && ordered && order == 0
	}
	sameRow := func(a, b []any) bool { return slices.EqualFunc(a, b, same) }
	if !slices.Equal(got.Columns, want.Columns) || !slices.EqualFunc(got.Values, want.Values, sameRow) {
		t.Errorf("%s gives\n%s\nwant\n%s", what, spell(got), spell(want))
	}
}

func spell(rows table.Rows) string {
	lines := []string{fmt.Sprintf("%q", rows.Columns)}
	for _, values := range rows.Values {
		lines = append(lines, fmt.Sprintf("%#v", values))
	}
	return strings.Join(lines, "\n")
}
