package parquetfmt

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
)

// repetitive returns bytes with literals and repeats of every size and distance.
func repetitive(r *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		offset := 1 + r.IntN(1<<r.IntN(18))
		for range r.IntN(1 << r.IntN(10)) {
			if offset%4 == 0 || offset > len(data) {
				data = append(data, byte(r.Int()))
			} else {
				data = append(data, data[len(data)-offset])
			}
		}
	}
	return data
}

func TestSnappyDecodesAsTheLibraryDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	for range 300 {
		data := repetitive(r, 1+r.IntN(1<<r.IntN(19)))
		packed, guard := s2.EncodeSnappyBetter(nil, data), bytes.Repeat([]byte{0xA5}, 128)
		buffer := slices.Concat(make([]byte, len(data)), guard)
		got := buffer[:len(data):len(data)]
		if err := unsnappy(got, packed); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("%d bytes came back changed: %v", len(data), err)
		}
		if unsnappy(got, packed[:len(packed)-1]) == nil {
			t.Fatal("a block that was cut short decoded")
		}
		for range min(len(packed)-3, 10) {
			packed[3+r.IntN(len(packed)-3)] = byte(r.Int())
			if unsnappy(got, packed) != nil {
				continue
			}
			if want, err := s2.Decode(nil, packed); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("a damaged block decoded differently: %v", err)
			}
		}
		if !bytes.Equal(buffer[len(data):], guard) {
			t.Fatal("bytes past the end were written")
		}
	}
}
