//go:build !amd64 || purego

package value

func (*numeralRule) readShort(*Cells, []int64, []int32) (left int) { return -1 }
