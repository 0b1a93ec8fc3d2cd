package parallel

import "context"

// Queue runs tasks at once and delivers their results in the order of
// submission, on the submitting goroutine. It is not safe for concurrent use.
type Queue[T any] struct {
	deliver func(T) error
	release func(T)
	running chan struct{}
	pending []chan outcome[T]
	err     error
	// first is a task that waits for a second one. If none comes it runs on the
	// caller's goroutine, which saves a small table the waking of another.
	first func()
	used  bool
}

// NewQueue returns an empty queue. Every successful result is passed to release,
// after it was delivered or instead.
func NewQueue[T any](ctx context.Context, deliver func(T) error, release func(T)) *Queue[T] {
	return &Queue[T]{deliver: deliver, release: release, running: make(chan struct{}, Threads(ctx))}
}

// Go starts a task and delivers the results that are ready, waiting when too
// many are in flight. The task always runs, so it can free what it holds. Go
// returns the first error of any task or delivery so far.
func (q *Queue[T]) Go(task func() (T, error)) error {
	result := make(chan outcome[T], 1)
	q.pending = append(q.pending, result)
	run := func() {
		q.running <- struct{}{}
		value, err := Guard(task)
		<-q.running
		result <- outcome[T]{value, err}
	}
	if !q.used {
		q.first, q.used = run, true
		return nil
	}
	if q.first != nil {
		go q.first()
		q.first = nil
	}
	go run()
	for len(q.pending) >= window(cap(q.running)) || len(q.pending) > 0 && len(q.pending[0]) > 0 {
		q.finishOldest()
	}
	return q.err
}

// Wait delivers all outstanding results and returns the first error. The queue
// can be used again afterwards.
func (q *Queue[T]) Wait() error {
	if first := q.first; first != nil {
		q.first = nil
		first()
	}
	for len(q.pending) > 0 {
		q.finishOldest()
	}
	return q.err
}

// Discard waits for outstanding tasks and delivers nothing more.
func (q *Queue[T]) Discard() {
	if q.err == nil {
		q.err = context.Canceled
	}
	_ = q.Wait() // the caller has given up on the results
}

func (q *Queue[T]) finishOldest() {
	got := <-q.pending[0]
	q.pending = q.pending[1:]
	if got.err == nil {
		defer q.release(got.value)
	}
	if q.err == nil {
		q.err = got.err
	}
	if q.err == nil {
		q.err = q.deliver(got.value)
	}
}
