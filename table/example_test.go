package table_test

import (
	"fmt"
	"log"

	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

func ExampleFrom() {
	type Sale struct {
		Day   table.Date    `weft:"day"`
		Total table.Decimal `weft:"total"`
	}
	sales, err := table.From([]Sale{
		{table.NewDate(2026, 3, 14), table.NewDecimal(1250, 2)},
		{table.NewDate(2026, 4, 1), table.NewDecimal(399, 2)},
	})
	if err != nil {
		log.Fatal(err)
	}
	march, err := sales.FilterRange("day", "2026-03", "2026-04")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(march.Key(), march.Data().([]Sale))
	// Output: structs [{2026-03-14 12.50}]
}

func ExampleTable_Frame() {
	t, err := table.From([]map[string]any{{"a": 1}, {"a": 2.5, "b": "x"}})
	if err != nil {
		log.Fatal(err)
	}
	frame, err := t.Frame()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(frame)
	fmt.Println(table.Values[float64](frame, "a"))
	// Output:
	// a        b
	// float64  string
	// 1.0      null
	// 2.5      x
	// [1 2.5] <nil>
}

func ExampleTable_Reconcile() {
	t, err := table.From([]map[string]any{{"ID": "12", "coupon": "x"}})
	if err != nil {
		log.Fatal(err)
	}
	t, err = t.Reconcile(schema.New(
		schema.Field{Name: "id", Type: schema.Int64.Type(), NotNull: true},
		schema.Field{Name: "country", Type: schema.String.Type(), Default: "DE"},
	), table.Rules{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Data())
	fmt.Println(t.Notices()[0])
	// Output:
	// [map[country:DE id:12]]
	// dropped "coupon", which the schema lacks: KeepExtra keeps them
}

func ExampleStructs() {
	type Point struct{ X, Y float64 }
	frame, err := table.NewFrame(table.NewColumn("x", []int{1, 2}), table.NewColumn("y", []float64{0.5, 1.5}))
	if err != nil {
		log.Fatal(err)
	}
	t, err := table.From(frame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Structs[Point](t))
	// Output: [{1 0.5} {2 1.5}] <nil>
}
