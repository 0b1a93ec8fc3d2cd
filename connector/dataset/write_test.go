package dataset_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

func TestDestination(t *testing.T) {
	for _, format := range []string{"parquet", "arrow", "csv", "jsonl.gz"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			batchtest.TestDestination(t, func(t *testing.T) batch.Destination { return newFixture(t, format).Dataset })
		})
	}
}

func TestLayout(t *testing.T) {
	f := newFixture(t, "")
	f.write("at,v\n2026-03-01,1\n", f.daily("2026-03-01..2026-03-02"))
	f.expectFiles("at_day=2026-03-01/weft.parquet", "at_day=2026-03-02/weft.parquet")
	if got, err := f.Partitions(t.Context(), partition.Scheme{}); err != nil || fmt.Sprint(got) != "[{2026-03-01 1} {2026-03-02 0}]" {
		t.Errorf("the partitions are %v, %v", got, err)
	}

	f = newFixture(t, "csv.gz")
	f.write("_p q,v\nDe,1\n../x.,2\n,3\nnull,4\n", batchtest.ScopeOf(t, "_p q", "", ""))
	f.expectFiles("%5Fp q=%6Eull/weft.csv.gz", "%5Fp q=..%2Fx%2E/weft.csv.gz", "%5Fp q=De/weft.csv.gz",
		"%5Fp q=__HIVE_DEFAULT_PARTITION__/weft.csv.gz", "_weft.json")
}

func TestNoDirectoriesDifferOnlyInCase(t *testing.T) {
	f := newFixture(t, "")
	byP := batchtest.ScopeOf(t, "p", "", "")
	f.write("p,v\nDE,1\nDe,2\n", byP)
	f.write("p,v\nde,3\n__hive_default_partition__,4\n", byP)
	f.expectFiles("p=%44e/weft.parquet", "p=%5F_hive_default_partition__/weft.parquet", "p=%64e/weft.parquet", "p=DE/weft.parquet")

	// A partition stays where it is when the plain name comes free.
	f.must(os.RemoveAll(filepath.Join(f.dir, "p=DE")))
	f.write("p,v\nde,30\n", batchtest.ScopeOf(t, "p", "", "de"))
	f.expect(within(batchtest.ScopeOf(t, "p", "", "de")), "p: string, v: int64", `{"p":"de","v":30}`)

	var rivals errgroup.Group
	for _, value := range []batchtest.CSV{"fr", "FR", "Fr", "fR"} {
		rivals.Go(func() error {
			_, err := f.try("p,v\n"+value+",5\n", byP)
			return err
		})
	}
	f.must(rivals.Wait())
	entries, err := os.ReadDir(f.dir)
	f.must(err)
	folded := map[string]bool{}
	for _, entry := range entries {
		folded[strings.ToLower(entry.Name())] = true
	}
	if len(folded) != 7 {
		t.Errorf("the directories are %v", entries)
	}
}

func TestUpsertSaysThatKeysStayInTheirPartition(t *testing.T) {
	f := newFixture(t, "")
	scope := f.daily("")
	f.write(threeDays, scope)
	for key, notices := range map[string]int{"v": 1, "at,v": 0} {
		scope.Mode, scope.Keys = batch.Upsert, strings.Split(key, ",")
		if report := f.write(threeDays, scope); len(report.Notices) != notices {
			t.Errorf("the key %s gave the notices %v", key, report.Notices)
		}
	}
}

func TestWidenTypesNestedFieldsThatWereNull(t *testing.T) {
	f := newFixture(t, "")
	scope := f.daily("")
	scope.Widen = true
	for _, line := range []string{
		`{"at":"2026-03-01","o":{"n":1,"later":null,"never":null},"l":[]}`,
		`{"at":"2026-03-02","o":{"n":null,"later":true,"new":"x"},"l":[1]}`,
	} {
		_, err := f.try(jsonLines(t, line), scope)
		f.must(err)
	}
	f.expect(batch.Request{}, "at: date, o: struct<n: int64, later: bool, never: string, new: string>, l: list<int64>",
		`{"at":"2026-03-01","o":{"n":1,"later":null,"never":null,"new":null},"l":[]}`,
		`{"at":"2026-03-02","o":{"n":null,"later":true,"never":null,"new":"x"},"l":[1]}`)

	report, err := f.try(jsonLines(t, `{"at":"2026-03-03","o":{"never":5}}`), f.daily(""))
	if err != nil || len(report.Notices) != 1 || report.Notices[0].Column != "o.never" {
		t.Errorf("a number that becomes text gave %v and the notices %v", err, report.Notices)
	}
}

func TestOnlyColumnIsThePartition(t *testing.T) {
	f := newFixture(t, "")
	f.write("p\n007\n007\n", batchtest.ScopeOf(t, "p", "", ""))
	f.expect(batch.Request{}, "p: string", `{"p":"007"}`, `{"p":"007"}`)
	f.write("v,p\n1,8\n", batch.Scope{})
	f.write("v,p\n2,007\n", batch.Scope{Mode: batch.Append})
	f.expect(batch.Request{}, "p: string, v: int64", `{"p":"007","v":null}`, `{"p":"007","v":null}`, `{"p":"007","v":2}`, `{"p":"8","v":1}`)
}

func TestRefusals(t *testing.T) {
	f := newFixture(t, "")
	f.refuse(threeDays, batch.Scope{}, "--partition")
	f.refuse(batchtest.CSV("p,v\n"+strings.Repeat("Ä", 50)+",1\n"), batchtest.ScopeOf(t, "p", "", ""), "line 2")
	f.refuse(threeDays+",4\n", f.daily(""), "null")
	f.expectFiles()

	f.write(threeDays, f.daily(""))
	f.refuse(threeDays, batchtest.ScopeOf(t, "at:month", "", ""), "partitioned by at:day")
	f.refuse(threeDays, batchtest.ScopeOf(t, "at:day", "Europe/Berlin", ""), "--tz")
	fixtureAt(t, f.dir, "csv").refuse(threeDays, f.daily("2026-03"), "one format")
	fixtureAt(t, filepath.Join(f.dir, "at_day=2026-03-01", "weft.parquet"), "").refuse(threeDays, f.daily(""), "is a file")

	f.put("at_day=2026-03-02/part-0.csv", "at,v\n2026-03-02,9\n")
	f.put("at_day=2026-03-01/_SUCCESS", "")
	f.refuse(threeDays, f.daily("2026-03-01..2026-03-03"), "another tool")
	f.write(threeDays, f.daily("2026-03-01"))
	f.expectFiles("at_day=2026-03-01/_SUCCESS", "at_day=2026-03-01/weft.parquet", "at_day=2026-03-02/part-0.csv",
		"at_day=2026-03-02/weft.parquet", "at_day=2026-03-03/weft.parquet")

	for name, says := range map[string]string{"year=2026/a.csv": "partitioned by year", "a.csv": "another tool", "at_day=2026-03-01/weft.csv": "another tool"} {
		f = newFixture(t, "csv")
		f.put(name, "v\n1\n")
		f.refuse(threeDays, f.daily("2026-03"), says)
		f.expectFiles(name)
	}
}

func TestBesideAnotherToolsPartitions(t *testing.T) {
	f := newFixture(t, "csv")
	byP := batchtest.ScopeOf(t, "p", "", "")
	f.put("p=DE/part-0.csv", "v\n1\n")
	fixtureAt(t, f.dir, "parquet").refuse("p,v\nfr,2\n", byP, "another tool")
	f.refuse("p,v\nfr,2.75\n", byP, "2.75")
	f.write("p,v\nfr,2\n", byP)
	f.refuse("p,v\nDE,3\n", byP, "another tool")
	f.expect(batch.Request{}, "v: int64, p: string", `{"v":1,"p":"DE"}`, `{"v":2,"p":"fr"}`)
}

func TestEmptyFirstDayBindsNoTypes(t *testing.T) {
	for _, format := range []string{"parquet", "csv", "jsonl"} {
		f := newFixture(t, format)
		f.write("at,v,gone\n", f.daily("2026-02-28"))
		f.expect(batch.Request{}, "at: string, v: string, gone: string")
		if report := f.write(threeDays, f.daily("2026-03-01..2026-03-03")); len(report.Notices) > 0 {
			t.Errorf("%s: got the notices %v", format, report.Notices)
		}
		f.expect(within(f.daily("2026-02-28")), "at: date, v: int64")
	}
}

func TestNewColumnLeavesOlderFilesUntilWidened(t *testing.T) {
	f := newFixture(t, "")
	f.write(threeDays, f.daily(""))
	report := f.write("at,v,note\n2026-03-04,4,x\n", f.daily(""))
	if len(report.Notices) != 1 || report.Notices[0].Column != "note" {
		t.Errorf("got the notices %v", report.Notices)
	}
	days := []string{"at_day=2026-03-01/weft.parquet", "at_day=2026-03-02/weft.parquet", "at_day=2026-03-03/weft.parquet", "at_day=2026-03-05/weft.parquet"}
	f.write("at,v\n2026-03-05,5\n", f.daily(""))

	// Deleting the partition that the marker names loses no column.
	f.must(os.RemoveAll(filepath.Join(f.dir, "at_day=2026-03-04")))
	f.expect(within(f.daily("2026-03-01")), "at: date, v: int64, note: string", `{"at":"2026-03-01","v":1,"note":null}`)
	f.write(threeDays, f.daily("2026-03-02"))
	f.expectFiles(append([]string{"_weft/at_day=2026-03-02"}, days...)...)

	scope := f.daily("2026-03-02")
	scope.Widen = true
	f.write(threeDays, scope)
	f.expectFiles(days...)
	f.expect(within(f.daily("2026-03-01")), "at: date, v: int64, note: string", `{"at":"2026-03-01","v":1,"note":null}`)
}

func TestWidenRewritesNothingWhileValuesFit(t *testing.T) {
	f := newFixture(t, "")
	narrow := process.Conform{Partial: true, Schema: schema.New(schema.Field{Name: "v", Type: schema.Int16.Type()})}
	_, err := run.Run(t.Context(), run.Job{Source: threeDays, Sink: f.Dataset, Scope: f.daily(""), Processors: []batch.Processor{narrow}})
	f.must(err)
	scope := f.daily("")
	scope.Widen = true
	if report := f.write("at,v\n2026-03-04,4\n", scope); len(report.Notices) > 0 {
		t.Errorf("got the notices %v", report.Notices)
	}
	f.expect(within(f.daily("2026-03-04")), "at: date, v: int16", `{"at":"2026-03-04","v":4}`)
	f.write("at,v\n2026-03-05,40000\n", scope)
	f.expect(within(f.daily("2026-03-04")), "at: date, v: int64", `{"at":"2026-03-04","v":4}`)
}

func TestADayWithoutColumnsIsEmptyAndNoGap(t *testing.T) {
	nothing := batchtest.Random(rand.New(rand.NewPCG(1, 1)), schema.New(), 0)
	defer nothing.Release()
	for _, format := range []string{"parquet", "jsonl"} {
		f := newFixture(t, format)
		for _, day := range []string{"2026-02-28", "2026-03-04"} {
			_, err := f.try(nothing, f.daily(day))
			f.must(err)
			f.write(threeDays, f.daily("2026-03-01..2026-03-02"))
		}
		report, err := run.Run(t.Context(), run.Job{Source: f.Dataset, Sink: run.Discard{}, Scope: f.daily("2026-02-28..2026-03-04")})
		if f.must(err); report.RowsWritten != 2 || len(report.Notices) != 1 || !strings.Contains(report.Notices[0].Message, `written: "2026-03-03";`) {
			t.Errorf("%s: got %+v", format, report)
		}
	}
}

func TestCrashWhileWidening(t *testing.T) {
	for _, format := range []string{"parquet", "csv"} {
		for crashAt := 1; crashAt <= 4; crashAt++ {
			f := newFixture(t, format)
			f.write("at,v,later\n2026-03-01,1,\n2026-03-02,2,\n2026-03-03,3,\n", f.daily(""))
			const wider = "at,v,later\n2026-03-04,0.5,7\n"
			scope := f.daily("2026-03-04")
			scope.Widen, f.store.crashAt = true, crashAt
			if _, err := f.try(batchtest.CSV(wider), scope); !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("%s, crash at %d: got %v", format, crashAt, err)
			}
			if _, rows := batchtest.Read(t, f.Dataset, batch.Request{}); len(rows) != 3 {
				t.Fatalf("%s, crash at %d: the rows are %v", format, crashAt, rows)
			}
			f.store.crashAt = 0
			f.write(wider, scope)
			f.expect(within(f.daily("2026-03-03..2026-03-04")), "at: date, v: float64, later: int64",
				`{"at":"2026-03-03","v":3.0,"later":null}`, `{"at":"2026-03-04","v":0.5,"later":7}`)
			if _, err := os.Stat(filepath.Join(f.dir, "_weft")); err == nil {
				t.Errorf("%s, crash at %d: a marker is left", format, crashAt)
			}
		}
	}
}

func TestHalfPublishedAppendIsNotForRetrying(t *testing.T) {
	f := newFixture(t, "")
	f.store.crashAt = 2
	_, err := f.try(threeDays, batch.Scope{Scheme: f.daily("").Scheme, Mode: batch.Append})
	if err == nil || errors.Is(err, os.ErrDeadlineExceeded) || !strings.Contains(err.Error(), "1 of 3") {
		t.Errorf("got %v", err)
	}
}

// begin stages rows, as a run that has not reached its commit.
func (f fixture) begin(text batchtest.CSV, scope batch.Scope) batch.Tx {
	f.Helper()
	stream, err := text.Open(f.Context(), batch.Request{Settled: true})
	f.must(err)
	defer stream.Close()
	tx, err := f.Begin(f.Context(), stream.Schema(), scope)
	f.must(err)
	f.Cleanup(func() { f.must(tx.Abort(f.Context())) })
	for rows, err := range stream.Batches() {
		f.must(err)
		f.must(tx.Write(f.Context(), partition.Key{}, rows))
	}
	return tx
}

func TestRunThatAnotherOvertakes(t *testing.T) {
	f := newFixture(t, "")
	fits := f.begin("at,v,note\n2026-03-02,2,x\n", f.daily(""))
	losesSpelling := f.begin("at,code\n2026-03-03,1.50\n", f.daily(""))
	otherScheme := f.begin(threeDays, batchtest.ScopeOf(t, "at:month", "", ""))
	f.write("at,v,code\n2026-03-01,0.5,a\n", f.daily(""))
	f.must(fits.Commit(t.Context()))
	for says, tx := range map[string]batch.Tx{"run this one again": losesSpelling, "partitioned by": otherScheme} {
		if err := tx.Commit(t.Context()); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	f.expect(batch.Request{}, "at: date, v: float64, code: string, note: string",
		`{"at":"2026-03-01","v":0.5,"code":"a","note":null}`, `{"at":"2026-03-02","v":2.0,"code":null,"note":"x"}`)
}

func TestReadingDuringReruns(t *testing.T) {
	f := newFixture(t, "")
	f.write(threeDays, f.daily(""))
	var reruns errgroup.Group
	var done atomic.Bool
	reruns.Go(func() (err error) {
		defer done.Store(true)
		for n := 0; n < 30 && err == nil; n++ {
			_, err = f.try(threeDays+batchtest.CSV(strings.Repeat("2026-03-02,7\n", n%2*500)), f.daily("2026-03-02"))
		}
		return err
	})
	defer func() { f.must(reruns.Wait()) }()
	for !done.Load() {
		if _, rows := batchtest.Read(t, f.Dataset, batch.Request{}); len(rows) != 3 && len(rows) != 503 {
			t.Fatalf("read %d rows", len(rows))
		}
	}
}

func TestLeftoversAreIgnoredAndRemoved(t *testing.T) {
	f := newFixture(t, "")
	f.write("at,v\n2026-03-01,1\n", f.daily(""))
	for _, name := range []string{"../.weft-stage-1/owner", "../.weft-stage-1/1", "_weft/.weft-stage-2/1", "_weft/lock"} {
		f.put(name, "PAR1")
	}
	f.expect(batch.Request{}, "at: date, v: int64", `{"at":"2026-03-01","v":1}`)
	f.write(threeDays, f.daily("2026-03-01"))
	f.expectFiles("at_day=2026-03-01/weft.parquet")
}

func TestOneDayTouchesOnlyThatDay(t *testing.T) {
	var costs []int
	for _, window := range []string{"2026-03-01..2026-03-03", "2026-01..2026-06"} {
		f := newFixture(t, "")
		f.write(threeDays, f.daily(window))
		*f.store = spy{Store: f.store.Store}
		_, err := f.SchemeFor(t.Context(), "2026-03-02")
		f.must(err)
		f.write(threeDays, f.daily("2026-03-02"))
		f.expect(within(f.daily("2026-03-02")), "at: date, v: int64", `{"at":"2026-03-02","v":2}`)
		if opened := slices.Compact(f.store.opened); !slices.Equal(opened, []string{"at_day=2026-03-02"}) {
			t.Errorf("opened files in %q", opened)
		}
		f.write("at,v\n2027-01-01,9\n", f.daily(""))
		costs = append(costs, f.store.calls)
	}
	if costs[0] != costs[1] {
		t.Errorf("3 partitions cost %d calls, and 181 cost %d", costs[0], costs[1])
	}
}

// Whatever the order of the input, each partition gets its rows in that order.
func TestRowsKeepTheirOrder(t *testing.T) {
	dataset.SpillAt(t, 300<<10)
	for seed, format := range []string{"parquet", "parquet", "arrow", "jsonl"} {
		const rows = 4000
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		columns := schema.New(append([]schema.Field{{Name: "p!", Type: schema.Int64.Type()}}, batchtest.RandomSchema(random, 2).Fields()...)...)
		if format == "jsonl" {
			columns = schema.New(columns.Fields()[0], schema.Field{Name: "v", Type: schema.ListOf(schema.String.Type())})
		}
		rest := batchtest.Random(random, schema.New(columns.Fields()[1:]...), rows)
		keys, byKey := vector.NewColumn(schema.Int64.Type(), rows), make([]int, rows)
		for row := range rows {
			if byKey[row] = row / 150 % 12; row > 1000 && row < 3000 {
				byKey[row] = random.IntN(40)
			}
			vector.Append(keys, int64(byKey[row]))
		}
		arrays := slices.Insert(slices.Clone(rest.Record.Columns()), 0, keys.Finish())
		for _, array := range arrays[1:] {
			array.Retain()
		}
		table := batchtest.Table{Schema: columns, Record: vector.NewRecord(vector.ArrowSchema(columns), arrays, rows), BatchRows: 100}
		rest.Release()

		f := newFixture(t, format)
		_, err := f.try(table, batchtest.ScopeOf(t, "p!", "", ""))
		f.must(err)
		grouped := make([][]string, 40)
		for row, text := range table.Rows() {
			grouped[byKey[row]] = append(grouped[byKey[row]], text)
		}
		table.Release()
		if _, got := batchtest.Read(t, f.Dataset, batch.Request{}); !slices.Equal(got, slices.Concat(grouped...)) {
			t.Errorf("%s with %s: other rows came back", format, columns)
		}
	}
}

// Partitions of every size make extents that share a block, fill one, and span several.
func TestSpilledRowsOfUnevenPartitionsKeepTheirOrder(t *testing.T) {
	dataset.SpillAt(t, 400<<10)
	const rows, parts = 300_000, 60
	random := rand.New(rand.NewPCG(9, 9))
	columns := schema.New(schema.Field{Name: "p", Type: schema.Int64.Type()}, schema.Field{Name: "row", Type: schema.Int64.Type()})
	keys, numbers := vector.NewColumn(schema.Int64.Type(), rows), vector.NewColumn(schema.Int64.Type(), rows)
	grouped := make([][]int, parts)
	for row := range rows {
		key := random.IntN(parts) >> random.IntN(9) * 7 % parts
		vector.Append(keys, int64(key))
		vector.Append(numbers, int64(row))
		grouped[key] = append(grouped[key], row)
	}
	table := batchtest.Table{Schema: columns, Record: vector.FinishRecord(vector.ArrowSchema(columns), []*vector.Column{keys, numbers}, rows), BatchRows: 5000}
	defer table.Release()
	f := newFixture(t, "parquet")
	_, err := f.try(table, batchtest.ScopeOf(t, "p", "", ""))
	f.must(err)
	texts := table.Rows()
	var want []string
	for _, row := range slices.Concat(grouped...) {
		want = append(want, texts[row])
	}
	if _, got := batchtest.Read(t, f.Dataset, batch.Request{}); !slices.Equal(got, want) {
		t.Errorf("other rows came back: %d of %d", len(got), len(want))
	}
}
