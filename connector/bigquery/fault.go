package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	bq "cloud.google.com/go/bigquery"
	"google.golang.org/api/googleapi"
)

// ErrUnclear says that a job may have changed the table although the write failed.
// The message has the job's ID, under which BigQuery knows the outcome.
var ErrUnclear = errors.New("it is not known whether the job took effect")

type unclear struct {
	job   string
	cause error
}

func (u unclear) Unwrap() []error { return []error{ErrUnclear, u.cause} }

func (u unclear) Error() string {
	return fmt.Sprintf("%v: look up %s before running again: %v", ErrUnclear, u.job, u.cause)
}

// harmless is for the error of a job whose outcome does not matter to the table.
func harmless(err error) error {
	if u, ok := errors.AsType[unclear](err); ok {
		return u.cause
	}
	return err
}

// errRival is also raised inside a transaction, and known again by its text.
var errRival = errors.New("another writer changed the table meanwhile, so nothing was written")

// aborted reports whether a transaction was certainly rolled back in favour of another.
func aborted(err error) bool {
	failed, ok := errors.AsType[*bq.Error](err)
	return ok && !errors.Is(err, ErrUnclear) && strings.Contains(failed.Message, "concurrent update")
}

// fault names the table or query, and tells a backfill whether to try again.
type fault struct {
	subject string
	cause   error
}

func explain(subject fmt.Stringer, err error) error {
	if err == nil {
		return nil
	}
	return fault{subject.String(), err}
}

func (f fault) Unwrap() error { return f.cause }

func (f fault) Error() string {
	if failed, ok := f.cause.(*bq.Error); ok { //nolint:errorlint // a wrapper has words of its own
		return f.subject + ": " + failed.Message
	}
	return f.subject + ": " + f.cause.Error()
}

var passingReasons = []string{"backendError", "internalError", "jobBackendError", "jobInternalError", "rateLimitExceeded", "jobRateLimitExceeded"}

// Temporary reports whether the same run may succeed later and cannot double any rows.
func (f fault) Temporary() bool {
	if errors.Is(f.cause, ErrUnclear) {
		return false
	}
	if failed, ok := errors.AsType[*bq.Error](f.cause); ok {
		return slices.Contains(passingReasons, failed.Reason) || failed.Reason == "duplicate" ||
			aborted(failed) || strings.Contains(failed.Message, errRival.Error())
	}
	if refusal, ok := errors.AsType[*googleapi.Error](f.cause); ok {
		return refusal.Code >= http.StatusInternalServerError ||
			slices.Contains([]int{http.StatusConflict, http.StatusPreconditionFailed, http.StatusTooManyRequests}, refusal.Code) ||
			slices.ContainsFunc(refusal.Errors, func(item googleapi.ErrorItem) bool { return slices.Contains(passingReasons, item.Reason) })
	}
	_, network := errors.AsType[*net.OpError](f.cause)
	return network || errors.Is(f.cause, errRival) || errors.Is(f.cause, context.DeadlineExceeded)
}

// statusOf returns the HTTP status of a refusal, and 0 for any other error.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		return refusal.Code
	}
	return 0
}
