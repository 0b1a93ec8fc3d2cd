//go:build !purego

package vector

import "testing"

// WithoutAVX2 turns to the portable code for the rest of a test.
func WithoutAVX2(t *testing.T) {
	had := hasAVX2
	hasAVX2 = false
	t.Cleanup(func() { hasAVX2 = had })
}
