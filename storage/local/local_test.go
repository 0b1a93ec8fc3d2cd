//go:build unix

package local_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func draft(t *testing.T, disk local.FileSystem, name, text string) storage.Draft {
	t.Helper()
	d, err := disk.Create(t.Context(), name)
	must(t, err)
	_, err = io.WriteString(d, text)
	must(t, err)
	return d
}

func expectText(t *testing.T, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func expectEntries(t *testing.T, want ...string) {
	t.Helper()
	if got, _ := fs.Glob(os.DirFS("."), "*"); !slices.Equal(got, want) {
		t.Errorf("the directory holds %q, want %q", got, want)
	}
}

func TestPublishReplacesAtOnceAndKeepsPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a", []byte("old"), 0o640))
	d := draft(t, local.FileSystem{}, "a", "new")
	expectText(t, "a", "old")
	must(t, d.Publish(), d.Discard())
	expectText(t, "a", "new")
	expectEntries(t, "a")
	if stat, _ := os.Stat("a"); stat.Mode().Perm() != 0o640 {
		t.Errorf("the mode is %v", stat.Mode())
	}
}

func TestDiscardLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, draft(t, local.FileSystem{}, "x/y/a", "new").Discard())
	expectEntries(t)
}

func TestSymlinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("a", nil, 0o666), os.Symlink("a", "link"), os.Symlink("dir/b", "dangling"))
	must(t, draft(t, local.FileSystem{}, "link", "1").Publish(), draft(t, local.FileSystem{}, "dangling", "2").Publish())
	expectText(t, "a", "1")
	expectText(t, "dir/b", "2")
}

func TestOverlappingDraftsDoNotMix(t *testing.T) {
	t.Chdir(t.TempDir())
	first, second := draft(t, local.FileSystem{}, "a", "first"), draft(t, local.FileSystem{}, "a", "second")
	must(t, first.Publish())
	expectText(t, "a", "first")
	must(t, second.Publish())
	expectText(t, "a", "second")
	expectEntries(t, "a")
}

func TestAKilledRunsDraftIsRemovedByTheNext(t *testing.T) {
	t.Chdir(t.TempDir())
	d := draft(t, local.FileSystem{}, "a", "half")
	names, _ := filepath.Glob(".*")
	must(t, d.Discard(), os.WriteFile(names[0], []byte("half"), 0o666))
	must(t, draft(t, local.FileSystem{}, "a", "whole").Publish())
	expectText(t, "a", "whole")
	expectEntries(t, "a")
}

func TestPipesAreWrittenInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o666))
	read := make(chan struct{})
	go func() {
		defer close(read)
		expectText(t, "pipe", "through")
	}()
	must(t, draft(t, local.FileSystem{}, "pipe", "through").Publish())
	<-read
	if info, _ := (local.FileSystem{}).Stat(t.Context(), "pipe"); !info.Stream {
		t.Error("the pipe was replaced by a file")
	}
}

func TestNothingLeavesTheBase(t *testing.T) {
	t.Chdir(t.TempDir())
	outside, _ := filepath.Abs("secret")
	must(t, os.Mkdir("base", 0o777), os.WriteFile("secret", nil, 0o666),
		os.Symlink("..", "base/up"), os.Symlink("../absent", "base/dangling"), os.Symlink("inner", "base/fine"))
	disk := local.FileSystem{Base: "base"}
	for _, name := range []string{"../secret", outside, "up/secret", "dangling", "../base2/a"} {
		_, openErr := disk.Open(t.Context(), name)
		_, createErr := disk.Create(t.Context(), name)
		if !errors.Is(openErr, local.ErrOutsideBase) || !errors.Is(createErr, local.ErrOutsideBase) {
			t.Errorf("%s: got %v and %v", name, openErr, createErr)
		}
	}
	if _, err := disk.Glob(t.Context(), "*/secret"); !errors.Is(err, local.ErrOutsideBase) {
		t.Errorf("a glob through a link: got %v", err)
	}
	must(t, draft(t, disk, "fine", "in").Publish())
	expectText(t, "base/inner", "in")
}

func TestGlob(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"b.csv", "a.csv", ".hidden.csv", "d.csv/c.csv", "e.txt"} {
		must(t, draft(t, local.FileSystem{}, name, "").Publish())
	}
	for pattern, want := range map[string][]string{
		"*.csv":    {"a.csv", "b.csv"},
		"**/*.csv": {"a.csv", "b.csv", "d.csv/c.csv"},
		"none/*":   nil,
	} {
		found, err := local.FileSystem{}.Glob(t.Context(), pattern)
		if err != nil || !slices.EqualFunc(found, want, func(info storage.Info, name string) bool { return info.Name == name }) {
			t.Errorf("%s matches %v (%v), want %q", pattern, found, err, want)
		}
	}
}
