//go:build race

package vector

// poison spoils a buffer as it enters and leaves the pool, so that tests under
// the race detector catch code that expects zeros or reads after a release.
func poison(buffer []byte) {
	buffer[0] = 0xA5
	for filled := 1; filled < len(buffer); filled *= 2 {
		copy(buffer[filled:], buffer[:filled])
	}
}
