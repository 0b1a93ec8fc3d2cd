package dataset_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
)

// The files in testdata/v1 are never written again: every later version must read them.
func TestFormatVersion1(t *testing.T) {
	f := newFixture(t, "")
	f.must(os.CopyFS(f.dir, os.DirFS("testdata/v1/daily")))
	if scheme, err := f.Scheme(t.Context()); err != nil || scheme.String() != "at:day in Europe/Berlin" {
		t.Errorf("the scheme is %s, %v", scheme, err)
	}
	f.write("at,zip\n2026-03-01T12:00:00Z,12345\n", batch.Scope{Mode: batch.Append})
	f.expect(batch.Request{}, "at: timestamp, zip: string, n: int64",
		`{"at":"2026-02-28T23:30:00Z","zip":"007","n":null}`, `{"at":"2026-03-01T12:00:00Z","zip":"12345","n":null}`, `{"at":"2026-03-03T10:00:00Z","zip":"010","n":3}`)

	fixtureAt(t, "testdata/v1/values", "").expect(batch.Request{}, "zip: string, v: int64", `{"zip":"007","v":1}`, `{"zip":"A/b","v":2}`, `{"zip":null,"v":3}`)
}

func TestNewerFormatIsRefused(t *testing.T) {
	f := newFixture(t, "")
	f.put("_weft.json", `{"version":2,"partition":[]}`)
	f.refuse(threeDays, f.daily(""), "upgrade")
}

func TestOtherToolsDirectories(t *testing.T) {
	f := newFixture(t, "")
	for name, content := range map[string]string{
		"year=2026/zip=007/part-0.csv": "v\n1\n", "year=2026/zip=007/part-1.csv": "v,w\n2.5,x\n",
		"year=2026/zip=a%2Fb/part-0.csv": "v\n3\n", "year=999/zip=50%/part-0.csv": "v\n4\n",
		"year=__HIVE_DEFAULT_PARTITION__/zip=1/part-0.csv": "v\n5\n",
		"_SUCCESS": "", "year=2026/.part-0.csv.crc": "?", "_temporary/0/part-0.csv": "v\n6\n", "year=999/empty.csv": "",
	} {
		f.put(name, content)
	}
	const columns = "v: float64, w: string, year: int64, zip: string"
	f.expect(batch.Request{}, columns,
		`{"v":4.0,"w":null,"year":999,"zip":"50%"}`, `{"v":1.0,"w":null,"year":2026,"zip":"007"}`, `{"v":2.5,"w":"x","year":2026,"zip":"007"}`,
		`{"v":3.0,"w":null,"year":2026,"zip":"a/b"}`, `{"v":5.0,"w":null,"year":null,"zip":"1"}`)
	f.expect(within(batchtest.ScopeOf(t, "zip", "", "a/b")), "v: int64, year: int64, zip: string", `{"v":3,"year":2026,"zip":"a/b"}`)
	f.expect(within(batchtest.ScopeOf(t, "year", "", "1900")), "v: int64, year: int64, zip: string")
	request := within(batchtest.ScopeOf(t, "year", "", "999"))
	request.Declared = []schema.Field{{Name: "year", Type: schema.String.Type()}}
	f.expect(request, "v: int64, year: string, zip: string", `{"v":4,"year":"999","zip":"50%"}`)
	if got, err := f.Partitions(t.Context(), partition.Scheme{}); err != nil || fmt.Sprint(got) != "[{999 1} {2026 3} {__HIVE_DEFAULT_PARTITION__ 1}]" {
		t.Errorf("the partitions are %v, %v", got, err)
	}
}

func TestWindowOverDatesInPaths(t *testing.T) {
	f := newFixture(t, "")
	f.put("day=2026-02-28/a.jsonl", "damaged")
	f.put("day=2026-03-01/a.jsonl", `{"v":1}`)
	for _, scope := range []batch.Scope{batchtest.ScopeOf(t, "day", "", "2026-03-01..2026-03-05"), batchtest.ScopeOf(t, "day:month", "", "2026-03")} {
		f.expect(within(scope), "v: int64, day: date", `{"v":1,"day":"2026-03-01"}`)
	}
}

func TestDamageStaysInItsPartition(t *testing.T) {
	f := newFixture(t, "")
	f.write(threeDays, f.daily(""))
	f.put("at_day=2026-03-01/weft.parquet", "")
	f.put("at_day=2026-03-03/weft.parquet", "PAR1")
	f.write("at,v\n2026-03-04,4\n", f.daily(""))
	f.expect(within(f.daily("2026-03-02")), "at: date, v: int64", `{"at":"2026-03-02","v":2}`)
	if _, err := f.Open(t.Context(), batch.Request{}); err == nil || !strings.Contains(err.Error(), "2026-03-01") {
		t.Errorf("reading everything gave %v", err)
	}
	f.refuse(threeDays, f.daily("2026-03-03"), "remove it")
}

func TestMissingDataset(t *testing.T) {
	f := fixtureAt(t, filepath.Join(t.TempDir(), "a", "b"), "")
	if _, err := f.Open(t.Context(), batch.Request{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading gave %v", err)
	}
	if got, err := f.Partitions(t.Context(), f.daily("").Scheme); got != nil || err != nil {
		t.Errorf("the partitions are %v, %v", got, err)
	}
}

func TestNotesAmongTablesAreNoRows(t *testing.T) {
	f := newFixture(t, "")
	f.put("README.txt", "Exported nightly\nAsk the data team\n")
	f.expect(batch.Request{}, `"Exported nightly": string`, `{"Exported nightly":"Ask the data team"}`)
	f.put("p=a/part-0.csv", "v\n1\n")
	f.expect(batch.Request{}, "v: int64, p: string", `{"v":1,"p":"a"}`)
}
