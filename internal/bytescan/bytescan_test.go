package bytescan

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf8"
)

func TestBothPathsFindEveryByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	wanted := [4]byte{',', 0xA7, '\n', 0}
	for round := range 500 {
		alphabet := []byte(",,\n\x00\x01-ab\x7f\xa7\xac\xff")[:1+round%12]
		text := make([]byte, Word*(1+random.IntN(9)))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		masks, portable := make([]Masks, len(text)/Word), make([]Masks, len(text)/Word)
		ascii := slices.Max(text) < utf8.RuneSelf
		if Classify(masks, text, wanted) != ascii || classifyPortable(portable, text, wanted) != ascii || !slices.Equal(masks, portable) {
			t.Fatalf("the paths disagree on %q", text)
		}
		for k, b := range wanted {
			var set []uint64
			for _, m := range masks {
				set = append(set, m[k])
			}
			var want []uint32
			for i := range text {
				if text[i] == b {
					want = append(want, uint32(i))
				}
			}
			slow := make([]uint32, len(want))
			positionsPortable(slow, set)
			if got := Positions(make([]uint32, len(want)+Spare), set, len(want)); !slices.Equal(got, want) || !slices.Equal(slow, want) {
				t.Fatalf("%q in %q: got %v and %v, want %v", b, text, got, slow, want)
			}
		}
	}
}

func TestValidUTF8AgreesWithTheStandardLibrary(t *testing.T) {
	edges := []byte{0x41, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5, 0xFF}
	for _, at := range []int{0, 1, 2, 3, 33, 63, 64, 65, 66, 67} {
		text := bytes.Repeat([]byte("x"), 71)
		for n := range len(edges) * len(edges) * len(edges) * len(edges) {
			for i := range 4 {
				text[at+i], n = edges[n%len(edges)], n/len(edges)
			}
			for _, text := range [][]byte{text, text[:67]} {
				if got := ValidUTF8(text); got != utf8.Valid(text) {
					t.Fatalf("ValidUTF8(%q) = %t", text, got)
				}
			}
		}
	}
}

func TestSpecialFindsTheFirstAtAnyPlace(t *testing.T) {
	special := Special{'"', 0xC2}
	for size := range 100 {
		for at := -1; at < size; at++ {
			text := make([]byte, size)
			for i := range text {
				text[i] = " #\xC3\x80\xFF!"[i%6]
			}
			if at >= 0 {
				text[size-1], text[at] = 0, "\"\xC2\x1F\x00"[(at+size)%4]
			}
			if got, portable := special.Index(text), special.indexPortable(text); got != at || portable != at {
				t.Fatalf("%q: got %d and %d, want %d", text, got, portable, at)
			}
		}
	}
}

func TestASCIISeesEveryByte(t *testing.T) {
	text := make([]byte, 75)
	for at := range text {
		if text[at] = 0x80; ASCII(text) || !ASCII(text[:at]) {
			t.Errorf("wrong about byte %d", at)
		}
		text[at] = 0x7F
	}
}
