package memstore_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/internal/run"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

func TestSink(t *testing.T) {
	batchtest.TestSink(t, func(*testing.T) (batch.Sink, func() batch.Source) {
		store := &memstore.Store{}
		return store, func() batch.Source { return store }
	})
}

func TestDestination(t *testing.T) {
	batchtest.TestDestination(t, func(*testing.T) batch.Destination { return &memstore.Store{} })
}

func TestWindowComesBackAsOneTable(t *testing.T) {
	store := &memstore.Store{}
	source := batchtest.CSV("at,v\n2026-03-03,3\n2026-03-01,1\n2026-03-02,2\n")
	if _, err := run.Run(t.Context(), run.Job{Source: source, Sink: store, Scope: batchtest.ScopeOf(t, "at:day", "", "")}); err != nil {
		t.Fatal(err)
	}
	for window, want := range map[string]string{"": "[1 2 3]", "2026-03-02..2026-03-09": "[2 3]", "2026-04": "[]"} {
		got, err := store.Table(batchtest.ScopeOf(t, "at:day", "", window).Window)
		if err != nil {
			t.Fatal(err)
		}
		if values := got.Data().(arrow.RecordBatch).Column(1).String(); got.Key() != "arrow" || values != want {
			t.Errorf("window %q: got %s %s, want %s", window, got.Key(), values, want)
		}
	}
}
