package backfill

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

// Counts are those of committed runs, so RowsRead is the sum of the others.
type Counts struct {
	RowsRead     int64 `json:"rows_read"`
	RowsWritten  int64 `json:"rows_written"`
	RowsRejected int64 `json:"rows_rejected"`
	RowsFiltered int64 `json:"rows_filtered"`
}

// Add adds other's counts to c's.
func (c *Counts) Add(other Counts) {
	c.RowsRead += other.RowsRead
	c.RowsWritten += other.RowsWritten
	c.RowsRejected += other.RowsRejected
	c.RowsFiltered += other.RowsFiltered
}

// Result is how one run ended. One without partitions accounts for the rows
// that a source which is read once has for none of them.
type Result struct {
	// Windows spells the run's partitions, and Partitions counts them.
	Windows    []string `json:"windows,omitempty"`
	Partitions int      `json:"partitions"`
	Attempts   int      `json:"attempts,omitempty"`
	Counts
	Notices []batch.Notice `json:"notices,omitempty"`
	// Error is empty if the run committed.
	Error string `json:"error,omitempty"`
	// Uncertain says that the run failed, but may have appended its rows.
	Uncertain bool `json:"uncertain,omitempty"`
	// Cause is the error itself, if the run was made in this process.
	Cause error `json:"-"`
}

func newResult(windows []string, partitions int, report pipeline.Report, err error) Result {
	result := Result{Windows: windows, Partitions: partitions, Cause: err}
	if err != nil {
		result.Error = config.HidePasswords(err.Error())
		_, result.Uncertain = errors.AsType[uncertain](err)
		return result
	}
	result.Counts = Counts{report.RowsRead, report.RowsWritten, report.RowsRejected, report.RowsFiltered}
	result.Notices = report.Notices
	return result
}

// Name spells the run's partitions for a message.
func (r Result) Name() string { return strings.Join(r.Windows, ", ") }

// Report sums up a backfill.
type Report struct {
	Counts
	// Partitions is how many were to be run. Those that are neither Written nor
	// Failed were interrupted or never started.
	Partitions int `json:"partitions"`
	Written    int `json:"partitions_written"`
	Failed     int `json:"partitions_failed"`
	// Skipped is how many more were left alone, since only gaps were asked for.
	Skipped int `json:"partitions_skipped"`
	// Notices holds each distinct notice once.
	Notices []batch.Notice `json:"notices"`
	// Runs is in the order in which they ended, without their notices.
	Runs []Result `json:"runs"`

	scheme   partition.Scheme
	left     map[partition.Key]bool // certainly not written
	heard    map[batch.Notice]bool
	progress func(Result, *Report)
}

// NewReport returns the report of a backfill that has yet to run. progress is as in [Pool].
func NewReport(scheme partition.Scheme, window partition.Window, progress func(Result, *Report)) *Report {
	return &Report{
		Partitions: len(window), Notices: []batch.Notice{}, Runs: []Result{},
		scheme: scheme, left: window.Set(), heard: map[batch.Notice]bool{}, progress: progress,
	}
}

// Add takes in the result of a run.
func (r *Report) Add(result Result) {
	r.Counts.Add(result.Counts)
	r.notify(result.Notices)
	if result.Partitions == 0 {
		return
	}
	if result.Error == "" {
		r.Written += result.Partitions
	} else {
		r.Failed += result.Partitions
	}
	if result.Error == "" || result.Uncertain {
		keys, _ := r.scheme.ParseWindows(result.Windows, time.Time{}) // they were spelled from keys
		for _, key := range keys {
			delete(r.left, key)
		}
	}
	result.Notices = nil
	if r.Runs = append(r.Runs, result); r.progress != nil {
		r.progress(result, r)
	}
}

func (r *Report) notify(notices []batch.Notice) {
	for _, notice := range notices {
		if !r.heard[notice] {
			r.heard[notice], r.Notices = true, append(r.Notices, notice)
		}
	}
}

// Failures returns the runs that failed, in the order of their partitions.
func (r *Report) Failures() []Result {
	failures := slices.DeleteFunc(slices.Clone(r.Runs), func(run Result) bool { return run.Error == "" })
	first := func(run Result) partition.Key {
		text, _, _ := strings.Cut(run.Windows[0], "..")
		return partition.Key{Text: text}
	}
	slices.SortFunc(failures, func(a, b Result) int { return first(a).Compare(first(b)) })
	return failures
}

// Rerun returns the windows that are left to do: those that failed, apart from
// uncertain appends, and those that did not finish.
func (r *Report) Rerun() []string {
	return r.scheme.Spell(slices.SortedFunc(maps.Keys(r.left), partition.Key.Compare))
}

// Err returns nil if every partition was written. Otherwise it wraps the first failure's cause.
func (r *Report) Err() error {
	if r.Written == r.Partitions {
		return nil
	}
	err := fmt.Errorf("%d of %d partitions were not written", r.Partitions-r.Written, r.Partitions)
	if r.Failed == 0 {
		return err
	}
	first := r.Failures()[0]
	if first.Cause == nil {
		first.Cause = errors.New(first.Error)
	}
	return fmt.Errorf("%w; %s: %w", err, first.Name(), first.Cause)
}
