package bigquery

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	bq "cloud.google.com/go/bigquery"
)

const (
	submissions = 3
	firstPoll   = 50 * time.Millisecond
	slowestPoll = 5 * time.Second
)

func uniqueName() string { return "weft_" + rand.Text() }

// submitter sends a job under the given ID. It may be called again with the same one.
type submitter func(ctx context.Context, id string) (*bq.Job, error)

// run returns a job that succeeded. After any error but [ErrUnclear] the job had no effect.
func (c connection) run(ctx context.Context, submit submitter) (*bq.Job, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	job, err := c.start(ctx, submit)
	if err != nil {
		return nil, err
	}
	if err = await(ctx, job); err != nil {
		// Cancelling is only a request: a job that finishes first counts as done.
		ending, stop := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer stop()
		_ = job.Cancel(ending) // the status tells what came of it
		if await(ending, job) != nil {
			return nil, unclear{job.ID(), err}
		}
	}
	return job, job.LastStatus().Err()
}

// start looks a job up when its submission fails, since only the answer may have been
// lost. Sending it again is safe, because BigQuery takes each ID once.
func (c connection) start(ctx context.Context, submit submitter) (*bq.Job, error) {
	id := uniqueName()
	for sent := 1; ; sent++ {
		job, failure := submit(ctx, id)
		if failure == nil {
			return job, nil
		}
		job, err := briefly(context.WithoutCancel(ctx), func(ctx context.Context) (*bq.Job, error) { return c.client.JobFromID(ctx, id) })
		status := statusOf(failure)
		switch refused := status/100 == 4 && status != http.StatusConflict && status != http.StatusRequestTimeout; {
		case err == nil:
			return job, nil
		case refused && sent == 1:
			return nil, failure
		case statusOf(err) != http.StatusNotFound || sent == submissions || ctx.Err() != nil:
			return nil, unclear{id, failure}
		}
	}
}

// await polls until a job is done. The client's own Wait never returns from a query
// that failed for a passing reason: it takes the job's error for the request's.
func await(ctx context.Context, job *bq.Job) error {
	for pause := firstPoll; ; pause = min(2*pause, slowestPoll) {
		if status, err := briefly(ctx, job.Status); err != nil || status.Done() {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (c connection) newQuery(s statement) *bq.Query {
	query := c.client.Query(s.text)
	query.Parameters, query.DefaultProjectID, query.DefaultDatasetID = s.parameters, c.dataset.ProjectID, c.dataset.DatasetID
	return query
}

func (c connection) execute(ctx context.Context, s statement) (*bq.Job, error) {
	return c.run(ctx, func(ctx context.Context, id string) (*bq.Job, error) {
		query := c.newQuery(s)
		query.JobID = id
		return briefly(ctx, query.Run)
	})
}

func (c connection) query(ctx context.Context, s statement) (*bq.RowIterator, error) {
	job, err := c.execute(ctx, s)
	if err != nil {
		return nil, harmless(err)
	}
	return job.Read(ctx)
}
