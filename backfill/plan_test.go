package backfill_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/pipeline"
)

// queried is a place with a source that takes a query and parameters, and ignores them.
func queried(t *testing.T) place {
	p := newPlace(t, nil)
	p.must(p.builder.Catalog.Sources.Register(pipeline.Entry[batch.Source]{
		Type: "queried", Options: []document.Option{{Name: "query"}, {Name: "parameters", Type: document.ScalarMap}},
		Build: func(context.Context, *pipeline.Env, document.Node) (batch.Source, error) {
			return batchtest.CSV("at\n2026-03-01\n"), nil
		},
	}))
	return p
}

func TestAQueryThatNamesItsWindowRunsForEachPartition(t *testing.T) {
	p := queried(t)
	for query, readOnce := range map[string]bool{"at >= :window_start": false, "at < @WINDOW_END": false, "at >= window_start": true} {
		job := p.job(fmt.Sprintf("source: {type: queried, query: %q}\nsink: {type: dataset, path: d}", query))
		plan, err := job.Plan(t.Context(), backfill.Selection{Windows: []string{threeDays}})
		if p.must(err); plan.ReadOnce != readOnce {
			t.Errorf("%s: ReadOnce is %v", query, plan.ReadOnce)
		}
	}
}

func TestAParameterReachesAWorkerUnchangedOrNotAtAll(t *testing.T) {
	p := queried(t)
	for spelling, travels := range map[string]bool{"true": true, "'True'": true, "True": false} {
		job := p.job("source: {type: queried, parameters: {active: " + spelling + "}}\nsink: {type: dataset, path: d}")
		if _, err := job.Config.MarshalJSON(); (err == nil) != travels {
			t.Errorf("%s: got %v", spelling, err)
		}
	}
}
