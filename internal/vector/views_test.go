package vector

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func TestViewsOfEverySizeAreGatheredFromASlice(t *testing.T) {
	builder := array.NewStringViewBuilder(memory.DefaultAllocator)
	builder.SetBlockSize(64)
	for size := range 40 {
		builder.AppendValues([]string{strings.Repeat(string(rune('A'+size)), size), "hidden behind a null"}, []bool{true, false})
	}
	views := array.NewSlice(builder.NewArray(), 3, 79).(*array.StringView)
	plain, err := normalizeViews(views, arrow.BinaryTypes.String)
	if err != nil {
		t.Fatal(err)
	}
	defer plain.Release()
	for row := range views.Len() {
		if got, want := plain.ValueStr(row), views.ValueStr(row); got != want {
			t.Errorf("row %d is %q, want %q", row, got, want)
		}
	}
}
