package batch

// Part returns the given rows, which are in ascending order, as a batch with no
// rejected or filtered ones. It divides a batch whose rows are already counted.
// Consecutive rows are not copied.
func (b Batch) Part(rows []int32) Batch {
	b.Rejected, b.Filtered = nil, 0
	if len(rows) == 0 || int(rows[len(rows)-1]-rows[0]) >= len(rows) {
		return b.take(rows)
	}
	part := b.With(b.NewSlice(int64(rows[0]), int64(rows[0])+int64(len(rows))))
	if b.Origin != nil {
		part.Origin = subset{b.Origin, rows}
	}
	return part
}
