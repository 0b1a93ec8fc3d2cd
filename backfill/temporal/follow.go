package temporal

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/failure/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	"github.com/weft-data/weft/backfill"
)

// follower builds the report from the workflow's history. So the workflow need
// not carry any partition's result, and no worker is asked for progress.
type follower struct {
	*Running
	report    *backfill.Report
	scheduled map[int64]task // the runs under way, by the event that scheduled them
}

var errCanceled = errors.New("the workflow was cancelled")

func (f *follower) follow(ctx context.Context) error {
	for run := f.firstRun; run != ""; {
		events := f.client.GetWorkflowHistory(ctx, f.WorkflowID, run, true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for run = ""; events.HasNext(); {
			event, err := events.Next()
			if err != nil {
				return fmt.Errorf("lost sight of workflow %s, which goes on without this command: %w", f.WorkflowID, err)
			}
			if err := f.take(event); err != nil {
				return err
			}
			run = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
	}
	return nil
}

func (f *follower) take(event *history.HistoryEvent) error {
	switch e := event.GetAttributes().(type) {
	case *history.HistoryEvent_ActivityTaskScheduledEventAttributes:
		if scheduled := e.ActivityTaskScheduledEventAttributes; scheduled.GetActivityType().GetName() == executeName {
			t, err := decode[task](scheduled.GetInput())
			f.scheduled[event.GetEventId()] = t
			return err
		}
	case *history.HistoryEvent_ActivityTaskCompletedEventAttributes:
		return f.completed(e.ActivityTaskCompletedEventAttributes)
	case *history.HistoryEvent_ActivityTaskFailedEventAttributes:
		return f.lost(e.ActivityTaskFailedEventAttributes.GetScheduledEventId(), e.ActivityTaskFailedEventAttributes.GetFailure())
	case *history.HistoryEvent_ActivityTaskTimedOutEventAttributes:
		return f.lost(e.ActivityTaskTimedOutEventAttributes.GetScheduledEventId(), e.ActivityTaskTimedOutEventAttributes.GetFailure())
	case *history.HistoryEvent_WorkflowExecutionFailedEventAttributes:
		return workflowError(e.WorkflowExecutionFailedEventAttributes.GetFailure())
	case *history.HistoryEvent_WorkflowExecutionCanceledEventAttributes:
		return errCanceled
	case *history.HistoryEvent_WorkflowExecutionTerminatedEventAttributes, *history.HistoryEvent_WorkflowExecutionTimedOutEventAttributes:
		return fmt.Errorf("workflow %s was terminated, and the runs that were under way may yet finish", f.WorkflowID)
	}
	return nil
}

func decode[T any](payloads *common.Payloads) (value T, err error) {
	err = converter.GetDefaultDataConverter().FromPayloads(payloads, &value)
	return value, err
}

func (f *follower) completed(event *history.ActivityTaskCompletedEventAttributes) error {
	if f.report == nil {
		plan, err := decode[backfill.Plan](event.GetResult())
		if err == nil {
			f.report, err = plan.NewReport(f.submission.Pool.Progress)
		}
		return err
	}
	delete(f.scheduled, event.GetScheduledEventId())
	results, err := decode[[]backfill.Result](event.GetResult())
	for _, result := range results {
		f.report.Add(result)
	}
	return err
}

// lost accounts for an activity whose last attempt gave no result.
func (f *follower) lost(scheduledBy int64, cause *failure.Failure) error {
	t, executes := f.scheduled[scheduledBy]
	if !executes {
		return nil // the workflow fails with its plan
	}
	delete(f.scheduled, scheduledBy)
	_, window, err := t.Plan.Parse()
	f.report.Add(backfill.Result{
		Windows: t.Plan.Pending, Partitions: len(window), Error: explain(cause), Uncertain: backfill.Appends(f.submission.Config),
	})
	return err
}

// doubtTheRest keeps appends that may still happen out of the rerun.
func (f *follower) doubtTheRest() {
	if f.report != nil && backfill.Appends(f.submission.Config) {
		f.report.Add(backfill.Result{
			Windows: f.report.Rerun(), Partitions: f.report.Partitions - f.report.Written - f.report.Failed,
			Error: "the workflow's history does not say how all of these ended", Uncertain: true,
		})
	}
}

func explain(cause *failure.Failure) string {
	switch cause.GetTimeoutFailureInfo().GetTimeoutType() {
	case enums.TIMEOUT_TYPE_HEARTBEAT:
		return "its worker fell silent"
	case enums.TIMEOUT_TYPE_START_TO_CLOSE:
		return "the attempt outlasted --timeout"
	}
	return cause.GetMessage()
}

// workflowError returns nil for failed partitions, which the report has.
func workflowError(cause *failure.Failure) error {
	if cause.GetActivityFailureInfo() != nil {
		cause = cause.GetCause()
	}
	switch cause.GetApplicationFailureInfo().GetType() {
	case partitionFailure:
		return nil
	case configFailure:
		return rejection{"on the worker: " + cause.GetMessage()}
	}
	return errors.New("cannot plan the backfill: " + explain(cause))
}
