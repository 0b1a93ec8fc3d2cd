// Package parallel runs work on several cores while keeping its order and
// bounding how much is in flight.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
)

type threadsKey struct{}

// WithThreads returns a context under which each stage uses n workers.
func WithThreads(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, threadsKey{}, n)
}

// Threads returns the number of workers for one stage.
func Threads(ctx context.Context) int {
	if n, ok := ctx.Value(threadsKey{}).(int); ok && n > 0 {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// window is how many results may be under way or waiting: enough that a slow
// one does not leave the other workers idle.
func window(threads int) int { return threads + min(threads, 4) }

// PanicError is a panic, turned into an error so that the run can still abort cleanly.
type PanicError struct {
	Value any
	Stack []byte
}

func (p *PanicError) Error() string { return fmt.Sprint("internal error: ", p.Value) }

// Guard calls work and returns a panic in it as a [*PanicError].
func Guard[T any](work func() (T, error)) (result T, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	return work()
}

type outcome[T any] struct {
	value T
	err   error
}
