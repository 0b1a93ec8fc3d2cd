package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/config"
)

// cancelGrace is how long an interrupted follower waits for the runs under way to stop.
const cancelGrace = 20 * time.Second

// Submission is a backfill for the workers on a task queue.
type Submission struct {
	Config    *config.Config
	Selection backfill.Selection
	// Pool.Parallel bounds the runs under way on all workers together.
	Pool      backfill.Pool
	TaskQueue string
	// HeartbeatTimeout is how long a worker may be silent before its runs go to another.
	HeartbeatTimeout time.Duration
}

// Running is a backfill that the server has accepted. It goes on whether or not anyone follows it.
type Running struct {
	WorkflowID string

	client     client.Client
	submission Submission
	firstRun   string
}

// Start submits the backfill. It refuses a configuration that holds a password.
func (s Submission) Start(ctx context.Context, c client.Client) (*Running, error) {
	document, err := s.Config.MarshalJSON()
	if err != nil {
		return nil, rejection{err.Error()}
	}
	if s.TaskQueue = cmp.Or(s.TaskQueue, DefaultTaskQueue); s.Selection.Now.IsZero() {
		s.Selection.Now = time.Now()
	}
	options := client.StartWorkflowOptions{ID: "weft-backfill-" + strings.ToLower(rand.Text()[:12]), TaskQueue: s.TaskQueue}
	// An interrupt must not leave it unknown whether there is a workflow to cancel.
	run, err := c.ExecuteWorkflow(context.WithoutCancel(ctx), options, workflowName, state{
		Job: job{document, s.Pool}, Selection: s.Selection, Appends: backfill.Appends(s.Config), HeartbeatTimeout: s.HeartbeatTimeout,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the workflow: %w", err)
	}
	return &Running{WorkflowID: run.GetID(), client: c, submission: s, firstRun: run.GetRunID()}, nil
}

// rejection is a mistake in the configuration.
type rejection struct{ message string }

func (r rejection) Error() string      { return r.message }
func (rejection) Is(target error) bool { return target == backfill.ErrConfig }

// HasWorkers reports whether any worker has polled the task queue lately, or may have.
func (r *Running) HasWorkers(ctx context.Context) bool {
	queue, err := r.client.DescribeTaskQueue(ctx, r.submission.TaskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	return err != nil || len(queue.GetPollers()) > 0
}

// Follow waits for the backfill's end, and cancels it when ctx ends. The report
// is nil if no plan was made. An error means that the end was not a regular one;
// failed partitions are in the report.
func (r *Running) Follow(ctx context.Context) (*backfill.Report, error) {
	reading, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	f := follower{Running: r, scheduled: map[int64]task{}}
	followed := make(chan error, 1)
	go func() {
		err := f.follow(reading)
		if err != nil && !errors.Is(err, errCanceled) {
			f.doubtTheRest()
		}
		followed <- err
	}()
	select {
	case err := <-followed:
		return f.report, err
	case <-ctx.Done():
	}
	defer time.AfterFunc(cancelGrace, giveUp).Stop()
	err := r.client.CancelWorkflow(reading, r.WorkflowID, "")
	switch ended := <-followed; {
	case ended == nil || errors.Is(ended, errCanceled):
		err = context.Cause(ctx)
	case err != nil:
		err = fmt.Errorf("workflow %s could not be cancelled, and may still be running: %w", r.WorkflowID, err)
	default:
		err = fmt.Errorf("workflow %s is being cancelled, and some of its runs may yet finish", r.WorkflowID)
	}
	return f.report, err
}
