package vector_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func checkBlocksAgainstRows(t *testing.T, fields []schema.Field, columns []arrow.Array) {
	t.Helper()
	line, rows := vector.Object("", fields, columns, "\n"), columns[0].Len()
	blocks := line.AppendRows(nil, rows)
	defer vector.Free(blocks)
	format := line.Formatter()
	for row, got := range strings.SplitAfter(string(blocks), "\n")[:rows] {
		if want := string(format(nil, row)); got != want {
			t.Fatalf("%s:\n got %s\nwant %s", schema.New(fields...), got, want)
		}
	}
}

func TestBlocksSpellAwkwardValuesLikeSingleRows(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for range 300 {
		table := randomSlice(t, r, batchtest.RandomSchema(r, 1), r.IntN(200))
		checkBlocksAgainstRows(t, table.Schema.Fields(), table.Record.Columns())
	}
}

func TestBlocksSpellEverydayValuesLikeSingleRows(t *testing.T) {
	const rows = 20_000
	r := rand.New(rand.NewPCG(7, 7))
	anySize := func() int64 { return r.Int64() >> r.IntN(64) * (1 - 2*r.Int64N(2)) }
	for text, add := range map[string]func(*vector.Column){
		"int64":         func(c *vector.Column) { vector.Append(c, anySize()) },
		"int8":          func(c *vector.Column) { vector.Append(c, int8(r.Int())) },
		"float64":       func(c *vector.Column) { vector.Append(c, float64(anySize())/math.Pow10(r.IntN(9))) },
		"date":          func(c *vector.Column) { vector.Append(c, r.Int32N(40_000)-1000) },
		"datetime(s)":   func(c *vector.Column) { vector.Append(c, anySize()>>30) },
		"timestamp(ns)": func(c *vector.Column) { vector.Append(c, anySize()) },
		"string": func(c *vector.Column) {
			c.AppendString(strings.Repeat("x", r.IntN(40)>>r.IntN(4)+r.IntN(2000)/1999*9000))
		},
	} {
		for _, name := range []string{"x", strings.Repeat("n", 20), strings.Repeat("n", 300)} {
			field := schema.Field{Name: name, Type: parseType(t, text)}
			column := vector.NewColumn(field.Type, rows)
			for row := range rows {
				if add(column); r.IntN(10) == 0 {
					column.SetNull(row)
				}
			}
			a := column.Finish()
			checkBlocksAgainstRows(t, []schema.Field{field}, []arrow.Array{a})
			a.Release()
		}
	}
}
