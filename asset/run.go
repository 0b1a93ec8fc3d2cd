package asset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weft-data/weft/connector/memstore"
	"github.com/weft-data/weft/partition"
)

// ErrCycle refuses assets that depend on themselves.
var ErrCycle = errors.New("the assets depend on each other")

// Run materialises the given assets and all that they depend on, each after its
// upstream assets, and stops at the first failure. It returns the results so far.
//
// The given assets read the window as [partition.Scheme.ParseWindow] does, and an
// empty one sets no limit. An upstream asset gets the partitions that its consumers
// need. If it has no destination to read them from, the run keeps them in memory.
func Run(ctx context.Context, window string, assets ...*Asset) ([]Result, error) {
	ordered, err := order(assets)
	if err != nil {
		return nil, err
	}
	s := newSession(ordered)
	windows, err := s.plan(ctx, window, assets, ordered)
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, a := range ordered {
		for _, stretch := range a.stretches(windows[a]) {
			if ctx.Err() != nil {
				return results, context.Cause(ctx)
			}
			result, err := s.materialize(ctx, a, stretch)
			if results = append(results, result); err != nil {
				return results, err
			}
		}
		s.fresh[a] = windows[a]
	}
	return results, nil
}

func newSession(assets []*Asset) *session {
	s := &session{memory: map[*Asset]*memstore.Store{}, fresh: map[*Asset]partition.Window{}}
	for _, a := range assets {
		for _, producer := range a.Upstream {
			if producer.readable() == nil {
				s.memory[producer] = &memstore.Store{}
			}
		}
	}
	return s
}

// stretches cuts a window of time at its gaps, so that a function's Start and End are exact.
func (a *Asset) stretches(window partition.Window) []partition.Window {
	if window == nil || a.Partitioning.Every == "" {
		return []partition.Window{window}
	}
	return a.Partitioning.Stretches(window)
}

// plan returns each asset's window. It goes from the consumers up, and an asset
// whose partitions no consumer's window speaks of reads the text for itself.
func (s *session) plan(ctx context.Context, text string, given, ordered []*Asset) (map[*Asset]partition.Window, error) {
	windows, now := map[*Asset]partition.Window{}, time.Now()
	if text == "" {
		return windows, nil
	}
	for _, a := range slices.Backward(ordered) {
		if !a.Partitioning.IsZero() && (windows[a] == nil || slices.Contains(given, a)) {
			own, err := a.Partitioning.ParseWindow(text, now)
			if err != nil {
				return nil, a.explain(err)
			}
			windows[a] = partition.Union(windows[a], own)
		}
		for _, producer := range a.Upstream {
			needed, err := producer.covering(ctx, s.stored(producer), a.Partitioning, windows[a])
			if err != nil {
				return nil, producer.explain(err)
			}
			if needed != nil {
				windows[producer] = partition.Union(windows[producer], needed)
			}
		}
	}
	if len(windows) == 0 {
		return nil, fmt.Errorf("the window %q needs an asset with a Partitioning", text)
	}
	return windows, nil
}

// order checks the assets and their upstream ones, and lists each after those that it needs.
func order(assets []*Asset) ([]*Asset, error) {
	walk := walker{named: map[string]*Asset{}}
	for _, a := range assets {
		if err := walk.visit(a); err != nil {
			return nil, err
		}
	}
	return walk.done, nil
}

type walker struct {
	named map[string]*Asset
	path  []string // from a given asset to the one being visited
	done  []*Asset
}

func (w *walker) visit(a *Asset) error {
	if err := a.check(); err != nil {
		return err
	}
	switch seen, at := w.named[a.Name], slices.Index(w.path, a.Name); {
	case seen != nil && seen != a:
		return fmt.Errorf("two assets are named %q", a.Name)
	case at >= 0:
		return fmt.Errorf("%w: %s needs %s", ErrCycle, strings.Join(w.path[at:], " needs "), a.Name)
	case seen != nil:
		return nil
	}
	w.named[a.Name], w.path = a, append(w.path, a.Name)
	for _, producer := range a.Upstream {
		if err := w.visit(producer); err != nil {
			return err
		}
	}
	w.path, w.done = w.path[:len(w.path)-1], append(w.done, a)
	return nil
}
