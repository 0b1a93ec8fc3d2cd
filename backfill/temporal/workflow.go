// Package temporal runs backfills as Temporal workflows. Only the configuration,
// partition keys, column names and counts pass through the server.
package temporal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/partition"
)

// The names under which workers know the workflow and its activities.
const (
	workflowName = "WeftBackfill"
	planName     = "WeftPlan"
	executeName  = "WeftExecute"
)

// The defaults and limits of a backfill on Temporal.
const (
	DefaultParallel         = 16
	DefaultTimeout          = 24 * time.Hour
	DefaultHeartbeatTimeout = 30 * time.Second
	// MaxParallel is half of the pending activities that a server allows a workflow.
	MaxParallel = 1000
)

// A server allows a history 51,200 events and 50 MB, and one message 4 MB. Its own
// suggestion to continue as new comes too early, since each time drains the fan-out.
const (
	unitsPerRun  = 2000 // of at most six events each
	historyBytes = 10 << 20
	burstBytes   = 2 << 20 // of the inputs that one workflow task schedules
)

// job is what every activity of a backfill is told.
type job struct {
	Config json.RawMessage `json:"config"`
	Pool   backfill.Pool   `json:"pool"`
}

// state is the input of each run of the workflow. Only its plan's pending
// partitions and its totals change, so it does not grow with the partitions done.
type state struct {
	Job              job                `json:"job"`
	Selection        backfill.Selection `json:"selection"`
	Appends          bool               `json:"appends,omitempty"`
	HeartbeatTimeout time.Duration      `json:"heartbeat_timeout,omitempty"`
	Plan             *backfill.Plan     `json:"plan,omitempty"`
	Totals           totals             `json:"totals"`
}

// totals is the workflow's result. Each partition's own is in the history.
type totals struct {
	backfill.Counts
	Written int `json:"partitions_written"`
	Failed  int `json:"partitions_failed"`
}

// task is the input of the activity that executes a plan, or one unit of it.
type task struct {
	Job  job           `json:"job"`
	Plan backfill.Plan `json:"plan"`
}

// The types of the workflow's failures.
const (
	configFailure    = "WeftConfig"
	partitionFailure = "WeftPartitionsFailed"
)

func backfillWorkflow(ctx workflow.Context, s state) (totals, error) {
	if s.Plan == nil {
		// Planning writes nothing, so it can be repeated even for an append.
		planning := workflow.WithActivityOptions(ctx, s.activityOptions(max(s.Job.Pool.Timeout, DefaultTimeout), true))
		if err := workflow.ExecuteActivity(planning, planName, s.Job, s.Selection).Get(ctx, &s.Plan); err != nil {
			return s.Totals, err
		}
		s.Plan.Notices, s.Selection = nil, backfill.Selection{}
	}
	// Keys are spelled alike in every zone, and loading one is no work for a workflow.
	scheme := partition.Scheme{Column: s.Plan.Column, Every: partition.Period(s.Plan.Every)}
	pending, err := scheme.ParseWindows(s.Plan.Pending, time.Time{})
	if err != nil {
		return s.Totals, err
	}
	switch pending = pending[s.fanOut(ctx, scheme, pending):]; {
	case ctx.Err() != nil:
		return s.Totals, temporal.NewCanceledError(s.Totals)
	case len(pending) > 0:
		s.Plan.Pending = scheme.Spell(pending)
		return s.Totals, workflow.NewContinueAsNewError(ctx, workflowName, s)
	case s.Totals.Failed > 0:
		message := fmt.Sprintf("%d of %d partitions failed", s.Totals.Failed, s.Totals.Failed+s.Totals.Written)
		return s.Totals, temporal.NewNonRetryableApplicationError(message, partitionFailure, nil, s.Totals)
	}
	return s.Totals, nil
}

// fanOut runs units until the history is long enough, waits for them, and
// returns how many partitions it has started.
func (s *state) fanOut(ctx workflow.Context, scheme partition.Scheme, pending partition.Window) (started int) {
	ctx = workflow.WithActivityOptions(ctx, s.activityOptions(cmp.Or(s.Job.Pool.Timeout, DefaultTimeout), !s.Appends))
	units := s.Job.Pool.Units(scheme, pending)
	if s.Plan.ReadOnce {
		units = slices.Chunk(pending, max(1, len(pending)))
	}
	t := task{s.Job, *s.Plan}
	t.Plan.Pending = nil
	input, _ := json.Marshal(t) // it came as JSON
	limit := max(1, min(cmp.Or(s.Job.Pool.Parallel, DefaultParallel), MaxParallel, burstBytes/len(input)))
	selector, running, scheduled := workflow.NewSelector(ctx), 0, 0
	for unit := range units {
		if running == limit {
			selector.Select(ctx)
		}
		if ctx.Err() != nil || scheduled == unitsPerRun || scheduled > 0 && workflow.GetInfo(ctx).GetCurrentHistorySize() > historyBytes {
			break
		}
		t.Plan.Pending = scheme.Spell(unit)
		selector.AddFuture(workflow.ExecuteActivity(ctx, executeName, t), func(ended workflow.Future) {
			running--
			s.Totals.add(ctx, ended, len(unit))
		})
		running, scheduled, started = running+1, scheduled+1, started+len(unit)
	}
	for running > 0 {
		selector.Select(ctx)
	}
	return started
}

func (t *totals) add(ctx workflow.Context, ended workflow.Future, partitions int) {
	var results []backfill.Result
	if err := ended.Get(ctx, &results); err != nil && !temporal.IsCanceledError(err) {
		t.Failed += partitions
	}
	for _, result := range results {
		if t.Add(result.Counts); result.Error == "" {
			t.Written += result.Partitions
		} else {
			t.Failed += result.Partitions
		}
	}
}

// activityOptions has the server repeat only attempts that were lost, since the
// pool inside an activity retries passing faults. A lost attempt may have
// committed, or may yet, so one that is not repeatable is the last.
func (s *state) activityOptions(timeout time.Duration, repeatable bool) workflow.ActivityOptions {
	retries := &temporal.RetryPolicy{
		InitialInterval: cmp.Or(s.Job.Pool.Backoff, backfill.DefaultBackoff), MaximumInterval: max(s.Job.Pool.Backoff, backfill.LongestBackoff),
		MaximumAttempts: 1,
	}
	if repeatable {
		retries.MaximumAttempts = int32(s.Job.Pool.Attempts())
	}
	return workflow.ActivityOptions{
		StartToCloseTimeout: timeout, HeartbeatTimeout: cmp.Or(s.HeartbeatTimeout, DefaultHeartbeatTimeout),
		RetryPolicy: retries, WaitForCancellation: true,
		// Eager activities would all go to the worker that runs the workflow.
		DisableEagerExecution: true,
	}
}
