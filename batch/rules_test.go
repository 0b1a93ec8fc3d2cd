package batch_test

import (
	"errors"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
)

func TestDecide(t *testing.T) {
	daily := partition.Scheme{Column: "at", Every: partition.Day}
	day := partition.Window{{Text: "2026-03-14"}}
	for name, c := range map[string]struct {
		scope     batch.Scope
		has, gets int64
		mode      batch.Mode
		refusal   error
		notice    string
	}{
		"new table":       {gets: 1, mode: batch.Append},
		"table with rows": {has: 1, gets: 1, mode: batch.Append, notice: "appends"},
		"asked to append": {scope: batch.Scope{Mode: batch.Append}, has: 1, gets: 1, mode: batch.Append},
		"table emptied":   {scope: batch.Scope{Mode: batch.Replace}, has: 1, refusal: batch.ErrNeedsAllowEmpty},
		"new partition":   {scope: batch.Scope{Scheme: daily}, gets: 1, mode: batch.Append},
		"late row":        {scope: batch.Scope{Scheme: daily}, has: 9, gets: 1, refusal: batch.ErrNeedsMode},
		"rerun":           {scope: batch.Scope{Scheme: daily, Window: day}, has: 9, gets: 9, mode: batch.Replace},
		"smaller rerun":   {scope: batch.Scope{Scheme: daily, Window: day}, has: 9, gets: 8, mode: batch.Replace, notice: "shrinks"},
		"failed export":   {scope: batch.Scope{Scheme: daily, Window: day}, has: 9, refusal: batch.ErrNeedsAllowEmpty},
		"emptied":         {scope: batch.Scope{Scheme: daily, Window: day, AllowEmpty: true}, has: 9, mode: batch.Replace, notice: "shrinks"},
		"upsert of none":  {scope: batch.Scope{Scheme: daily, Window: day, Mode: batch.Upsert}, has: 9, mode: batch.Upsert},
	} {
		var notice string
		ctx := batch.WithNotices(t.Context(), func(n batch.Notice) { notice += n.Topic })
		mode, err := c.scope.Decide(ctx, "t", batch.Change{Key: day[0], Has: c.has, Gets: c.gets})
		if mode != c.mode || !errors.Is(err, c.refusal) || notice != c.notice {
			t.Errorf("%s: got mode %q, error %v, notice %q", name, mode, err, notice)
		}
	}
}
