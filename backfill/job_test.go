package backfill_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// place is a directory with pipelines that are partitioned by the day of "at".
type place struct {
	*testing.T
	builder pipeline.Builder
}

func newPlace(t *testing.T, files map[string]string) place {
	p := place{t, pipeline.Builder{Catalog: pipeline.NewCatalog(), Root: t.TempDir()}}
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

func (p place) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p place) write(name, text string) {
	p.must(os.WriteFile(filepath.Join(p.builder.Root, name), []byte(text), 0o666))
}

func (p place) job(yaml string) backfill.Job {
	p.Helper()
	if !strings.Contains(yaml, "partition: ") {
		yaml += "\npartition: {column: at, every: day}"
	}
	p.write("job.yaml", "version: 1\n"+yaml)
	c, err := p.builder.Load(p.Context(), "job.yaml")
	p.must(err)
	return backfill.Job{Builder: p.builder, Config: c, Pool: backfill.Pool{Backoff: time.Millisecond}}
}

func (p place) run(job backfill.Job, window string) *backfill.Report {
	p.Helper()
	report, err := job.Run(p.Context(), backfill.Selection{Windows: []string{window}})
	p.must(err)
	if c := report.Counts; c.RowsRead != c.RowsWritten+c.RowsRejected+c.RowsFiltered {
		p.Errorf("the counts do not add up: %+v", c)
	}
	return report
}

// table returns a dataset's schema and then its rows.
func (p place) table(dir string) []string {
	p.Helper()
	d, err := dataset.New(local.FileSystem{Base: p.builder.Root}, dir, dataset.Options{Formats: p.builder.Catalog.Formats})
	p.must(err)
	columns, rows := batchtest.Read(p, d, batch.Request{})
	return append([]string{columns.String()}, rows...)
}

func (p place) expect(dir string, want ...string) {
	p.Helper()
	if diff := cmp.Diff(want, p.table(dir)); diff != "" {
		p.Errorf("%s differs (-want +got):\n%s", dir, diff)
	}
}

// expectAsOneRun backfills a source, and compares the result with a single run's.
func (p place) expectAsOneRun(source, window string, pool backfill.Pool) {
	p.Helper()
	single, err := p.builder.Build(p.Context(), p.job(source+"\nsink: {type: dataset, path: single}\nwindow: "+window).Config)
	p.must(err)
	defer single.Close()
	want, err := single.Run(p.Context())
	p.must(err)
	job := p.job(source + "\nsink: {type: dataset, path: many}")
	job.Pool = pool
	report := p.run(job, window)
	p.must(report.Err())
	p.expect("many", p.table("single")...)
	if report.RowsWritten != want.RowsWritten || report.RowsRead != want.RowsRead {
		p.Errorf("counted %+v, and one run %+v", report.Counts, want)
	}
}

const threeDays = "2026-03-01..2026-03-03"

func TestOneSchemaInAnyOrder(t *testing.T) {
	for name, c := range map[string]struct {
		extension, processors string
		days                  []string // @ is the day
	}{
		"csv": {"csv", "[]", []string{
			"at,v,code,late,big\n@,1,1.50,,9007199254740993\n", "at,v,code,late,big\n@,2.5,007,,0.5\n", "new,at,late,v\nx,@T10:00:00,12,NA\n",
		}},
		"shaped": {"csv", `[{type: rename_columns, mapping: {a: b, b: a}}, {type: conform, types: {c: float32}}, {type: filter, where: "late is null or late > 1"}]`, []string{
			"at,a,b,c\n@,1.50,1,1\n", "at,a,b,c,late\n@,x,2.5,2,2\n@,y,3,3,1\n", "at,a,b,c\n",
		}},
		"two readings": {"csv", "[]", []string{
			"at;due;sent;price\n@;04/05/2026;04/05/2026;1.250\n", "at;due;sent;price\n@;25/05/2026;05/25/2026;3,5\n", "at;due;sent;price\n@;;01/02/2026;1,250\n",
		}},
		"no records": {"json", "[{type: conform, types: {v: float32}}]", []string{`[]`, `[{"at":"@","v":1}]`, `[{"at":"@","w":1}]`}},
		"nested":     {"jsonl", "[]", nestedDays},
		"flat":       {"jsonl", "[{type: normalize, flatten: true, snake_case: true}]", nestedDays},
	} {
		for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
			t.Run(fmt.Sprint(name, order), func(t *testing.T) {
				p := newPlace(t, nil)
				for i, at := range order {
					day := fmt.Sprint("2026-03-0", i+1)
					p.write(day+"."+c.extension, strings.ReplaceAll(c.days[at], "@", day))
				}
				source := fmt.Sprintf("source: {type: file, path: '{partition}.%s'}\nprocessors: %s", c.extension, c.processors)
				p.expectAsOneRun(source, threeDays, backfill.Pool{Parallel: 1 + order[0], Chunk: 1 + order[1]%2})
			})
		}
	}
}

var nestedDays = []string{
	`{"at":"@","User":{"Id":1,"seen":"2026-03-01T10:00:00+02:00"},"tags":[],"mixed":5,"items":[{"n":1}]}`,
	`{"at":"@","User":{"Id":2.5,"seen":"never","name":null},"tags":[1],"mixed":"5","items":[{"n":null,"m":"x"}]}`,
	`{"at":"@","User":null,"tags":[1.5,null],"mixed":{"a":1},"none":null}`,
}

func TestRandomColumnsSettleAsInOneRun(t *testing.T) {
	cells := []string{"", "1", "-20", "2.5", "1.50", "007", "NA", "true", "x", `""`, "1e3", "NaN", "9007199254740993", "99999999999999999999",
		"2026-01-02", "2026-01-02T03:04:05", "2026-01-02T03:04:05Z", "2026-01-02T03:04:05.123456789", `"1,250.50"`, "3.333333333333333148e-01", "14 Mar 2026"}
	rng := rand.New(rand.NewPCG(1, 2))
	const columns = 1500
	p := newPlace(t, nil)
	for day := range 3 {
		header, row := []string{"at"}, []string{fmt.Sprint("2026-03-0", day+1)}
		for column := range columns {
			if rng.IntN(5) > 0 {
				near := min(len(cells)-1, column%len(cells)+rng.IntN(4)*rng.IntN(3))
				header, row = append(header, fmt.Sprint("c", column)), append(row, cells[near*min(1, rng.IntN(6))])
			}
		}
		p.write(row[0]+".csv", strings.Join(header, ",")+"\n"+strings.Join(row, ",")+"\n")
	}
	p.expectAsOneRun("source: {type: file, path: '{partition}.csv'}", threeDays, backfill.Pool{})
}

func TestABrokenPartitionHasNoSayInTheSchema(t *testing.T) {
	for name, text := range map[string]string{
		"empty":         "",
		"mistyped time": "at,v\nnoon,x\n",
		"not UTF-8":     "at,v\n2026-03-02,\xff\n",
		"no column":     "v\n3\n",
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlace(t, map[string]string{"2026-03-01.csv": "at,v\n2026-03-01,1\n", "2026-03-02.csv": text, "2026-03-03.csv": "at,v\n2026-03-03,2.5\n"})
			report := p.run(p.job("source: {type: file, path: '{partition}.csv'}\nsink: {type: dataset, path: d}"), threeDays)
			if !slices.Equal(report.Rerun(), []string{"2026-03-02"}) {
				t.Errorf("left to do: %v", report.Rerun())
			}
			p.expect("d", "at: date, v: float64", `{"at":"2026-03-01","v":1.0}`, `{"at":"2026-03-03","v":2.5}`)
		})
	}
}

// countedFiles counts how often files are opened.
type countedFiles struct {
	storage.FileSystem
	opened *atomic.Int32
}

func (c countedFiles) Open(ctx context.Context, name string) (storage.File, error) {
	c.opened.Add(1)
	return c.FileSystem.Open(ctx, name)
}

// countOpens adds the storage "counted".
func (p place) countOpens() *atomic.Int32 {
	files := countedFiles{local.FileSystem{Base: p.builder.Root}, &atomic.Int32{}}
	p.must(p.builder.Catalog.Storages.Register(pipeline.Entry[pipeline.Storage]{
		Type: "counted",
		Build: func(context.Context, *pipeline.Env, document.Node) (pipeline.Storage, error) {
			return func(_ context.Context, path string) (storage.FileSystem, string, error) { return files, path, nil }, nil
		},
	}))
	return files.opened
}

func TestDeclaredTextIsReadOnce(t *testing.T) {
	p := newPlace(t, map[string]string{"2026-03-01.csv": "at\n2026-03-01\n", "2026-03-02.csv": "at\n", "2026-03-03.csv": "at\n"})
	opened := p.countOpens()
	p.must(p.run(p.job(`source: {type: file, path: '{partition}.csv', storage: {type: counted}}
processors: [{type: conform, columns: [{name: at, type: date}]}]
sink: {type: dataset, path: d}`), threeDays).Err())
	if opened.Load() != 3 {
		t.Errorf("three files were opened %d times", opened.Load())
	}
}

const bigFile = "at,v,s\n2026-03-03,3,c\n2026-03-01,1,a\n2026-04-01,0,z\n2026-03-02,2.5,b\n2026-03-01,4,007\n"

func TestOneBigFileIsReadOnce(t *testing.T) {
	p := newPlace(t, map[string]string{"big.csv": bigFile})
	opened := p.countOpens()
	p.expectAsOneRun("source: {type: file, path: big.csv, storage: {type: counted}}", "2026-03", backfill.Pool{Chunk: 2})
	if opened.Load() != 2 {
		t.Errorf("a single run and a backfill opened the file %d times", opened.Load())
	}
	if left, _ := filepath.Glob(filepath.Join(p.builder.Root, ".*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestOneBigFileByValue(t *testing.T) {
	p := newPlace(t, map[string]string{"big.csv": "v,n\n1.50,2\nx,1\ny,9\n"})
	p.expectAsOneRun("source: {type: file, path: big.csv}\npartition: {column: n}", "1..3", backfill.Pool{})
}

func TestABadRowInOneBigFile(t *testing.T) {
	const typed = "source: {type: file, path: big.csv}\nprocessors: [{type: conform, types: {v: int64}}]\nsink: {type: dataset, path: d}\n"
	good := []string{"at: date, v: int64, s: string", `{"at":"2026-03-01","v":1,"s":"a"}`, `{"at":"2026-03-01","v":4,"s":"007"}`, `{"at":"2026-03-03","v":3,"s":"c"}`}
	t.Run("fails its partition alone", func(t *testing.T) {
		p := newPlace(t, map[string]string{"big.csv": bigFile})
		report := p.run(p.job(typed), threeDays)
		if !slices.Equal(report.Rerun(), []string{"2026-03-02"}) || !strings.Contains(report.Err().Error(), `big.csv, line 5, column "v"`) || report.RowsFiltered != 1 {
			t.Errorf("left to do: %v, after %v and %+v", report.Rerun(), report.Err(), report.Counts)
		}
		p.expect("d", good...)
		p.must(p.run(p.job(typed), "2026-03-01").Err())
	})
	t.Run("fails all if it has no partition", func(t *testing.T) {
		p := newPlace(t, map[string]string{"big.csv": bigFile + "torn\n"})
		if report := p.run(p.job(typed), threeDays); report.Failed != 3 || !strings.Contains(report.Err().Error(), "line 7") {
			t.Errorf("%d failed: %v", report.Failed, report.Err())
		}
	})
	t.Run("is rejected once", func(t *testing.T) {
		p := newPlace(t, map[string]string{"big.csv": bigFile + "torn\n"})
		report := p.run(p.job(typed+"rejects: bad.jsonl"), threeDays)
		p.must(report.Err())
		p.expect("d", good...)
		rejects, err := os.ReadFile(filepath.Join(p.builder.Root, "bad.read-"+threeDays+".jsonl"))
		if p.must(err); strings.Count(string(rejects), "\n") != 2 || report.RowsRejected != 2 || report.RowsRead != 6 {
			t.Errorf("counted %+v and rejected\n%s", report.Counts, rejects)
		}
	})
}

func TestOneBigFileTakesStoredTypes(t *testing.T) {
	p := newPlace(t, map[string]string{"big.csv": "at,v,s\n2026-02-01,x,y\n"})
	job := p.job("source: {type: file, path: big.csv}\nprocessors: [{type: select_columns, columns: [at, v]}]\nsink: {type: dataset, path: d}")
	p.must(p.run(job, "2026-02-01").Err())
	p.write("big.csv", "at,v,s\n2026-03-01,1.50,y\n")
	p.must(p.run(job, threeDays).Err())
	p.expect("d", "at: date, v: string", `{"at":"2026-02-01","v":"x"}`, `{"at":"2026-03-01","v":"1.50"}`)
}

// flakyStore fails its first Begin, and loses the answer to its first Commit.
type flakyStore struct {
	memstore.Store
	began, committed atomic.Bool
}

func (f *flakyStore) Begin(ctx context.Context, columns schema.Schema, scope batch.Scope) (batch.Tx, error) {
	if !f.began.Swap(true) {
		return nil, errBusy
	}
	tx, err := f.Store.Begin(ctx, columns, scope)
	return flakyTx{tx, f}, err
}

type flakyTx struct {
	batch.Tx
	store *flakyStore
}

func (f flakyTx) Commit(ctx context.Context) error {
	if err := f.Tx.Commit(ctx); err != nil || f.store.committed.Swap(true) {
		return err
	}
	return errBusy
}

func TestARetryNeverDuplicates(t *testing.T) {
	for mode, want := range map[string]backfill.Result{"replace": {Attempts: 3}, "append": {Attempts: 2, Uncertain: true}} {
		p, store := newPlace(t, map[string]string{"2026-03-01.csv": "at\n2026-03-01\n"}), &flakyStore{}
		p.must(p.builder.Catalog.Sinks.Register(pipeline.Entry[batch.Sink]{
			Type:  "flaky",
			Build: func(context.Context, *pipeline.Env, document.Node) (batch.Sink, error) { return store, nil },
		}))
		report := p.run(p.job("source: {type: file, path: '{partition}.csv'}\nsink: {type: flaky, mode: "+mode+"}"), "2026-03-01")
		_, rows := batchtest.Read(t, store, batch.Request{})
		if got := report.Runs[0]; len(rows) != 1 || got.Attempts != want.Attempts || got.Uncertain != want.Uncertain || report.Rerun() != nil {
			t.Errorf("%s: rows %v after %+v, with %v left", mode, rows, got, report.Rerun())
		}
	}
}

func TestRejectsPath(t *testing.T) {
	for configured, want := range map[string]string{
		"": "", "/dev/stderr": "/dev/stderr", "a.b/bad": "a.b/bad.K.jsonl", "{partition}/bad.jsonl": "K/bad.jsonl",
		"s3://b/bad.jsonl?endpoint=http://a.b": "s3://b/bad.K.jsonl?endpoint=http://a.b",
	} {
		if got := backfill.RejectsPath(configured, "K"); got != want {
			t.Errorf("%q gives %q, want %q", configured, got, want)
		}
	}
}
