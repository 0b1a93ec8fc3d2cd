package dataset

import "testing"

// SpillAt makes the spool spill early for the length of a test.
func SpillAt(t *testing.T, bytes int64) {
	old := spoolBytes
	spoolBytes = bytes
	t.Cleanup(func() { spoolBytes = old })
}
