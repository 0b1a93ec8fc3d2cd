package parallel

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to n-1 on up to the given number of goroutines, the
// caller's among them, and returns the error of the lowest number that failed.
func Each(threads, n int, work func(i int) error) error {
	var next atomic.Int64
	errs := make([]error, n)
	run := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			_, errs[i] = Guard(func() (struct{}, error) { return struct{}{}, work(i) })
		}
	}
	var helpers sync.WaitGroup
	for range min(threads, n) - 1 {
		helpers.Go(run)
	}
	run()
	helpers.Wait()
	return cmp.Or(errs...)
}
