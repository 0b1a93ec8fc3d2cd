//go:build unix

package faults_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/vector"
)

// state is the content of each file, table or partition.
type state map[string]string

// differences lists the names whose content is that of none of the given states.
func (s state) differences(allowed ...state) (names []string) {
	all := maps.Clone(s)
	for _, other := range allowed {
		maps.Copy(all, other)
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !slices.ContainsFunc(allowed, func(other state) bool { return other[name] == s[name] }) {
			names = append(names, name)
		}
	}
	return names
}

// sweep is a write that is repeated with every possible fault.
type sweep struct {
	*injector
	calls   []string
	manners []manner
	reset   func() // brings the old state back
	write   func(context.Context) error
	observe func() state
	// remote is set when the product cannot see the injected error itself. An error
	// must then hold this name of the place that failed.
	remote string
	// slow is set when only a thorough run can afford every call.
	slow bool
	// appends is set when a rerun is right only if nothing was written.
	appends bool

	before, after state
}

func (s sweep) run(t *testing.T) {
	s.reset()
	s.before = s.observe()
	check(s.write(t.Context()))
	if s.after = s.observe(); s.after.differences(s.before) == nil {
		t.Fatal("the write changes nothing")
	}
	injected := 0
	for _, call := range s.calls {
		total := s.try(t, fault{call, math.MaxInt, once}) // it never strikes
		for n := 1; n <= total; n++ {
			// The last calls are the commit's.
			if s.slow && !*thorough && n < total-2 && n%10 != 0 {
				continue
			}
			for _, manner := range s.manners {
				if s.try(t, fault{call, n, manner}) >= n {
					injected++
				}
			}
		}
	}
	totals.faults.Add(int64(injected))
	if t.Logf("%d faults injected", injected); injected == 0 {
		t.Error("no fault struck")
	}
}

// try returns how many calls of the fault's kind the write made.
func (s sweep) try(t *testing.T, f fault) (calls int) {
	s.reset()
	buffers := vector.Outstanding()
	calls, err := s.during(t.Context(), f, s.write)
	if left := vector.Outstanding() - buffers; left != 0 {
		t.Errorf("%v: %d pooled buffers were not released", f, left)
	}
	if calls < f.n && err != nil {
		t.Errorf("it failed without a fault: %v", err)
	} else if wrong := s.judge(t.Context(), f, err); wrong != nil {
		t.Errorf("%v: %v (the run gave: %v)", f, wrong, err)
	}
	return calls
}

// judge holds what a run left, and what it said, against the promises.
func (s sweep) judge(ctx context.Context, f fault, failure error) error {
	left := s.observe()
	if failure == nil {
		return complain("it succeeded, but these are not new", left.differences(s.after))
	}
	if panicked, ok := errors.AsType[*parallel.PanicError](failure); ok {
		return fmt.Errorf("it panicked:\n%s", panicked.Stack)
	}
	says := f.manner.cause().Error()
	if s.remote != "" && f.manner != interrupt {
		says = s.remote
	}
	if !strings.Contains(failure.Error(), says) || s.remote != "" && strings.Contains(failure.Error(), "\n") {
		return fmt.Errorf("the error is not one line with %q", says)
	}
	if err := complain("these are neither old nor new", left.differences(s.before, s.after)); err != nil {
		return err
	}
	if s.appends && (strings.Contains(failure.Error(), "twice") || strings.Contains(failure.Error(), "may or may not")) {
		return nil
	}
	if err := s.write(ctx); err != nil {
		return fmt.Errorf("the rerun failed: %w", err)
	}
	return complain("after a rerun these differ", s.observe().differences(s.after))
}

func complain(what string, names []string) error {
	if names == nil {
		return nil
	}
	return fmt.Errorf("%s: %q", what, names)
}
