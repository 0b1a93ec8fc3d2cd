package temporal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/pipeline"
)

// DefaultTaskQueue is where backfills and workers meet unless both name another.
const DefaultTaskQueue = "weft"

const (
	// heartbeatInterval is also how long a cancellation takes to arrive.
	heartbeatInterval = 2 * time.Second
	// A stopping worker gives its runs stopGrace to finish, and then abortGrace to clean up.
	stopGrace, abortGrace = 15 * time.Second, 10 * time.Second
)

// Worker runs the partitions of the backfills on one task queue.
type Worker struct {
	// Builder resolves variables in the worker's environment. Its Root is required.
	Builder   pipeline.Builder
	TaskQueue string
	// Parallel is the most runs under way at once.
	Parallel int
	// Log, if set, hears of each run in full. That is where the messages are that
	// may quote a row, since those do not travel. It must be safe for concurrent use.
	Log func(workflowID string, result backfill.Result)
}

// Run works until ctx ends. Runs that do not finish soon after go to other workers.
func (w Worker) Run(ctx context.Context, c client.Client) error {
	if w.Builder.Root == "" {
		return errors.New("a worker needs a root directory")
	}
	w.Builder.Stdin, w.Builder.Stdout = nil, nil
	w.Parallel = cmp.Or(w.Parallel, backfill.DefaultParallel)
	running, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)
	fatal := make(chan error, 1)
	poller := worker.New(c, cmp.Or(w.TaskQueue, DefaultTaskQueue), worker.Options{
		MaxConcurrentActivityExecutionSize: w.Parallel, MaxHeartbeatThrottleInterval: heartbeatInterval,
		BackgroundActivityContext: running, WorkerStopTimeout: stopGrace + abortGrace,
		OnFatalError: func(err error) { fatal <- err },
	})
	poller.RegisterWorkflowWithOptions(backfillWorkflow, workflow.RegisterOptions{Name: workflowName})
	poller.RegisterActivityWithOptions(w.plan, activity.RegisterOptions{Name: planName})
	poller.RegisterActivityWithOptions(w.execute, activity.RegisterOptions{Name: executeName})
	if err := poller.Start(); err != nil {
		return err
	}
	select {
	case err := <-fatal:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(stopGrace, func() { abort(errors.New("the worker stopped")) }).Stop()
	poller.Stop()
	return nil
}

// open validates the configuration anew, against this worker's own catalog.
func (w Worker) open(j job) (backfill.Job, error) {
	root, err := config.JSONReader{}.Read(bytes.NewReader(j.Config))
	var c *config.Config
	if err == nil {
		c, err = w.Builder.Catalog.Validator().Validate("", root)
	}
	if err != nil {
		return backfill.Job{}, temporal.NewNonRetryableApplicationError(config.HidePasswords(err.Error()), configFailure, nil)
	}
	// The server times attempts, so that it can give a stuck one to another worker.
	j.Pool.Parallel, j.Pool.Timeout = w.Parallel, 0
	return backfill.Job{Builder: w.Builder, Config: c, Pool: j.Pool}, nil
}

func (w Worker) plan(ctx context.Context, j job, selection backfill.Selection) (backfill.Plan, error) {
	defer beat(ctx)()
	opened, err := w.open(j)
	if err != nil {
		return backfill.Plan{}, err
	}
	plan, err := opened.Plan(ctx, selection)
	if ctx.Err() != nil {
		return backfill.Plan{}, context.Cause(ctx)
	}
	if err != nil {
		w.log(ctx, backfill.Result{Error: config.HidePasswords(err.Error())})
		kind := ""
		if errors.Is(err, backfill.ErrConfig) {
			kind = configFailure
		}
		return backfill.Plan{}, temporal.NewNonRetryableApplicationError(censorError(err), kind, nil)
	}
	w.log(ctx, backfill.Result{Notices: plan.Notices})
	plan.Notices = censorNotices(plan.Notices)
	return plan, nil
}

// execute succeeds even where partitions fail. Its own failure means that the
// attempt was cut short, and asks the server for another.
func (w Worker) execute(ctx context.Context, t task) ([]backfill.Result, error) {
	defer beat(ctx)()
	opened, err := w.open(t.Job)
	if err != nil {
		return nil, err
	}
	_, window, err := t.Plan.Parse()
	if err != nil {
		return nil, err
	}
	var results []backfill.Result
	var notices []batch.Notice
	left := len(window)
	if err := opened.Execute(ctx, t.Plan, func(result backfill.Result) {
		w.log(ctx, result)
		if left -= result.Partitions; result.Cause != nil {
			result.Error = censorError(result.Cause)
		}
		notices, result.Notices = append(notices, result.Notices...), nil
		results = append(results, result)
	}); err != nil {
		return nil, err
	}
	if left > 0 && !temporal.IsCanceledError(context.Cause(ctx)) {
		return nil, context.Cause(ctx)
	}
	if results = condense(t.Plan, results); len(results) > 0 {
		results[0].Notices = censorNotices(notices)
	}
	return results, nil
}

func (w Worker) log(ctx context.Context, result backfill.Result) {
	if w.Log != nil {
		w.Log(activity.GetInfo(ctx).WorkflowExecution.ID, result)
	}
}

// beat sends heartbeats until the function that it returns is called. Their
// answers are what ends ctx after a cancellation, or once the server has given up.
func beat(ctx context.Context) (stop func()) {
	interval := min(heartbeatInterval, cmp.Or(activity.GetInfo(ctx).HeartbeatTimeout, DefaultHeartbeatTimeout)/4)
	stopped := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for tick := time.Tick(interval); ; {
			select {
			case <-tick:
				activity.RecordHeartbeat(ctx)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
	}
}

// Identity names this process, as Temporal's own tools show it.
func Identity() string {
	host, _ := os.Hostname() // the process number alone still tells workers apart
	return fmt.Sprintf("%d@%s", os.Getpid(), host)
}
