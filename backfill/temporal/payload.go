package temporal

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/partition"
)

// These keep an activity's result well under the 2 MB that a payload may have.
const (
	maxResults      = 200
	maxNotices      = 100
	maxMessageRunes = 1000
)

// censorError passes on only the kinds of error that never quote a row. A
// database's message may, and so may a parser's.
func censorError(err error) string {
	inLog := "the log of worker " + Identity() + " has the cause"
	if bad, ok := errors.AsType[*batch.BadRow](err); ok {
		return (&batch.BadRow{Position: bad.Position, Column: bad.Column, Cause: "the row is bad; " + inLog}).Error()
	}
	plain := []error{backfill.ErrConfig, files.ErrRefused, fs.ErrNotExist, fs.ErrPermission, batch.ErrNeedsMode, batch.ErrNeedsAllowEmpty}
	if backfill.Passing(err) || slices.ContainsFunc(plain, func(kind error) bool { return errors.Is(err, kind) }) {
		return fmt.Sprintf("%.*s", maxMessageRunes, config.HidePasswords(err.Error()))
	}
	return inLog + ", which may quote rows"
}

// censorNotices keeps the text of the topics that speak only of columns,
// partitions and counts, and of the others that there was one.
func censorNotices(notices []batch.Notice) (kept []batch.Notice) {
	plain := []string{"appends", "extra-column", "new-column", "outside-window", "shrinks", "widened"}
	for _, notice := range notices {
		if !slices.Contains(plain, notice.Topic) {
			notice.Message = fmt.Sprintf("a notice on %s is in the log of worker %s", notice.Topic, Identity())
			if notice.Column != "" {
				notice.Message = fmt.Sprintf("column %q: %s", notice.Column, notice.Message)
			}
		}
		if len(kept) == maxNotices {
			return append(kept, batch.Notice{Topic: "more-notices", Message: "more notices are in the log of worker " + Identity()})
		}
		if !slices.Contains(kept, notice) {
			kept = append(kept, notice)
		}
	}
	return kept
}

// condense merges the results of a long plan into one for each kind of outcome.
func condense(plan backfill.Plan, results []backfill.Result) []backfill.Result {
	if len(results) <= maxResults {
		return results
	}
	var merged []backfill.Result
	for _, result := range results {
		at := slices.IndexFunc(merged, func(m backfill.Result) bool {
			return (m.Error == "") == (result.Error == "") && m.Uncertain == result.Uncertain
		})
		if at < 0 {
			at, merged = len(merged), append(merged, backfill.Result{Error: result.Error, Uncertain: result.Uncertain})
		}
		merged[at].Windows = append(merged[at].Windows, result.Windows...)
		merged[at].Partitions += result.Partitions
		merged[at].Add(result.Counts)
	}
	scheme := partition.Scheme{Column: plan.Column, Every: partition.Period(plan.Every)}
	for i, result := range merged {
		keys, _ := scheme.ParseWindows(result.Windows, time.Time{}) // they were spelled from keys
		if merged[i].Windows = scheme.Spell(keys); result.Error != "" && result.Partitions > 1 {
			merged[i].Error = "the first of these: " + result.Error
		}
	}
	return merged
}
