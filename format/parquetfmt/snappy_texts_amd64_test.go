//go:build !purego

package parquetfmt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	parquet "github.com/parquet-go/parquet-go/format"
)

func someLetters(r *rand.Rand, first rune, alphabet, count int) string {
	letters := make([]rune, count)
	for i := range letters {
		letters[i] = first + rune(r.IntN(alphabet))
	}
	return string(letters)
}

var vocabulary = func() (words [60]string) {
	r := rand.New(rand.NewPCG(3, 3))
	for i := range words {
		words[i] = someLetters(r, 'a', 26, 4+r.IntN(4)) + " "
	}
	return words
}()

func someWords(r *rand.Rand, count int) (text string) {
	for range count {
		text += vocabulary[r.IntN(len(vocabulary))]
	}
	return text
}

var textColumns = []struct {
	name    string
	inLanes bool
	text    func(r *rand.Rand, row int) string
}{
	{"words", true, func(r *rand.Rand, _ int) string { return someWords(r, 1+r.IntN(6)) }},
	{"kana", true, func(r *rand.Rand, _ int) string { return someLetters(r, 'ぁ', 80, 10+r.IntN(10)) }},
	{"addresses", true, func(r *rand.Rand, _ int) string {
		return fmt.Sprintf("10.%d.%d.%d", r.IntN(4), r.IntN(256), r.IntN(256))
	}},
	{"words around noise", true, func(r *rand.Rand, _ int) string { return someWords(r, 80) + someLetters(r, '!', 90, r.IntN(100)) }},
	{"two letters", false, func(r *rand.Rand, _ int) string { return someLetters(r, '0', 2, 32) }},
	{"four letters", false, func(r *rand.Rand, _ int) string { return someLetters(r, 'A', 4, 150) }},
	{"hex", false, func(r *rand.Rand, _ int) string { return fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()) }},
	{"one long phrase", false, func(_ *rand.Rand, row int) string { return fmt.Sprint(strings.Repeat("the same again, ", 20), row) }},
	{"empty", false, func(*rand.Rand, int) string { return "" }},
}

func plainTexts(size int, text func(*rand.Rand, int) string) (plain []byte) {
	r := rand.New(rand.NewPCG(uint64(size), 1))
	for row := 0; len(plain) < size; row++ {
		value := text(r, row)
		plain = append(binary.LittleEndian.AppendUint32(plain, uint32(len(value))), value...)
	}
	return plain[:size]
}

// checkSnappyTexts returns the compressed size.
func checkSnappyTexts(t *testing.T, name string, values []byte) int {
	t.Helper()
	const guard = 64
	bound := compressedBound(len(values))
	room := bytes.Repeat([]byte{0xAA}, bound+guard)
	elements := snappyValues(room[:bound:bound], values, parquet.ByteArray)
	got, err := s2.Decode(nil, append(binary.AppendUvarint(nil, uint64(len(values))), elements...))
	if err != nil || !bytes.Equal(got, values) {
		t.Fatalf("%d bytes of %s changed (%v)", len(values), name, err)
	}
	if bytes.Count(room[bound:], []byte{0xAA}) != guard {
		t.Fatalf("%d bytes of %s were written past their room", len(values), name)
	}
	return len(elements)
}

func TestTheLibraryDecodesTextsOfEverySize(t *testing.T) {
	for _, column := range textColumns {
		whole := plainTexts(12*laneBytes+3, column.text)
		for _, around := range []int{4 * leastLaneBytes, 4 * laneBytes, 8 * laneBytes, 12 * laneBytes} {
			for size := around - 2; size <= around+3; size++ {
				checkSnappyTexts(t, column.name, whole[:size])
			}
		}
	}
}

// Lanes that pass their trials and then meet other text end far apart.
func TestTheLibraryDecodesTextsThatChangeInKind(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var kinds [][]byte
	for _, column := range textColumns {
		kinds = append(kinds, plainTexts(laneBytes, column.text))
	}
	noise := make([]byte, laneBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	kinds = append(kinds, noise)
	for range 200 {
		size := leastLaneBytes + r.IntN(laneBytes-leastLaneBytes+1)
		var values []byte
		for range 4 {
			words := 8<<10 + r.IntN(size-8<<10)
			values = append(append(values, kinds[0][:words]...), kinds[r.IntN(len(kinds))][:size-words]...)
		}
		checkSnappyTexts(t, "mixed text", values)
	}
}

func TestLanesTakeShortMatchesAndCompressAboutAsWellAsTheLibrary(t *testing.T) {
	if !hasSnappyKernel {
		t.Skip("the processor has no AVX2")
	}
	for _, column := range textColumns {
		values := plainTexts(240<<10, column.text)
		if took := new(lanes).search(values, len(values)/4); took != column.inLanes {
			t.Errorf("%s are searched in lanes: %v", column.name, took)
		}
		if got, general := checkSnappyTexts(t, column.name, values), len(snappyPart(nil, values)); got > general*11/10 {
			t.Errorf("%s take %d bytes, and %d through the library", column.name, got, general)
		}
	}
}
