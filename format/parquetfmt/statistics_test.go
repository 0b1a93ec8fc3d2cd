package parquetfmt

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTextExtremesAreThoseOfSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 5000 {
		texts, plain, prefix := make([]string, 1+r.IntN(12)), []byte{}, "a\x00a\x00\x00\x00\x00\x00a"[:r.IntN(10)]
		for i := range texts {
			for texts[i] = prefix; r.IntN(3) > 0; {
				texts[i] += []string{"\x00", "\x00", "a", "\xff"}[r.IntN(4)]
			}
			plain = append(binary.LittleEndian.AppendUint32(plain, uint32(len(texts[i]))), texts[i]...)
		}
		if got := textExtremes(slices.Grow(plain, slack)); string(got.least) != slices.Min(texts) || string(got.greatest) != slices.Max(texts) {
			t.Fatalf("%q lie from %q to %q", texts, got.least, got.greatest)
		}
	}
}
