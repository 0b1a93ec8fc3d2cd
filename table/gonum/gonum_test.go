package gonum_test

import (
	"fmt"
	"log"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
	"github.com/weft-data/weft/table/gonum"
	"github.com/weft-data/weft/table/tabletest"
)

func TestConformance(t *testing.T) {
	tabletest.TestRepresentation(t, "gonum", tabletest.Limits{Kinds: []schema.Kind{schema.Float64}, NoNulls: true})
}

func TestBareMatrixStaysBare(t *testing.T) {
	bound, err := table.From(mat.NewDense(2, 2, []float64{1, 2, 3, 4}))
	if err == nil {
		bound, err = bound.FilterEq("c1", 3)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := bound.Data().(*mat.Dense); !mat.Equal(got, mat.NewDense(1, 2, []float64{3, 4})) {
		t.Errorf("got %v", mat.Formatted(got))
	}
}

func Example() {
	points, err := table.From([]map[string]any{{"x": 1, "y": 2.5}, {"x": 3, "y": 4}})
	if err != nil {
		log.Fatal(err)
	}
	data, err := points.To("gonum")
	if err != nil {
		log.Fatal(err)
	}
	m := data.(gonum.Matrix)
	fmt.Println(m.Names, mat.Sum(m.ColView(1)))
	// Output: [x y] 6.5
}
