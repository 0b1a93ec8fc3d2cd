package columnar_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/columnar"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

func TestSlicesKeepEveryRowAndTheirLimit(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		table := batchtest.Random(r, batchtest.RandomSchema(r, 3), r.IntN(200))
		limit := r.Int64N(2000)
		var rows []string
		var total int64
		for slice, size := range columnar.Split(table.Record, limit) {
			if size != columnar.Size(slice) || size > limit && slice.NumRows() > 1 {
				t.Errorf("seed %d: %d rows of %d bytes are said to have %d, under a limit of %d", seed, slice.NumRows(), columnar.Size(slice), size, limit)
			}
			rows, total = append(rows, batchtest.Table{Schema: table.Schema, Record: slice}.Rows()...), total+size
		}
		if !slices.Equal(rows, table.Rows()) || total != columnar.Size(table.Record) {
			t.Errorf("seed %d: the slices differ from the whole", seed)
		}
		table.Release()
	}
}
