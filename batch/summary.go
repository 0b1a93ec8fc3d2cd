package batch

import "context"

// Summarizer is a [Reader] of a format whose files describe themselves.
type Summarizer interface {
	// Summarize reads as little of the input as it can.
	Summarize(context.Context, Input) (Summary, error)
}

// Summary is what a file says of itself.
type Summary struct {
	Rows     int64
	Metadata map[string]string // as it was given to the writer
}
