package backfill_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

var byNumber = partition.Scheme{Column: "n"}

func numbers(t *testing.T, windows ...string) partition.Window {
	t.Helper()
	window, err := byNumber.ParseWindows(windows, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return window
}

// judged is a connector's error, which says whether it may pass.
type judged struct {
	error
	passes bool
}

func (j judged) Unwrap() error   { return j.error }
func (j judged) Temporary() bool { return j.passes }

var (
	errBusy = judged{errors.New("busy"), true}
	oneRow  = pipeline.Report{Committed: true, RowsRead: 1, RowsWritten: 1}
)

func TestPassing(t *testing.T) {
	refused := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	for _, c := range []struct {
		err  error
		want bool
	}{
		{nil, false},
		{errors.New("plain"), false},
		{fmt.Errorf("wrapped: %w", errBusy), true},
		{context.DeadlineExceeded, true},
		{context.Canceled, false},
		{fmt.Errorf("wrapped: %w", refused), true},
		{judged{refused, false}, false},
		{&fs.PathError{Op: "open", Err: syscall.ENOENT}, false},
		{errors.Join(&batch.BadRow{}, errBusy), false},
		{backfill.Uncertain(errBusy), false},
	} {
		if got := backfill.Passing(c.err); got != c.want {
			t.Errorf("Passing(%#v) = %v", c.err, got)
		}
	}
}

func TestRetriesBackOffAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts []time.Time
		report := backfill.Pool{}.Run(t.Context(), byNumber, numbers(t, "1"), func(context.Context, partition.Window) (pipeline.Report, error) {
			starts = append(starts, time.Now())
			return pipeline.Report{}, errBusy
		})
		if len(starts) != 1+backfill.DefaultRetries || !errors.Is(report.Err(), errBusy) {
			t.Fatalf("%d attempts ended with %v", len(starts), report.Err())
		}
		for i, least := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
			if pause := starts[i+1].Sub(starts[i]); pause < least || pause > least*5/4 {
				t.Errorf("pause %d lasted %s", i, pause)
			}
		}
	})
}

func TestEachPartitionHasItsOwnFate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		calls := map[string]int{}
		work := func(ctx context.Context, unit partition.Window) (pipeline.Report, error) {
			mu.Lock()
			calls[unit.String()]++
			first := calls[unit.String()] == 1
			mu.Unlock()
			switch key := unit.String(); {
			case key == "2" && first:
				return pipeline.Report{}, errBusy
			case key == "3":
				return oneRow, &batch.BadRow{Cause: "bad"}
			case key == "4":
				panic("oops")
			case key == "5" && first:
				<-ctx.Done()
				return pipeline.Report{}, context.Cause(ctx)
			case key == "6":
				return pipeline.Report{}, backfill.Uncertain(errBusy)
			}
			return oneRow, nil
		}
		report := backfill.Pool{Timeout: time.Minute}.Run(t.Context(), byNumber, numbers(t, "1..7"), work)
		if got, want := fmt.Sprint(calls), "map[1:1 2:2 3:1 4:1 5:2 6:1 7:1]"; got != want {
			t.Errorf("attempts: %s, want %s", got, want)
		}
		if report.Written != 4 || report.Failed != 3 || report.RowsRead != 4 || !slices.Equal(report.Rerun(), []string{"3..4"}) {
			t.Errorf("report %+v, rerun %v", report, report.Rerun())
		}
	})
}

func TestChunksAreConsecutiveAndThePoolIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int32
		start := time.Now()
		report := backfill.Pool{Parallel: 2, Chunk: 3}.Run(t.Context(), byNumber, numbers(t, "1..4", "3", "7..12"), func(context.Context, partition.Window) (pipeline.Report, error) {
			defer running.Add(-1)
			if running.Add(1) > 2 {
				t.Error("more than two runs at once")
			}
			time.Sleep(time.Second)
			return oneRow, nil
		})
		var units []string
		for _, run := range report.Runs {
			units = append(units, run.Name())
		}
		if slices.Sort(units); fmt.Sprint(units) != "[1..3 10..12 4 7..9]" || time.Since(start) != 2*time.Second {
			t.Errorf("ran %v in %s", units, time.Since(start))
		}
	})
}

func TestAnInterruptIsNoFailure(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	report := backfill.Pool{Parallel: 1}.Run(ctx, byNumber, numbers(t, "1..9"), func(ctx context.Context, unit partition.Window) (pipeline.Report, error) {
		if unit.String() == "3" {
			interrupt()
		}
		return oneRow, ctx.Err()
	})
	if report.Written != 2 || report.Failed != 0 || report.Err() == nil || !slices.Equal(report.Rerun(), []string{"3..9"}) {
		t.Errorf("report %+v, rerun %v", report, report.Rerun())
	}
}
