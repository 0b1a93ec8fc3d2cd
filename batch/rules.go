package batch

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft-data/weft/partition"
)

// The refusals of [Scope.Decide]. Trying again does not help.
var (
	ErrNeedsMode       = errors.New("say what becomes of them with --mode append, replace or upsert")
	ErrNeedsAllowEmpty = errors.New("give --allow-empty if that is intended")
)

// Change is a write to one partition or, when the scope has no partitioning,
// to the whole table.
type Change struct {
	Key partition.Key
	Has int64 // rows stored now
	// Gets is the number of rows that the write brings.
	Gets int64
}

// Intent returns the scope's mode or its default: [Replace] for a window and
// [Append] for a whole table. It is empty for partitions without a window,
// which may be written only while they have no rows.
func (s Scope) Intent() Mode {
	switch {
	case s.Mode != "":
		return s.Mode
	case s.Window != nil:
		return Replace
	case s.Scheme.IsZero():
		return Append
	}
	return ""
}

// Touched returns the partitions that a write changes, in order: those that got
// rows and the rest of the window. Without a partitioning it is the zero key.
func (s Scope) Touched(written []partition.Key) []partition.Key {
	if s.Scheme.IsZero() {
		return []partition.Key{{}}
	}
	return partition.Union(written, s.Window)
}

// Decide applies the rules that every destination shares, and returns the mode
// for one change or a refusal. It gives notice of a replacement that shrinks and
// of an append that nobody asked for. A destination calls it for each of
// [Scope.Touched] before it changes any, while no other writer can.
func (s Scope) Decide(ctx context.Context, target string, c Change) (Mode, error) {
	if !s.Scheme.IsZero() {
		target = fmt.Sprintf("partition %q of %s", c.Key, target)
	}
	mode := s.Intent()
	switch {
	case mode == "" && c.Has > 0:
		return "", fmt.Errorf("%s already has %s: %w", target, countRows(c.Has), ErrNeedsMode)
	case mode == "":
		return Append, nil
	case mode == Replace && c.Has > 0 && c.Gets == 0 && !s.AllowEmpty:
		return "", fmt.Errorf("%s has %s and would be replaced by none: %w", target, countRows(c.Has), ErrNeedsAllowEmpty)
	case mode == Replace && c.Gets < c.Has:
		Notify(ctx, Notice{Topic: "shrinks", Message: fmt.Sprintf(
			"%s shrinks from %s to %d; --mode append or upsert keeps the old rows", target, countRows(c.Has), c.Gets)})
	case mode == Append && s.Mode == "" && c.Has > 0:
		Notify(ctx, Notice{Topic: "appends", Message: fmt.Sprintf(
			"%s already had %s, and these were added; --mode replace or upsert decides otherwise", target, countRows(c.Has))})
	}
	return mode, nil
}

// Effect says what a commit under the scope would do, for [Target.Effect].
func (s Scope) Effect(target string) string {
	verb := map[Mode]string{Append: "append to", Replace: "replace", Upsert: "upsert into", "": "add"}[s.Intent()]
	switch {
	case s.Scheme.IsZero():
		return verb + " " + target
	case s.Window != nil:
		return fmt.Sprintf("%s %s (%s) in %s", verb, s.Window, s.Scheme, target)
	}
	return fmt.Sprintf("%s the input's partitions (%s) in %s", verb, s.Scheme, target)
}

func countRows(n int64) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprint(n, " rows")
}
