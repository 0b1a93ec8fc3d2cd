package parallel

import (
	"context"
	"errors"
	"io"
	"iter"
	"sync"
)

// Map yields work(item) for each item from next, in order, until next returns
// io.EOF or anything fails. Workers take turns to call next and then work on
// what they fetched, while it is still in their core's cache.
//
// Every item fetched is passed to work. Every successful result is passed to
// release, after it was yielded or instead. No worker outlives the iteration.
func Map[In, Out any](ctx context.Context, next func() (In, error), work func(In) (Out, error), release func(Out)) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		threads := Threads(ctx)
		m := mapper[In, Out]{next: next, work: work, results: make(chan chan outcome[Out], window(threads)-1)}
		working, stop := context.WithCancel(ctx)
		var workers sync.WaitGroup
		for range threads {
			workers.Go(func() { m.run(working) })
		}
		defer func() {
			stop()
			workers.Wait()
			for range len(m.results) {
				if left := <-<-m.results; left.err == nil {
					release(left.value)
				}
			}
		}()
		lend := func(value Out) bool {
			defer release(value)
			return yield(value, nil)
		}
		for {
			got := m.await(ctx)
			if got.err != nil {
				if !errors.Is(got.err, errEnd) {
					yield(got.value, got.err)
				}
				return
			}
			if !lend(got.value) {
				return
			}
		}
	}
}

var errEnd = errors.New("end of input")

type mapper[In, Out any] struct {
	next    func() (In, error)
	work    func(In) (Out, error)
	results chan chan outcome[Out]
	turn    sync.Mutex
	ended   bool
}

func (m *mapper[In, Out]) run(ctx context.Context) {
	for {
		item, result := m.fetch(ctx)
		if result == nil {
			return
		}
		value, err := Guard(func() (Out, error) { return m.work(item) })
		result <- outcome[Out]{value, err}
	}
}

// fetch reserves a place in the order and reads its item. A nil channel means
// that there is no more work.
func (m *mapper[In, Out]) fetch(ctx context.Context) (item In, result chan outcome[Out]) {
	m.turn.Lock()
	defer m.turn.Unlock()
	if m.ended || ctx.Err() != nil {
		return item, nil
	}
	result = make(chan outcome[Out], 1)
	select {
	case m.results <- result:
	case <-ctx.Done():
		return item, nil
	}
	item, err := Guard(m.next)
	if err == nil {
		return item, result
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut-off file
		err = errEnd
	}
	m.ended = true
	result <- outcome[Out]{err: err}
	return item, nil
}

func (m *mapper[In, Out]) await(ctx context.Context) outcome[Out] {
	if ctx.Err() == nil {
		select {
		case result := <-m.results:
			return <-result
		case <-ctx.Done():
		}
	}
	return outcome[Out]{err: context.Cause(ctx)}
}
