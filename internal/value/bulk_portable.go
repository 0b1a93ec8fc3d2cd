//go:build !amd64 || purego

package value

func (*numeralRule) readShort(*Cells, []int64, []int32) (left int) { return -1 }

func (w walker) splitNumerals(numerals []numeral, r *numeralRule) {
	w.splitNumeralsPortable(numerals, 0, r)
}

func (w walker) readDays(out []int64, shortest, longest uint64) (missed bool) {
	return w.readDaysPortable(out, 0, shortest, longest)
}
