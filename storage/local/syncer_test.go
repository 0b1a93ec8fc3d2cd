package local

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/weft-data/weft/internal/oscall"
	"github.com/weft-data/weft/storage"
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

func TestAStageSyncsWhatWasWrittenThroughAPath(t *testing.T) {
	var synced atomic.Int64 // the largest size at which a file was synced
	realSync := oscall.Sync
	t.Cleanup(func() { oscall.Sync = realSync })
	oscall.Sync = func(file *os.File) error {
		info, err := file.Stat()
		if err == nil && !info.IsDir() {
			synced.Store(max(synced.Load(), info.Size()))
		}
		return err
	}
	dir := filepath.Join(t.TempDir(), "d")
	s, err := FileSystem{}.Stage(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	path, empty, err := s.Create()
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(empty.Publish(), s.(*stage).syncing.Wait(), os.WriteFile(path, []byte("late"), 0o666)); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Publish(t.Context(), []storage.Move{{Path: path, Name: filepath.Join(dir, "a")}}); err != nil || synced.Load() != 4 {
		t.Errorf("%d of 4 bytes were synced (%v)", synced.Load(), err)
	}
}
