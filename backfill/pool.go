// Package backfill runs a job once for each partition of a window, in a bounded
// pool on one machine. Package temporal spreads the same runs over many.
package backfill

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

// The defaults of a [Pool].
const (
	DefaultParallel = 4
	DefaultRetries  = 3
	DefaultBackoff  = time.Second
	// LongestBackoff is where the pause between attempts stops growing.
	LongestBackoff = time.Minute
)

// NoRetries is the [Pool.Retries] that gives each run a single attempt.
const NoRetries = -1

// Pool says how the runs of a backfill are made. The zero Pool is ready to use.
type Pool struct {
	// Parallel is the most runs under way at once.
	Parallel int `json:"parallel,omitempty"`
	// Chunk is the most consecutive partitions in one run, by default one.
	Chunk int `json:"chunk,omitempty"`
	// Retries is how often a run is repeated after a passing fault.
	Retries int `json:"retries,omitempty"`
	// Backoff is the pause before the first retry. Each later one is twice as long.
	Backoff time.Duration `json:"backoff,omitempty"`
	// Timeout, if set, ends an attempt as a passing fault.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Progress, if set, hears of each run as it ends, one at a time, with the report so far.
	Progress func(Result, *Report) `json:"-"`
}

// Work writes some consecutive partitions. It is called from several goroutines,
// and again after a passing fault: see [Passing] and [Uncertain].
type Work func(context.Context, partition.Window) (pipeline.Report, error)

// Run does the work for every partition of a window. A failure stops no other
// run. When ctx ends, so do the runs under way, and no more start.
func (p Pool) Run(ctx context.Context, scheme partition.Scheme, window partition.Window, work Work) *Report {
	report := NewReport(scheme, window, p.Progress)
	p.each(ctx, scheme, window, work, report.Add)
	return report
}

// Attempts returns how often a run is tried at most.
func (p Pool) Attempts() int { return 1 + max(0, cmp.Or(p.Retries, DefaultRetries)) }

// Units yields the partitions of each run.
func (p Pool) Units(scheme partition.Scheme, window partition.Window) iter.Seq[partition.Window] {
	return func(yield func(partition.Window) bool) {
		for _, stretch := range scheme.Stretches(window) {
			for unit := range slices.Chunk(stretch, max(1, p.Chunk)) {
				if !yield(unit) {
					return
				}
			}
		}
	}
}

// each passes the result of every run that was not interrupted to done, one at a time.
func (p Pool) each(ctx context.Context, scheme partition.Scheme, window partition.Window, work Work, done func(Result)) {
	units := slices.Collect(p.Units(scheme, window))
	var reporting sync.Mutex
	p.spread(ctx, len(units), func(ctx context.Context, i int) {
		p.runUnit(ctx, units[i], work, func(result Result) {
			reporting.Lock()
			defer reporting.Unlock()
			done(result)
		})
	})
}

// spread shares the cores among the tasks under way, since memory grows with
// their threads. Each gets twice its share, as it also waits for I/O.
func (p Pool) spread(ctx context.Context, tasks int, task func(ctx context.Context, i int)) {
	atOnce, cores := max(1, min(cmp.Or(p.Parallel, DefaultParallel), tasks)), parallel.Threads(ctx)
	ctx = parallel.WithThreads(ctx, min(cores, max(1, 2*cores/atOnce)))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i := 0; i < tasks && ctx.Err() == nil; i++ {
		group.Go(func() error {
			task(ctx, i)
			return nil
		})
	}
	_ = group.Wait() // tasks return no error
}

// runUnit takes a chunk with bad data apart, so that only the partitions at fault fail.
func (p Pool) runUnit(ctx context.Context, unit partition.Window, work Work, done func(Result)) {
	if ctx.Err() != nil {
		return
	}
	report, attempts, err := retry(ctx, p, func(ctx context.Context) (pipeline.Report, error) { return work(ctx, unit) })
	result := newResult([]string{unit.String()}, len(unit), report, err)
	result.Attempts = attempts
	switch {
	case err == nil || result.Uncertain:
		done(result)
	case ctx.Err() != nil:
	case len(unit) == 1 || Passing(err):
		done(result)
	default:
		for single := range slices.Chunk(unit, 1) {
			p.runUnit(ctx, single, work, done)
		}
	}
}

func retry[T any](ctx context.Context, p Pool, try func(context.Context) (T, error)) (result T, attempts int, err error) {
	for pause := cmp.Or(p.Backoff, DefaultBackoff); ; pause = min(2*pause, LongestBackoff) {
		result, err = attempt(ctx, p.Timeout, try)
		if attempts++; !Passing(err) || attempts == p.Attempts() {
			return result, attempts, err
		}
		// The jitter keeps runs that failed together from coming back together.
		select {
		case <-time.After(pause + rand.N(pause/4+1)):
		case <-ctx.Done():
			return result, attempts, err
		}
	}
}

func attempt[T any](ctx context.Context, timeout time.Duration, try func(context.Context) (T, error)) (T, error) {
	if timeout > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the attempt outlasted --timeout %s: %w", timeout, context.DeadlineExceeded))
		defer stop()
	}
	return parallel.Guard(func() (T, error) { return try(ctx) })
}
