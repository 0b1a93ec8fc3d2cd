package parallel

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errBroken = errors.New("broken")

// counter hands out 0 to total-1 and counts the results that were not released.
type counter struct {
	next, total, failAt int
	held, mostHeld      atomic.Int64
}

func (c *counter) fetch() (int, error) {
	if c.next == c.total {
		return 0, io.EOF
	}
	c.next++
	return c.next - 1, nil
}

func (c *counter) work(n int) (int, error) {
	for range n % 5 {
		runtime.Gosched()
	}
	if n == c.failAt {
		return 0, errBroken
	}
	if held := c.held.Add(1); held > c.mostHeld.Load() {
		c.mostHeld.Store(held)
	}
	return n, nil
}

func (c *counter) release(int) { c.held.Add(-1) }

func (c *counter) check(t *testing.T, threads int) {
	t.Helper()
	if held, most := c.held.Load(), c.mostHeld.Load(); held != 0 || most > int64(window(threads)) {
		t.Errorf("%d threads: %d results were not released, and %d were held at once", threads, held, most)
	}
}

func TestMapKeepsOrderAndReleasesEverything(t *testing.T) {
	for _, threads := range []int{1, 2, 7} {
		for _, c := range []struct{ failAt, stopAt, want int }{{-1, -1, 200}, {50, -1, 50}, {-1, 30, 30}} {
			items, seen := &counter{total: 200, failAt: c.failAt}, 0
			var failure error
			for n, err := range Map(WithThreads(t.Context(), threads), items.fetch, items.work, items.release) {
				if failure = err; err != nil || n == c.stopAt {
					break
				}
				if n != seen {
					t.Fatalf("got %d in place %d", n, seen)
				}
				seen++
			}
			if seen != c.want || errors.Is(failure, errBroken) != (c.failAt >= 0) {
				t.Errorf("%+v: saw %d results and the error %v", c, seen, failure)
			}
			items.check(t, threads)
		}
	}
}

func TestMapReportsCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	items := &counter{total: 1 << 30, failAt: -1}
	var last error
	for _, last = range Map(ctx, items.fetch, items.work, items.release) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("the iteration ended with %v", last)
	}
	items.check(t, Threads(ctx))
}

func TestQueueDeliversInOrderUntilAFailure(t *testing.T) {
	for _, threads := range []int{1, 2, 7} {
		items, seen := &counter{failAt: 150}, 0
		queue := NewQueue(WithThreads(t.Context(), threads), func(n int) error {
			if seen++; n != seen-1 {
				t.Errorf("got %d in place %d", n, seen-1)
			}
			return nil
		}, items.release)
		for n := range 200 {
			if queue.Go(func() (int, error) { return items.work(n) }) != nil {
				break
			}
		}
		if err := queue.Wait(); !errors.Is(err, errBroken) || seen != 150 {
			t.Errorf("delivered %d results and returned %v", seen, err)
		}
		items.check(t, threads)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	queue := NewQueue(t.Context(), func(int) error { return nil }, func(int) {})
	_ = queue.Go(func() (int, error) { panic("oops") })
	if crash, ok := errors.AsType[*PanicError](queue.Wait()); !ok || crash.Value != "oops" {
		t.Errorf("got %v", queue.Wait())
	}
}
