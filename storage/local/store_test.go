package local_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
	"github.com/weft-data/weft/storage/storagetest"
)

func TestStore(t *testing.T) {
	storagetest.TestStore(t, func(t *testing.T) (storage.Store, string) {
		return local.FileSystem{}, filepath.ToSlash(filepath.Join(t.TempDir(), "a", "d"))
	})
}

func TestStageStaysInsideTheBase(t *testing.T) {
	parent := t.TempDir()
	stage, err := local.FileSystem{Base: filepath.Join(parent, "base")}.Stage(t.Context(), ".")
	if err != nil {
		t.Fatal(err)
	}
	if found, _ := filepath.Glob(filepath.Join(parent, "base", storage.PrivateDir, ".weft-stage-*")); len(found) != 1 {
		t.Errorf("the stages in the private directory are %q", found)
	}
	if err := stage.Close(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(parent); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestPublishKeepsPermissionsAndLiveStages(t *testing.T) {
	disk, name := local.FileSystem{}, filepath.Join(t.TempDir(), "a")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.WriteFile(name, nil, 0o600))
	old, err := disk.Stat(t.Context(), name)
	must(err)
	stage, err := disk.Stage(t.Context(), filepath.Dir(name))
	must(err)
	defer stage.Close()
	path, draft, err := stage.Create()
	must(err)
	must(draft.Publish())

	sweeper, err := disk.Stage(t.Context(), filepath.Dir(name))
	must(err)
	must(sweeper.Close())

	_, err = stage.Publish(t.Context(), []storage.Move{{Path: path, Name: name, Replaces: old.Version}})
	must(err)
	if stat, err := os.Stat(name); err != nil || stat.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the new file is %v, %v", stat, err)
	}
}
