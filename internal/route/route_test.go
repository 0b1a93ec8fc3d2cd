package route_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

func times(t testing.TB, kind schema.Kind, micros []int64) (schema.Schema, arrow.RecordBatch) {
	s := schema.New(schema.Field{Name: "at", Type: kind.Type()})
	column := vector.NewColumn(kind.Type(), len(micros))
	copy(vector.Extend[int64](column, len(micros)), micros)
	record := vector.FinishRecord(vector.ArrowSchema(s), []*vector.Column{column}, len(micros))
	t.Cleanup(record.Release)
	return s, record
}

func mustRouter(t testing.TB, scheme partition.Scheme, s schema.Schema) *route.Router {
	router, err := route.NewRouter(scheme, s)
	if err != nil {
		t.Fatal(err)
	}
	return router
}

// The router's shortcuts must agree with the scheme, also before 1970 and where clocks change.
func TestSplitAgreesWithTheScheme(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	micros := []int64{-1, 0}
	for range 3000 {
		around := time.Date([]int{1969, 2009, 2018}[random.IntN(3)], 11, 1, 0, 0, 0, 0, time.UTC)
		micros = append(micros, around.Add(time.Duration(random.IntN(1000)-200)*10*time.Minute).UnixMicro()-random.Int64N(2))
	}
	for _, kind := range []schema.Kind{schema.Timestamp, schema.DateTime} {
		s, record := times(t, kind, micros)
		for _, zone := range []string{"UTC", "America/St_Johns", "America/Sao_Paulo"} {
			for _, every := range []string{"hour", "day", "month", "year"} {
				scheme := batchtest.ScopeOf(t, "at:"+every, zone, "").Scheme
				periodOf := map[schema.Kind]func(time.Time) partition.TimePartition{schema.Timestamp: scheme.At, schema.DateTime: scheme.AtWall}[kind]
				want := map[partition.Key][]int64{}
				for _, micro := range micros {
					key := periodOf(time.UnixMicro(micro).UTC()).Key
					want[key] = append(want[key], micro)
				}
				for _, part := range mustRouter(t, scheme, s).Split(batch.Batch{RecordBatch: record}) {
					if !slices.Equal(vector.Values[int64](part.Batch.Column(0)), want[part.Key]) {
						t.Errorf("%s under %s: other rows are in %s", kind, scheme, part.Key)
					}
					delete(want, part.Key)
					part.Batch.Release()
				}
				if len(want) > 0 {
					t.Errorf("%s under %s: %d parts are missing", kind, scheme, len(want))
				}
			}
		}
	}
}

func TestGroupDoesNotAllocateForEachRow(t *testing.T) {
	micros := make([]int64, 100_000)
	for row := range micros {
		micros[row] = int64(row%7) * (24 * time.Hour).Microseconds()
	}
	s, record := times(t, schema.Timestamp, micros)
	for _, scheme := range []string{"at:day", "at"} {
		router := mustRouter(t, batchtest.ScopeOf(t, scheme, "Asia/Tokyo", "").Scheme, s)
		if allocations := testing.AllocsPerRun(1, func() { router.Group(record) }); allocations > 200 {
			t.Errorf("%s: %v allocations", scheme, allocations)
		}
	}
}

func TestWindow(t *testing.T) {
	const text = "at\n2026-03-01\n2026-03-01T23:30:00.5-01:00\n2026-03-01 12:00\n\nTotal\n0000-01-01\n"
	scope := batchtest.ScopeOf(t, "AT:day", "", "2026-03-01")
	report, err := run.Run(t.Context(), run.Job{Source: batchtest.CSV(text), Sink: run.Discard{}, Scope: scope, Rejects: &run.Rejects{}})
	if got := fmt.Sprint(report.RowsWritten, report.RowsFiltered, report.RowsRejected, err); got != "2 1 3 <nil>" {
		t.Errorf("written, filtered, rejected and error are %s", got)
	}
}

func TestWindowRefusesColumns(t *testing.T) {
	for _, c := range []struct{ scheme, window, says string }{
		{"when:day", "2026", `no column "when"`},
		{"n:day", "2026", "needs a date"},
		{"n", "007", `spelled "7"`},
		{"n", "x", `int64`},
	} {
		_, err := run.Run(t.Context(), run.Job{Source: batchtest.CSV("n\n7\n"), Sink: run.Discard{}, Scope: batchtest.ScopeOf(t, c.scheme, "", c.window)})
		if err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s %s: got %v, want %q", c.scheme, c.window, err, c.says)
		}
	}
}
