package batch

import "context"

// Then returns a settled stream with a step applied to each batch. Closing it closes the stream.
func Then(ctx context.Context, stream Stream, step Step) Stream {
	if step.Apply == nil {
		return stream
	}
	return NewStream(step.Schema, func(yield func(Batch, error) bool) {
		for rows, err := range stream.Batches() {
			if err == nil {
				rows, err = step.Apply(ctx, rows)
			}
			if err != nil {
				yield(Batch{}, err)
				return
			}
			more := yield(rows, nil)
			if rows.Release(); !more {
				return
			}
		}
	}, stream.Close)
}
