package merge_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/merge"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

// columns parses a schema as it is printed.
func columns(t *testing.T, text string) schema.Schema {
	t.Helper()
	all, err := schema.ParseType("struct<" + text + ">")
	if err != nil {
		t.Fatal(err)
	}
	return schema.New(all.Fields...)
}

func record(t *testing.T, s schema.Schema, objects ...string) arrow.RecordBatch {
	t.Helper()
	rows, _, err := array.RecordFromJSON(memory.DefaultAllocator, vector.ArrowSchema(s), strings.NewReader("["+strings.Join(objects, ",")+"]"))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// spell releases rows and returns each as its values in JSON.
func spell(s schema.Schema, rows arrow.RecordBatch) []string {
	defer rows.Release()
	lines := make([]string, rows.NumRows())
	for at, field := range s.Fields() {
		format := vector.JSON(field.Type, rows.Column(at))
		for row := range lines {
			lines[row] = strings.TrimSpace(lines[row] + " " + string(format(nil, row)))
		}
	}
	return lines
}

func TestColumns(t *testing.T) {
	widen := batch.Scope{Widen: true}
	byKey := batch.Scope{Widen: true, Scheme: partition.Scheme{Column: "k"}}
	for _, c := range []struct {
		stored, incoming string
		scope            batch.Scope
		want             string
	}{
		{"k: int32, v: string", "new: any, K: int64", batch.Scope{}, "k: int32, v: string, new: json"},
		{"k: int32, v: string", "v: date, k: float64", widen, "k: float64, v: date"},
		{"o: struct<a: string, b: int32>", "o: struct<c: bool, a: int64>", widen, "o: struct<a: int64, b: int32, c: bool>"},
		{"k: int32", "k: int64", byKey, "k: int64"},
		{"k: int32", "k: float64", byKey, `column "k" names the partitions, so it cannot change from int32 to float64`},
	} {
		merged, err := merge.Columns(columns(t, c.stored), columns(t, c.incoming), c.scope)
		got := merged.String()
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s and %s give %s, want %s", c.stored, c.incoming, got, c.want)
		}
	}
}

func TestNeed(t *testing.T) {
	for _, c := range []struct{ stored, wide, value, want string }{
		{"int8", "int64", "127", "int8"},
		{"int8", "int64", "128", "int64"},
		{"int8", "int64", "null", "int8"},
		{"uint64", "decimal(20,0)", `"1"`, "uint64"},
		{"uint64", "decimal(20,0)", `"-1"`, "decimal(20,0)"},
		{"decimal(5,2)", "decimal(22,3)", `"1.250"`, "decimal(5,2)"},
		{"decimal(5,2)", "decimal(22,3)", `"1.255"`, "decimal(22,3)"},
		{"float32", "float64", "0.5", "float32"},
		{"float32", "float64", "16777217", "float64"},
		{"list<int8>", "list<int64>", "[1]", "list<int8>"},
		{"list<int8>", "list<int64>", "[1,300]", "list<int64>"},
		{"int64", "float64", "1", "float64"},
		{"struct<a: int8>", "struct<a: int64, b: bool>", `{"a":1}`, "struct<a: int64, b: bool>"},
	} {
		wide := columns(t, "other: bool, v: "+c.wide)
		need := merge.NewNeed(columns(t, "v: "+c.stored), wide)
		need.Look(record(t, wide, `{"v":`+c.value+"}"))
		need.Look(record(t, wide, "{}"))
		if got := need.Columns().Fields()[1].Type.String(); got != c.want {
			t.Errorf("%s in a column of %s needs %s, want %s", c.value, c.stored, got, c.want)
		}
	}
}

func TestVacancy(t *testing.T) {
	stored := columns(t, "a: string, b: string, l: list<struct<x: string, y: string>>, m: map<string,string>")
	vacancy := merge.NewVacancy(stored)
	vacancy.Look(record(t, stored, `{"a":"","l":[{"y":"1"}],"m":[{"key":"k","value":null}]}`))
	if want := columns(t, "a: string, b: null, l: list<struct<x: null, y: string>>, m: map<string,null>"); !vacancy.Columns().Equal(want) || vacancy.IsNone() {
		t.Errorf("got %s", vacancy.Columns())
	}
	vacancy.Look(record(t, stored, `{"b":"1","l":[{"x":"1"}],"m":[{"key":"k","value":"1"}]}`))
	if !vacancy.IsNone() {
		t.Errorf("got %s", vacancy.Columns())
	}
}

func TestReshapeLosesNothing(t *testing.T) {
	to := columns(t, "f: float64, n: int64, absent: date")
	from := columns(t, "n: string, f: int64, key: bool")
	if _, err := merge.NewReshape(from, to); err == nil || !strings.Contains(err.Error(), `"key"`) {
		t.Errorf("dropping a column gave %v", err)
	}
	reshape, err := merge.NewReshape(from, to, "key")
	if err != nil {
		t.Fatal(err)
	}
	if rows, err := reshape(record(t, from, `{"f":2}`)); err != nil || spell(to, rows)[0] != "2.0 null null" {
		t.Errorf("got %v", err)
	}
	for _, lossy := range []string{`{"n":"007"}`, `{"f":"9007199254740993"}`} {
		if _, err := reshape(record(t, from, lossy)); err == nil {
			t.Errorf("%s was converted", lossy)
		}
	}
}

func TestUpsertAgreesWithALoop(t *testing.T) {
	type row struct {
		a, b    string // the key, whose parts must not run into each other
		v, kept int
	}
	s := columns(t, "a: string, b: string, v: int64, kept: int64")
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 0))
		random := func(kept int) (rows []row, _ arrow.RecordBatch) {
			var objects []string
			for range r.IntN(12) {
				parts := []string{"", ",", `","`}
				next := row{parts[r.IntN(3)], parts[r.IntN(3)], r.IntN(1000), kept}
				rows, objects = append(rows, next), append(objects, fmt.Sprintf(`{"a":%q,"b":%q,"v":%d,"kept":%d}`, next.a, next.b, next.v, kept))
			}
			return rows, record(t, s, objects...)
		}
		table, stored := random(1)
		input, given := random(0)
		keys := map[[2]string]bool{}
		for _, next := range input {
			found := false
			for i, old := range table {
				if old.a == next.a && old.b == next.b {
					table[i].v, found = next.v, true
				}
			}
			if keys[[2]string{next.a, next.b}] = true; !found {
				table = append(table, next)
			}
		}
		var want []string
		for _, x := range table {
			want = append(want, fmt.Sprintf("%q %q %d %d", x.a, x.b, x.v, x.kept))
		}

		upsert := merge.NewUpsert(s, []string{"A", "b"}, []string{"a", "b", "v"}, given)
		updated, err := upsert.Update(stored)
		if err != nil {
			t.Fatal(err)
		}
		got := append(spell(s, updated), spell(s, upsert.Inserts())...)
		if !slices.Equal(got, want) || upsert.Repeats() != int64(len(input)-len(keys)) {
			t.Fatalf("seed %d: got %q and %d repeats, want %q", seed, got, upsert.Repeats(), want)
		}
	}
}
