//go:build !purego

package jsoncol

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// follow does the work of [Scanner.fields] for as long as that is plain: the key is
// one of the guesses, its node has room, and the value is a literal, a string without
// escapes or a number without an exponent. It returns where the first other member
// starts, and the guesses for it.
func follow(text []byte, i, row int, likely *guesses) (int, *guesses) {
	if !hasAVX2 {
		return i, likely
	}
	return followAVX2(&text[0], i, row, likely)
}

func followAVX2(text *byte, i, row int, likely *guesses) (next int, nextLikely *guesses)
