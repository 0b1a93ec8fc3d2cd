package oscall

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

func TestSyncFailsWhereTheStandardOneDoes(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	pipe, closed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer pipe.Close()
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	var syncs sync.WaitGroup
	for name, f := range map[string]*os.File{"a file": file, "a pipe": pipe, "a closed file": closed} {
		syncs.Go(func() {
			for range 50 {
				if got, want := Sync(f), f.Sync(); (got == nil) != (want == nil) {
					t.Errorf("%s: got %v, want %v", name, got, want)
				}
			}
		})
	}
	runtime.GC() // scans the stacks of the blocked calls
	syncs.Wait()
}
