package sqltest

import (
	"fmt"
	"os"
	"testing"

	"go.uber.org/goleak"

	"github.com/weft-data/weft/internal/vector"
)

// Main runs a package's tests and fails if they leave a goroutine or a buffer behind.
func Main(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		if n := vector.Outstanding(); n != 0 && code == 0 {
			fmt.Fprintln(os.Stderr, n, "pooled buffers were not released")
			code = 1
		}
		os.Exit(code)
	}))
}
