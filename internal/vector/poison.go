//go:build !race

package vector

func poison([]byte) {}
