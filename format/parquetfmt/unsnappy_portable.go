//go:build !amd64 || purego

package parquetfmt

import "github.com/klauspost/compress/s2"

func unsnappy(dst, src []byte) error {
	_, err := s2.Decode(dst, src)
	return err
}
