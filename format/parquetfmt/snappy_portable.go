//go:build !amd64 || purego

package parquetfmt

const hasSnappyKernel = false

func snappyKernel(_, _ []byte, written, read int, _ *snappyTables) (nowWritten, nowRead int) {
	return written, read
}
