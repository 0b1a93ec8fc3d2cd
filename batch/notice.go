package batch

import (
	"context"
	"fmt"
)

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

// StoredAsText is the notice for typed values that go into an existing text column.
func StoredAsText(column, values string) Notice {
	return Notice{Topic: "becomes-text", Column: column, Message: fmt.Sprintf(
		"column %q has %s, which become text like the stored ones; --type declares that, and --widen retypes a column of nothing but nulls", column, values)}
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
