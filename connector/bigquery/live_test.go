package bigquery_test

import (
	"context"
	"crypto/rand"
	"os"
	"testing"
	"time"

	bq "cloud.google.com/go/bigquery"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/bigquery"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/value"
)

// TestLive uses the real service with the default credentials, in a dataset that it
// creates and removes. Its queries are billed.
func TestLive(t *testing.T) {
	project := os.Getenv("WEFT_TEST_BIGQUERY_PROJECT")
	if project == "" {
		t.Skip("needs a Google Cloud project in WEFT_TEST_BIGQUERY_PROJECT")
	}
	client, err := bq.NewClient(context.Background(), project)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	scratch := client.Dataset("weft_test_" + rand.Text())
	if err := scratch.Create(t.Context(), &bq.DatasetMetadata{DefaultTableExpiration: 24 * time.Hour}); err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := scratch.DeleteWithContents(t.Context()); err != nil {
			t.Error(err)
		}
	}()
	dataset, err := bigquery.Open(project, scratch.DatasetID)
	if err != nil {
		t.Fatal(err)
	}
	defer dataset.Close()
	// Rivals fail as temporary, for a backfill to retry, where other destinations make them wait.
	batchtest.TestDestination(t, func(*testing.T) batch.Destination { return dataset.Table("t" + rand.Text()) },
		"new column", "widen", "rival replacements", "rival first writes")

	types := dataset.Table("types")
	if _, err := run.Run(t.Context(), run.Job{Sink: types, Source: row(map[string]any{
		"a": value.NewDecimal(1, 12), "b": value.DateTime{}, "c": value.Time(1000), "d": []any{map[string]any{"n": []int{1}}}, "e": value.JSON(`{"a":1}`),
	})}); err != nil {
		t.Fatal(err)
	}
	expectRead(t, types, batch.Request{}, `
a: decimal(38,12), b: datetime, c: time, d: list<struct<n: list<int64>>>, e: json
{"a":0.000000000001,"b":"1970-01-01T00:00:00","c":"00:00:00.000001","d":[{"n":[1]}],"e":{"a":1}}`)
}
