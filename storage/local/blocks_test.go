package local

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

type recordedWrites struct {
	bytes.Buffer
	sizes  []int
	failAt int
}

var errFull = errors.New("full")

func (r *recordedWrites) Write(p []byte) (int, error) {
	if r.sizes = append(r.sizes, len(p)); len(r.sizes) == r.failAt {
		return 0, errFull
	}
	return r.Buffer.Write(p)
}

func TestAllWritesButTheLastAreWholeBlocks(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	r := rand.New(source)
	want := make([]byte, 20*blockBytes+7)
	_, _ = source.Read(want)
	var b blocks
	var got recordedWrites
	for rest := want; len(rest) > 0; {
		n := min(r.IntN(3*blockBytes)>>r.IntN(12), len(rest))
		if err := b.write(&got, rest[:n]); err != nil {
			t.Fatal(err)
		}
		rest = rest[n:]
	}
	if err := b.flush(&got); err != nil || !bytes.Equal(got.Bytes(), want) || !slices.Equal(slices.Compact(got.sizes), []int{blockBytes, 7}) {
		t.Errorf("%d of %d bytes came in writes of %v (%v)", got.Len(), len(want), got.sizes, err)
	}
}

func TestNothingFollowsAFailedWrite(t *testing.T) {
	var b blocks
	got := recordedWrites{failAt: 2}
	for range 5 {
		_ = b.write(&got, make([]byte, blockBytes+1))
	}
	if err := b.flush(&got); !errors.Is(err, errFull) || got.Len() != blockBytes {
		t.Errorf("%d bytes were written, and the error is %v", got.Len(), err)
	}
}
