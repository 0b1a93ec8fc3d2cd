package docs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
	"github.com/weft-data/weft/table/tabletest"
)

// Grid is a table of text.
type Grid struct {
	Header []string
	Cells  [][]string
}

func init() { table.Register(grids{}) }

type grids struct{}

func (grids) Key() string               { return "grid" }
func (grids) Matches(data any) bool     { _, ok := data.(Grid); return ok }
func (grids) Columns(data any) []string { return slices.Clone(data.(Grid).Header) }

func (g grids) ToRows(data any) (table.Rows, error) {
	rows := table.Rows{Columns: g.Columns(data)}
	for _, cells := range data.(Grid).Cells {
		row := make([]any, len(cells))
		for i, cell := range cells {
			row[i] = cell
		}
		rows.Values = append(rows.Values, row)
	}
	return rows, nil
}

func (grids) FromRows(rows table.Rows) (any, error) {
	grid := Grid{Header: slices.Clone(rows.Columns)}
	for _, row := range rows.Values {
		cells := make([]string, len(row))
		for i, v := range row {
			var ok bool
			if cells[i], ok = v.(string); !ok {
				return nil, fmt.Errorf("column %q: a grid holds text, not %v", rows.Columns[i], v)
			}
		}
		grid.Cells = append(grid.Cells, cells)
	}
	return grid, nil
}

func TestConformance(t *testing.T) {
	tabletest.TestRepresentation(t, "grid", tabletest.Limits{Kinds: []schema.Kind{schema.String}, NoNulls: true})
}

func TestWriteTakesTheNewRepresentation(t *testing.T) {
	var out strings.Builder
	must(t, weft.WriteTo(t.Context(), &out, Grid{Header: []string{"zip"}, Cells: [][]string{{"01067"}}}))
	prints(t, "zip\n01067\n", &out)
}
