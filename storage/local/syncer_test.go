package local

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/weft-data/weft/internal/oscall"
)

// The system reports a lost write to one sync only, so the final one would succeed.
func TestAnEarlySyncThatFailsKeepsTheOldFile(t *testing.T) {
	lost := errors.New("lost write")
	realSync := oscall.Sync
	t.Cleanup(func() { oscall.Sync = realSync })
	for _, writes := range []int{1, 2, 5} {
		var syncs atomic.Int32
		oscall.Sync = func(*os.File) error {
			if syncs.Add(1) == 1 {
				return lost
			}
			return nil
		}
		path := filepath.Join(t.TempDir(), "out")
		if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
			t.Fatal(err)
		}
		d, err := FileSystem{}.Create(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		for range writes {
			_, _ = d.Write(make([]byte, syncBytes)) // Publish must fail even if this error is ignored
		}
		if err := errors.Join(d.Publish(), d.Discard()); !errors.Is(err, lost) {
			t.Errorf("after %d writes: got %v, want %v", writes, err, lost)
		}
		if got, err := os.ReadFile(path); string(got) != "old" {
			t.Errorf("after %d writes the file has %d bytes (%v), want the old ones", writes, len(got), err)
		}
	}
}
