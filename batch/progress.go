package batch

import "context"

type progressKey struct{}

// WithProgress returns a context whose sources report to hear how far they have
// read. hear must be safe for concurrent use.
func WithProgress(ctx context.Context, hear func(done, total int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, hear)
}

// Progress reports that a source has read done of its total bytes. total is 0
// when it is unknown, and done falls back when the source is read again.
func Progress(ctx context.Context, done, total int64) {
	if hear, ok := ctx.Value(progressKey{}).(func(done, total int64)); ok {
		hear(done, total)
	}
}
