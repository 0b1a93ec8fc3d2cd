package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-data/weft"
)

func TestARerunGivesTheSameSummary(t *testing.T) {
	const printed = `orders 2026-03-01..2026-03-31: 62 written
  column "trace" is not in the schema and is dropped; --extra keep keeps it
summary 2026-03: 1 written
`
	want := []Summary{{Month: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC), Orders: 62, Coupons: 31, Cents: 31 * 2050}}
	dir := t.TempDir()
	for range 2 {
		var out strings.Builder
		if err := run(t.Context(), dir, &out); err != nil || out.String() != printed {
			t.Fatalf("the run returned %v and printed\n%s", err, &out)
		}
		got, err := weft.Read[Summary](t.Context(), filepath.Join(dir, "summary"))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	}
}
