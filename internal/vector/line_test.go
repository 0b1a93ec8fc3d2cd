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
	bare := vector.Line{End: "\n"}
	for i := range 2 * len(fields) {
		cell := vector.TextCell(fields[i/2].Type, columns[i/2])
		cell.Prefix = ","[:min(i, 1)]
		bare.Cells = append(bare.Cells, cell)
	}
	for _, line := range []vector.Line{vector.Object("", fields, columns, "\n"), bare} {
		blocks := line.AppendRows(nil, columns[0].Len())
		rest, format := string(blocks), line.Formatter()
		vector.Free(blocks)
		for row := range columns[0].Len() {
			want := string(format(nil, row))
			if !strings.HasPrefix(rest, want) {
				t.Fatalf("%s:\n got %.200s\nwant %s", schema.New(fields...), rest, want)
			}
			rest = rest[len(want):]
		}
		if rest != "" {
			t.Fatalf("%s: %q follows the last row", schema.New(fields...), rest)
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
		"int64": func(c *vector.Column) { vector.Append(c, anySize()) },
		"bool":  func(c *vector.Column) { vector.Append(c, r.IntN(9) == 0) },
		"int8":  func(c *vector.Column) { vector.Append(c, int8(r.Int())) },
		"float64": func(c *vector.Column) {
			if c.Len() < rows/2 {
				vector.Append(c, float64(anySize())/math.Pow10(r.IntN(9)))
			} else { // with every digit
				vector.Append(c, r.NormFloat64()*math.Pow10(r.IntN(36)-16))
			}
		},
		"date":          func(c *vector.Column) { vector.Append(c, r.Int32N(40_000)-1000) },
		"datetime(s)":   func(c *vector.Column) { vector.Append(c, anySize()>>30) },
		"timestamp(ns)": func(c *vector.Column) { vector.Append(c, anySize()) },
		"string": func(c *vector.Column) {
			c.AppendString(strings.Repeat("x", r.IntN(140)>>r.IntN(6)+r.IntN(2000)/1999*9000) + "\"\\\n"[:max(r.IntN(40)-36, 0)])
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
