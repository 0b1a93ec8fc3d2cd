// Package run is the one loop that moves rows from a source to a sink: attempts,
// counting, rejects, partition routing and the commit.
package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/schema"
)

// Job is one copy.
type Job struct {
	Source     batch.Source
	Processors []batch.Processor
	// AfterWindow runs after the rows outside Scope.Window were filtered, so it
	// may drop the partition column if the sink is not partitioned.
	AfterWindow []batch.Processor
	Sink        batch.Sink
	Scope       batch.Scope
	// Rejects sets bad rows aside. When it is nil the first one fails the run.
	Rejects *Rejects
	// Progress, if set, hears how many rows the current attempt has read.
	Progress func(rows int64)
}

// Run commits all of the job's rows or none. The report is valid in both cases.
func Run(ctx context.Context, job Job) (Report, error) {
	current := &attempt{job: job}
	_, err := parallel.Guard(func() (struct{}, error) { return struct{}{}, runAttempts(ctx, job, &current) })
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return current.report(err == nil), err
}

// runAttempts tries the source's guessed schema and, if that turns out wrong,
// the settled one. current is the attempt that counts.
func runAttempts(ctx context.Context, job Job, current **attempt) error {
	first := *current
	plan, err := prepare(first.listen(ctx), job)
	if err != nil {
		return err
	}
	first.target = plan.target
	stream, err := job.Source.Open(first.listen(ctx), plan.request)
	if err != nil {
		return err
	}
	defer stream.Close()
	failure := first.run(first.listen(ctx), plan, stream)
	if failure == nil || first.final || ctx.Err() != nil {
		return failure
	}
	second := &attempt{job: job}
	second.target = plan.target
	second.notices.addAll(plan.notices)
	settled, err := stream.Settle(second.listen(ctx))
	if err != nil {
		return err
	}
	if settled == nil {
		return failure
	}
	defer settled.Close()
	*current = second
	return second.run(second.listen(ctx), plan, settled)
}

// Plan does what Run does up to the first write: it settles the schema and asks
// the sink what would happen. The report has no counts.
func Plan(ctx context.Context, job Job) (Report, error) {
	a := &attempt{job: job}
	_, err := parallel.Guard(func() (struct{}, error) {
		ctx := a.listen(ctx)
		plan, err := prepare(ctx, job)
		if err != nil {
			return struct{}{}, err
		}
		a.target, plan.request.Settled = plan.target, true
		stream, err := job.Source.Open(ctx, plan.request)
		if err != nil {
			return struct{}{}, err
		}
		defer stream.Close()
		return struct{}{}, a.bind(ctx, plan, stream.Schema())
	})
	return a.report(false), err
}

// plan is what all attempts share.
type plan struct {
	target     batch.Target
	processors []batch.Processor
	request    batch.Request
	notices    []batch.Notice // the sink's, given before any attempt
}

// prepare asks the sink first, since its existing columns decide how text is parsed.
func prepare(ctx context.Context, job Job) (plan, error) {
	switch {
	case job.Source == nil:
		return plan{}, errors.New("the source is nil")
	case job.Sink == nil:
		return plan{}, errors.New("the sink is nil")
	}
	var heard notices
	target, err := job.Sink.Describe(batch.WithNotices(ctx, heard.add), job.Scope)
	if err != nil {
		return plan{}, err
	}
	p := plan{target: target, notices: heard.list()}
	for _, notice := range p.notices {
		batch.Notify(ctx, notice)
	}
	var window []batch.Processor
	if scheme := job.Scope.Scheme; !scheme.IsZero() {
		if !target.Partitioned && job.Scope.Window == nil {
			return plan{}, fmt.Errorf("%s cannot be partitioned: write to a directory or a database, or give --window to copy some partitions' rows", target.Name)
		}
		window = append(window, route.Window(scheme, job.Scope.Window))
	}
	p.processors = slices.Concat(job.Processors, window, job.AfterWindow, target.Prepare)
	for _, processor := range slices.Backward(p.processors) {
		settled := p.request.Settled
		p.request = processor.Push(p.request)
		p.request.Settled = p.request.Settled || settled
	}
	p.request.Settled = p.request.Settled || target.Settled || job.Rejects.inPlace(ctx)
	p.request.Lasting = target.Founds
	return p, nil
}

// CheckChoices refuses a scope whose mode, or whose word on extra columns, is unknown.
func CheckChoices(s batch.Scope) error {
	switch {
	case !slices.Contains([]batch.Mode{"", batch.Append, batch.Replace, batch.Upsert}, s.Mode):
		return fmt.Errorf("the mode %q is not one of append, replace, upsert", s.Mode)
	case !slices.Contains([]batch.Extra{"", batch.DropExtra, batch.KeepExtra}, s.Extra):
		return fmt.Errorf("extra columns are to drop or keep, not to %q", s.Extra)
	}
	return nil
}

func checkWidth(s schema.Schema) error {
	if s.Len() > schema.MaxColumns {
		return fmt.Errorf("the table has %d columns, and the limit is %d", s.Len(), schema.MaxColumns)
	}
	return nil
}

// abandon adds a failed clean-up to the error that caused it.
func abandon(cause, cleanUp error) error {
	if cause == nil || cleanUp == nil {
		return cause
	}
	return errors.Join(cause, fmt.Errorf("cleaning up also failed: %w", cleanUp))
}
