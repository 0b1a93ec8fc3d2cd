package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"time"
)

var ctx = context.Background()

// race runs tasks and prints a line for each. After its first error it does nothing.
type race struct {
	dir    string
	runs   int
	wanted *regexp.Regexp
	err    error
}

// contestant does the timed work and returns what it made.
type contestant func() (any, error)

// task is one comparison.
type task struct {
	name, peer  string
	rows        int
	weft, rival contestant
	check       func(made any) error
}

func (r *race) wants(name string) bool { return r.err == nil && r.wanted.MatchString(name) }

func (r *race) run(t task) {
	if !r.wants(t.name) {
		return
	}
	own, other := timings{label: "weft", work: t.weft}, timings{label: "peer", work: t.rival}
	for range r.runs {
		if err := errors.Join(own.add(t.check), other.add(t.check)); err != nil {
			r.err = fmt.Errorf("%s: %w", t.name, err)
			return
		}
	}
	fmt.Printf("| %s | %d | %v | %s | %v | %.2f |\n",
		t.name, t.rows, round(own.median()), t.peer, round(other.median()), other.median().Seconds()/own.median().Seconds())
}

// timings is the runs of one contestant.
type timings struct {
	label string
	work  contestant
	runs  []time.Duration
	total time.Duration
}

// add makes one more run, unless the earlier ones took long, and checks the first.
func (t *timings) add(check func(any) error) error {
	const enough, noticeable = 2 * time.Second, 20 * time.Millisecond
	if t.total > enough {
		return nil
	}
	if t.runs == nil || t.runs[0] > noticeable {
		debug.FreeOSMemory() // no one pays for another's garbage, or inherits its pages
	}
	pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels("contestant", t.label)))
	start := time.Now()
	made, err := t.work()
	took := time.Since(start)
	pprof.SetGoroutineLabels(ctx)
	if t.runs, t.total = append(t.runs, took), t.total+took; err == nil && len(t.runs) == 1 {
		err = check(made)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.label, err)
	}
	return nil
}

func (t *timings) median() time.Duration {
	return slices.Sorted(slices.Values(t.runs))[(len(t.runs)-1)/2]
}

func round(d time.Duration) time.Duration {
	if d > 10*time.Millisecond {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Microsecond)
}
