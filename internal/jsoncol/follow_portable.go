//go:build !amd64 || purego

package jsoncol

func follow(_ []byte, i, _ int, likely *guesses) (int, *guesses) { return i, likely }
