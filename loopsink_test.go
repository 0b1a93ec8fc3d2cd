package weft_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
)

func TestScanEndsAtTheExactRow(t *testing.T) {
	type row struct{ N, M int }
	isBadRow := func(err error) bool { _, bad := errors.AsType[*batch.BadRow](err); return bad }
	isNil := func(err error) bool { return err == nil }
	for name, c := range map[string]struct {
		third           string
		rejects         bool
		leave, cancelAt int
		want            []int
		ends            func(error) bool
	}{
		"unparsable value": {third: "3,x", want: []int{1, 2}, ends: isBadRow},
		"null":             {third: "3,", want: []int{1, 2}, ends: isBadRow},
		"set aside":        {third: "3,x", rejects: true, want: []int{1, 2, 4}, ends: isNil},
		"left before it":   {third: "3,x", leave: 2, want: []int{1, 2}, ends: isNil},
		"cancelled":        {third: "3,0", cancelAt: 1, want: []int{1}, ends: func(err error) bool { return errors.Is(err, context.Canceled) }},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			var report weft.Report
			options := []weft.Option{weft.From("csv"), weft.ReportTo(&report)}
			if c.rejects {
				options = append(options, weft.Rejects(""))
			}
			var got []int
			var last error
			for r, err := range weft.ScanFrom[row](ctx, strings.NewReader("n,m\n1,0\n2,0\n"+c.third+"\n4,0\n"), options...) {
				if last = err; err != nil {
					continue
				}
				if got = append(got, r.N); r.N == c.leave {
					break
				} else if r.N == c.cancelAt {
					cancel()
				}
			}
			if !slices.Equal(got, c.want) || !c.ends(last) {
				t.Errorf("got %v and %v, want %v", got, last, c.want)
			}
			if last == nil && report.RowsWritten != int64(len(got)) {
				t.Errorf("the report counts %d rows, and the loop took %d", report.RowsWritten, len(got))
			}
		})
	}
}
