package batch

import "context"

// Notice reports a judgement that Weft made about the input.
type Notice struct {
	// Topic is shared by notices of one cause, as in "ambiguous-date", so that
	// a long list of them can be shortened.
	Topic  string `json:"topic"`
	Column string `json:"column,omitempty"`
	// Message is one line that names the column or line, the cause, and the
	// option that decides otherwise.
	Message string `json:"message"`
}

type noticeKey struct{}

// WithNotices returns a context whose notices go to hear, which must be safe
// for concurrent use.
func WithNotices(ctx context.Context, hear func(Notice)) context.Context {
	return context.WithValue(ctx, noticeKey{}, hear)
}

// Notify adds a notice to the current attempt's report. Repeats count once.
func Notify(ctx context.Context, notice Notice) {
	if hear, ok := ctx.Value(noticeKey{}).(func(Notice)); ok {
		hear(notice)
	}
}
