package ipcfmt

import "testing"

func TestALargeBufferServesTheNextRecordBatch(t *testing.T) {
	a := &allocator{limit: 2 * largeBytes, pooled: true}
	first := a.Allocate(largeBytes + 1)
	a.Free(first)
	second, third := a.Allocate(largeBytes+100), a.Allocate(largeBytes+1)
	if &second[0] != &first[0] || &third[0] == &first[0] {
		t.Error("the freed buffer must be used again, once")
	}
}
