package parallel

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestEachDoesAllWorkAndReturnsTheFirstError(t *testing.T) {
	for threads := range 5 {
		calls := make([]int, 100)
		err := Each(threads, len(calls), func(i int) error {
			if calls[i]++; i >= 40 {
				return fmt.Errorf("item %d", i)
			}
			return nil
		})
		if fmt.Sprint(err) != "item 40" || !slices.Equal(calls, slices.Repeat([]int{1}, 100)) {
			t.Errorf("%d threads gave %v after the calls %v", threads, err, calls)
		}
	}
	var panicked *PanicError
	if err := Each(2, 2, func(int) error { panic("oops") }); !errors.As(err, &panicked) {
		t.Errorf("a panic gave %v", err)
	}
}
