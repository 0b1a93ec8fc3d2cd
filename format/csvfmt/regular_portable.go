//go:build !amd64 || purego

package csvfmt

func (*tokenizer) splitRegular() bool { return false }
