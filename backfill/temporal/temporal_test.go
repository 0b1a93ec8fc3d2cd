package temporal

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/internal/testenv"
	"github.com/weft-data/weft/pipeline"
)

// queue is a task queue of its own on the test server, and a worker's directory.
type queue struct {
	*testing.T
	client  client.Client
	name    string
	builder pipeline.Builder
	logged  sync.Map // the messages in the worker's log
}

func newQueue(t *testing.T, files map[string]string) *queue {
	q := &queue{T: t, name: rand.Text(), builder: pipeline.Builder{Catalog: pipeline.NewCatalog(), Root: t.TempDir()}}
	var err error
	q.client, err = Connection{Address: testenv.Temporal.Address(t)}.Dial(t.Context(), slog.New(slog.DiscardHandler))
	q.must(err)
	t.Cleanup(q.client.Close)
	for name, text := range files {
		q.must(os.WriteFile(filepath.Join(q.builder.Root, name), []byte(text), 0o666))
	}
	return q
}

func (q *queue) must(err error) {
	q.Helper()
	if err != nil {
		q.Fatal(err)
	}
}

func (q *queue) work() {
	var working sync.WaitGroup
	working.Go(func() {
		if err := (Worker{Builder: q.builder, TaskQueue: q.name, Log: func(_ string, result backfill.Result) {
			q.logged.Store(fmt.Sprint(result.Error, result.Notices), true)
		}}).Run(q.Context(), q.client); err != nil {
			q.Error(err)
		}
	})
	q.Cleanup(working.Wait)
}

func (q *queue) start(yaml, window string, pool backfill.Pool) *Running {
	q.Helper()
	root, err := config.YAMLReader{}.Read(strings.NewReader("version: 1\npartition: {column: at, every: day}\n" + yaml))
	q.must(err)
	c, err := q.builder.Catalog.Validator().Validate("", root)
	q.must(err)
	running, err := Submission{Config: c, Selection: backfill.Selection{Windows: []string{window}}, Pool: pool, TaskQueue: q.name}.Start(q.Context(), q.client)
	q.must(err)
	return running
}

// histories returns the events of each of a workflow's runs.
func (q *queue) histories(r *Running) (runs []*history.History) {
	for run := r.firstRun; run != ""; {
		h := &history.History{}
		for events := q.client.GetWorkflowHistory(q.Context(), r.WorkflowID, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			q.must(err)
			h.Events, run = append(h.Events, event), event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
		runs = append(runs, h)
	}
	return runs
}

const (
	threeDays = "2026-03-01..2026-03-03"
	toDataset = "\nsink: {type: dataset, path: d}"
)

func TestNoCellTravels(t *testing.T) {
	t.Parallel()
	q := newQueue(t, map[string]string{
		"2026-03-01.csv": "at,n,price\n2026-03-01,1,$31337\n", "2026-03-02.csv": "at,n,price\n2026-03-02,private,$31337\n",
	})
	q.work()
	running := q.start("source: {type: file, path: '{partition}.csv'}\nprocessors: [{type: conform, types: {n: int64}}]"+toDataset, threeDays, backfill.Pool{})
	report, err := running.Follow(t.Context())
	q.must(err)
	failures := report.Failures()
	if report.RowsWritten != 1 || len(failures) != 2 || len(report.Notices) == 0 || !slices.Equal(report.Rerun(), []string{"2026-03-02..2026-03-03"}) {
		t.Fatalf("the report is %+v", report)
	}
	if !strings.HasPrefix(failures[0].Error, `2026-03-02.csv, line 2, column "n"`) || failures[1].Error != "2026-03-03.csv does not exist" {
		t.Errorf("the failures are %+v", failures)
	}
	var log string
	for message := range q.logged.Range {
		log += message.(string)
	}
	travelled := q.histories(running)[0].String()
	for _, cell := range []string{"private", "$31337"} {
		if strings.Contains(travelled, cell) || !strings.Contains(log, cell) {
			t.Errorf("%s belongs in the log alone, which has %s", cell, log)
		}
	}
	if !strings.Contains(travelled, "price") {
		t.Error("the history's payloads were not searched")
	}
}

func TestAWorkerStaysUnderItsRoot(t *testing.T) {
	t.Parallel()
	q, outside := newQueue(t, map[string]string{"in.csv": "at\n2026-03-01\n"}), t.TempDir()
	q.must(os.Symlink(outside, filepath.Join(q.builder.Root, "link")))
	q.work()
	for _, yaml := range []string{
		"source: {type: file, path: ../in.csv}" + toDataset,
		"source: {type: file, path: in.csv}\nsink: {type: dataset, path: link/d}",
		"source: {type: file, path: in.csv}\nrejects: " + filepath.Join(outside, "bad.jsonl") + toDataset,
		"source: {type: file, path: '-', format: csv}" + toDataset,
	} {
		if _, err := q.start(yaml, threeDays, backfill.Pool{}).Follow(t.Context()); !errors.Is(err, backfill.ErrConfig) {
			t.Errorf("%s\nended with %v", yaml, err)
		}
	}
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Errorf("written outside the root: %v", left)
	}
}

func TestOneBigFileIsOneActivity(t *testing.T) {
	t.Parallel()
	q := newQueue(t, map[string]string{"big.csv": "at,n\n2026-03-03,3\n2026-03-02,two\n2026-03-01,1\n2025-01-01,0\n"})
	q.work()
	running := q.start("source: {type: file, path: big.csv}\nprocessors: [{type: conform, types: {n: int64}}]"+toDataset, threeDays, backfill.Pool{})
	report, err := running.Follow(t.Context())
	q.must(err)
	if want := (backfill.Counts{RowsRead: 3, RowsWritten: 2, RowsFiltered: 1}); report.Counts != want || !slices.Equal(report.Rerun(), []string{"2026-03-02"}) {
		t.Errorf("the report is %+v", report)
	}
	if n := strings.Count(q.histories(running)[0].String(), executeName); n != 1 {
		t.Errorf("%d activities read the file", n)
	}
}

// stalling is a source that gives no rows before its context ends.
type stalling struct {
	opened  chan struct{}
	waiting atomic.Int32
}

func (s *stalling) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	if len(request.Bounds[0].Window) > 1 {
		return batchtest.CSV("at\n2026-03-01\n").Open(ctx, request) // for the plan
	}
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	s.opened <- struct{}{}
	<-ctx.Done()
	return nil, context.Cause(ctx)
}

const stalledSource = "source: {type: stalling, path: '{partition}'}"

func (q *queue) stall() *stalling {
	source := &stalling{opened: make(chan struct{}, 100)}
	q.must(q.builder.Catalog.Sources.Register(pipeline.Entry[batch.Source]{
		Type: "stalling", Options: []document.Option{{Name: "path", List: true}},
		Build: func(context.Context, *pipeline.Env, document.Node) (batch.Source, error) { return source, nil },
	}))
	q.work()
	return source
}

func TestAnInterruptCancelsTheRuns(t *testing.T) {
	t.Parallel()
	q := newQueue(t, nil)
	source := q.stall()
	running := q.start(stalledSource+toDataset, "2026-03", backfill.Pool{Parallel: 2})
	<-source.opened
	<-source.opened
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	report, err := running.Follow(interrupted)
	if !errors.Is(err, context.Canceled) || report.Failed != 0 || !slices.Equal(report.Rerun(), []string{"2026-03-01..2026-03-31"}) {
		t.Errorf("ended with %v and %+v", err, report)
	}
	if source.waiting.Load() != 0 || len(source.opened) != 0 {
		t.Errorf("%d runs go on, and %d more than --parallel began", source.waiting.Load(), len(source.opened))
	}
}

func TestALostAppendIsNotRepeated(t *testing.T) {
	t.Parallel()
	q := newQueue(t, nil)
	source := q.stall()
	for mode, attempts := range map[string]int{"append": 1, "replace": 2} {
		pool := backfill.Pool{Timeout: time.Second, Retries: 1, Backoff: time.Millisecond}
		report, err := q.start(stalledSource+"\nsink: {type: dataset, path: d, mode: "+mode+"}", "2026-03-01", pool).Follow(t.Context())
		q.must(err)
		if len(source.opened) != attempts || report.Failed != 1 || report.Runs[0].Uncertain != (mode == "append") {
			t.Errorf("%s: %d attempts gave %+v", mode, len(source.opened), report)
		}
		for len(source.opened) > 0 {
			<-source.opened
		}
	}
}

func TestATerminatedAppendOffersNoRerun(t *testing.T) {
	t.Parallel()
	q := newQueue(t, nil)
	source := q.stall()
	running := q.start(stalledSource+"\nsink: {type: dataset, path: d, mode: append}", threeDays, backfill.Pool{})
	<-source.opened
	q.must(q.client.TerminateWorkflow(t.Context(), running.WorkflowID, "", "by the test"))
	if report, err := running.Follow(t.Context()); err == nil || report.Failed != 3 || report.Rerun() != nil {
		t.Errorf("ended with %v and %+v", err, report)
	}
}

// The development server needs minutes for 10,000 activities. With a chunk of four
// the first run's history is just as long, since its length depends on its units alone.
var chunk = flag.Int("chunk", 4, "partitions in each activity of the 10,000-partition backfill")

func TestTenThousandPartitionsStayInsideTheLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it keeps the server busy for long")
	}
	const window, partitions = "2000-01-01..2027-05-18", 10_000
	const maxEvents, maxHistoryBytes = 51_200, 50 << 20
	q := newQueue(t, nil)
	// The workflow is the real one. Its activities only answer, and one in a hundred with a failure.
	var calls atomic.Int32
	poller := worker.New(q.client, q.name, worker.Options{MaxConcurrentActivityTaskPollers: 16})
	poller.RegisterWorkflowWithOptions(backfillWorkflow, workflow.RegisterOptions{Name: workflowName})
	poller.RegisterActivityWithOptions(func(context.Context, job, backfill.Selection) (backfill.Plan, error) {
		return backfill.Plan{Column: "at", Every: "day", Pending: []string{window}}, nil
	}, activity.RegisterOptions{Name: planName})
	poller.RegisterActivityWithOptions(func(_ context.Context, t task) ([]backfill.Result, error) {
		result := backfill.Result{Windows: t.Plan.Pending, Partitions: *chunk}
		if calls.Add(1)%100 == 0 {
			result.Error = "it failed"
		}
		return []backfill.Result{result}, nil
	}, activity.RegisterOptions{Name: executeName})
	q.must(poller.Start())
	defer poller.Stop()

	running := q.start("source: {type: file, path: '{partition}.csv'}"+toDataset, window, backfill.Pool{Parallel: 500, Chunk: *chunk})
	report, err := running.Follow(t.Context())
	q.must(err)
	if int(calls.Load())**chunk != partitions || report.Written != partitions*99/100 || report.Failed != partitions/100 {
		t.Errorf("%d runs wrote %d partitions and failed %d", calls.Load(), report.Written, report.Failed)
	}
	runs := q.histories(running)
	if len(runs) < 2 {
		t.Error("the workflow did not continue as new")
	}
	for _, run := range runs {
		carried := run.Events[0].GetWorkflowExecutionStartedEventAttributes().GetInput().Size()
		t.Logf("a run has %d events in %d bytes, and starts with %d bytes", len(run.Events), run.Size(), carried)
		if len(run.Events) > maxEvents/4 || run.Size() > maxHistoryBytes/4 || carried > 1000 {
			t.Error("that is too near the limits")
		}
	}
}

func TestTheResultsOfTheLongestPlanFitOnePayload(t *testing.T) {
	plan := backfill.Plan{Column: "at", Every: "hour", Pending: []string{"2000..2010"}}
	_, window, err := plan.Parse()
	if err != nil {
		t.Fatal(err)
	}
	results := make([]backfill.Result, len(window))
	for i, key := range window {
		results[i] = backfill.Result{Windows: []string{key.String()}, Partitions: 1, Error: strings.Repeat("no", i/2%2)}
	}
	results = condense(plan, results)
	payload, _ := json.Marshal(results)
	report, _ := plan.NewReport(nil)
	for _, result := range results {
		report.Add(result)
	}
	if len(payload) > 2_000_000 || report.Failed != len(window)/2 || report.Written != len(window)/2 || len(report.Rerun()) != len(window)/4 {
		t.Errorf("%d bytes tell of %d written and %d failed", len(payload), report.Written, report.Failed)
	}
}

func TestFlagsOverrideTemporalsOwnSettings(t *testing.T) {
	file := filepath.Join(t.TempDir(), "temporal.toml")
	if err := os.WriteFile(file, []byte("[profile.prod]\naddress = 'file:1'\nnamespace = 'file'\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TEMPORAL_CONFIG_FILE", file)
	t.Setenv("TEMPORAL_NAMESPACE", "variable")
	options, err := Connection{Profile: "prod"}.options()
	if err != nil || options.HostPort != "file:1" || options.Namespace != "variable" || options.ConnectionOptions.TLS != nil {
		t.Errorf("got %+v and %v", options, err)
	}
	options, err = Connection{Profile: "prod", Address: "flag:1", Namespace: "flag", APIKey: "key", TLSServerName: "name"}.options()
	if err != nil || options.HostPort != "flag:1" || options.Namespace != "flag" || options.Credentials == nil || options.ConnectionOptions.TLS.ServerName != "name" {
		t.Errorf("got %+v and %v", options, err)
	}
}
