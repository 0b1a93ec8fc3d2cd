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
