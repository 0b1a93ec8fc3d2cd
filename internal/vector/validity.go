package vector

// ClearValidity marks every row so far as null and returns the bitmap, in which
// the caller sets the bits of the rows that are valid. It suits sparse columns.
// Unlike SetNull it leaves the values as they are.
func (c *Column) ClearValidity() []byte {
	c.coverValidity()
	clear(c.validity[:c.rows>>3])
	if partial := c.rows & 7; partial > 0 {
		c.validity[c.rows>>3] = 0xFF << partial
	}
	return c.validity
}

// MarkNulls makes existing rows null, each counted from first. Unlike SetNull it
// leaves the values as they are.
func (c *Column) MarkNulls(first int, rows []int32) {
	if len(rows) > 0 && bitmapBytes(c.rows) > len(c.validity) {
		c.coverValidity()
	}
	for _, row := range rows {
		at := first + int(row)
		c.validity[at>>3] &^= 1 << (at & 7)
	}
}
