package batchtest

import (
	"fmt"
	"os"
	"testing"

	"github.com/weft-data/weft/internal/vector"
)

// Main runs a package's tests, from its TestMain, and fails if they leave a
// pooled buffer unreleased.
func Main(m *testing.M) {
	code := m.Run()
	if left := vector.Outstanding(); left != 0 {
		fmt.Fprintln(os.Stderr, left, "pooled buffers were not released")
		code = 1
	}
	os.Exit(code)
}
