// Package local is the storage.FileSystem of the machine's own disks.
package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weft-data/weft/storage"
)

// FileSystem is the local disk. The zero FileSystem reaches every path, and
// starts relative ones at the working directory.
type FileSystem struct {
	// Base, if set, is where relative paths start. No path or symlink may leave it.
	Base string
}

// Stat implements [storage.FileSystem].
func (f FileSystem) Stat(_ context.Context, name string) (storage.Info, error) {
	path, err := f.Resolve(name)
	if err != nil {
		return storage.Info{}, err
	}
	stat, err := os.Stat(path)
	if err != nil {
		return storage.Info{}, err
	}
	info := Describe(path, stat)
	info.Name, info.Stream = name, info.Stream || !info.Dir && namesDescriptor(path)
	if !info.Dir {
		info.Version = fmt.Sprint(info.ID, " ", info.Size, " ", info.Modified.UnixNano())
	}
	return info, nil
}

// Describe converts what the operating system says about the file at path.
func Describe(path string, stat fs.FileInfo) storage.Info {
	return storage.Info{
		Name: path, Size: stat.Size(), Modified: stat.ModTime(), Dir: stat.IsDir(),
		Stream: !stat.IsDir() && !stat.Mode().IsRegular(), ID: identity(path, stat),
	}
}

// namesDescriptor reports whether path stands for one of the process's open
// files, which a rename would not reach even when it is a regular file.
func namesDescriptor(path string) bool {
	return slices.ContainsFunc([]string{"/dev/std", "/dev/fd/", "/proc/self/fd/"}, func(prefix string) bool {
		return strings.HasPrefix(path, prefix)
	})
}

// Open implements [storage.FileSystem].
func (f FileSystem) Open(_ context.Context, name string) (storage.File, error) {
	path, err := f.Resolve(name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	stat, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return openFile{file, stat.Size()}, nil
}

type openFile struct {
	*os.File
	size int64
}

func (f openFile) Size() int64 { return f.size }

// Glob implements [storage.FileSystem]. As in a shell, a wildcard skips hidden files.
func (f FileSystem) Glob(ctx context.Context, pattern string) ([]storage.Info, error) {
	dir, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
	root, err := f.Resolve(filepath.FromSlash(dir))
	if err != nil {
		return nil, err
	}
	names, err := doublestar.Glob(os.DirFS(root), rest,
		doublestar.WithFilesOnly(), doublestar.WithNoHidden(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	slices.Sort(names)
	found := make([]storage.Info, len(names))
	for i, name := range names {
		if found[i], err = f.Stat(ctx, filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Remove implements [storage.FileSystem].
func (f FileSystem) Remove(_ context.Context, name string) error {
	path, err := f.Resolve(name)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// ErrOutsideBase marks a path that leaves [FileSystem.Base].
var ErrOutsideBase = errors.New("leads outside the base directory")

// Resolve returns the operating system's path for name.
func (f FileSystem) Resolve(name string) (string, error) {
	if f.Base == "" {
		return name, nil
	}
	path := filepath.Clean(name)
	if !filepath.IsAbs(name) {
		path = filepath.Join(f.Base, name)
	}
	base, err := followLinks(f.Base)
	if err != nil {
		return "", err
	}
	target, err := followLinks(path)
	if err != nil {
		return "", err
	}
	if inside, err := filepath.Rel(base, target); err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s %w %s", name, ErrOutsideBase, f.Base)
	}
	return path, nil
}

// followLinks returns the absolute place that path leads to, which need not exist.
func followLinks(path string) (string, error) {
	if !filepath.IsAbs(path) {
		// Not filepath.Abs, whose cleaning misplaces ".." after a symlink.
		workDir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = workDir + string(filepath.Separator) + path
	}
	target, err := filepath.EvalSymlinks(path)
	dir, name := filepath.Split(strings.TrimRightFunc(path, func(r rune) bool { return r == '/' || r == filepath.Separator }))
	if !errors.Is(err, fs.ErrNotExist) || dir == "" {
		return target, err
	}
	if dir, err = followLinks(dir); err != nil {
		return "", err
	}
	link, err := os.Readlink(filepath.Join(dir, name))
	switch {
	case err != nil:
		return filepath.Join(dir, name), nil // absent, and no dangling link
	case filepath.IsAbs(link):
		return followLinks(link)
	}
	return followLinks(dir + string(filepath.Separator) + link)
}
