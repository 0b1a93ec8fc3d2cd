package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weft-data/weft/internal/oscall"
	"github.com/weft-data/weft/storage"
)

// Stage implements [storage.Store]. The scratch files lie beside the directory,
// where its readers do not look, or else in its private directory.
func (f FileSystem) Stage(_ context.Context, dir string) (storage.Stage, error) {
	path, err := f.Resolve(dir)
	if err != nil {
		return nil, err
	}
	root, err := followLinks(path)
	if err != nil {
		return nil, err
	}
	s := &stage{fs: f, madeDirs: missingDirs(filepath.Dir(root))}
	s.syncing.SetLimit(syncsAtOnce)
	if _, err := f.Resolve(filepath.Dir(root)); err == nil {
		if s.Scratch, err = NewScratch(filepath.Dir(root), dir); err == nil {
			if s.reaches(root) {
				sweep(filepath.Join(root, storage.PrivateDir))
				return s, nil
			}
			_ = s.Scratch.Close() // it is empty
		}
	}
	private, err := f.Resolve(filepath.Join(dir, storage.PrivateDir))
	if err != nil {
		return nil, err
	}
	s.madeDirs = append([]string{private}, missingDirs(root)...)
	if s.Scratch, err = NewScratch(private, dir); err != nil {
		return nil, err
	}
	return s, nil
}

type stage struct {
	*Scratch
	fs       FileSystem
	madeDirs []string // innermost first
	syncing  errgroup.Group
}

// syncsAtOnce lets the file system serve many syncs with one write of its journal.
const syncsAtOnce = 32

// Create returns a file that is synced while the next ones are written.
func (s *stage) Create() (string, storage.Draft, error) {
	f, err := s.create()
	if err != nil {
		return "", nil, err
	}
	return f.file.Name(), &stagedFile{f.draft, &s.syncing}, nil
}

type stagedFile struct {
	draft
	syncing *errgroup.Group
}

func (f *stagedFile) Publish() error {
	if err := f.blocks.flush(f.file); err != nil {
		return f.describe(err)
	}
	complete := f.draft
	f.file, f.blocks, f.syncer = nil, blocks{}, syncer{}
	f.syncing.Go(func() error {
		return complete.describe(cmp.Or(complete.syncer.finish(complete.file), complete.file.Close()))
	})
	return nil
}

// missingDirs lists a directory and its parents while they do not exist.
func missingDirs(dir string) (missing []string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

// reaches tries a rename into root, which fails if that is a mount point.
func (s *stage) reaches(root string) bool {
	const name = ".weft-probe"
	from, to := filepath.Join(s.dir, name), filepath.Join(root, name)
	if os.WriteFile(from, nil, 0o666) != nil {
		return false
	}
	err := oscall.Rename(from, to)
	_ = os.Remove(to) // or the next probe takes its place
	return err == nil || errors.Is(err, fs.ErrNotExist)
}

// Publish does everything that can wait or fail before the first rename, and
// nothing interrupts it after that.
func (s *stage) Publish(ctx context.Context, moves []storage.Move) (int, error) {
	if err := s.syncing.Wait(); err != nil {
		return 0, err
	}
	targets := make([]string, len(moves))
	err := inParallel(ctx, len(moves), func(i int) (err error) {
		targets[i], err = s.prepare(ctx, moves[i])
		return err
	})
	if err != nil {
		return 0, err
	}
	changed := map[string]bool{}
	for _, dir := range s.madeDirs {
		changed[filepath.Dir(dir)] = true
	}
	for _, target := range targets {
		missing := missingDirs(filepath.Dir(target))
		s.madeDirs, changed[filepath.Dir(target)] = append(s.madeDirs, missing...), true
		for _, dir := range missing {
			changed[filepath.Dir(dir)] = true
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return 0, err
		}
	}
	for i, move := range moves {
		if err := oscall.Rename(move.Path, targets[i]); err != nil {
			return i, fmt.Errorf("cannot write %s: %w", move.Name, errors.Unwrap(err))
		}
	}
	s.madeDirs, changed[filepath.Dir(s.dir)] = nil, true
	dirs := slices.Collect(maps.Keys(changed))
	return len(moves), inParallel(context.WithoutCancel(ctx), len(dirs), func(i int) error {
		syncDir(dirs[i])
		return nil
	})
}

// prepare gives a scratch file the permissions of the file that it replaces, and
// returns where it goes. It syncs again, as the file may have been written through its path.
func (s *stage) prepare(ctx context.Context, move storage.Move) (string, error) {
	old, err := s.fs.Stat(ctx, move.Name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if old.Version != move.Replaces || old.Dir {
		return "", fmt.Errorf("cannot write %s: %w", move.Name, storage.ErrChanged)
	}
	target, err := s.fs.Resolve(move.Name)
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(move.Path, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if replaced, err := os.Stat(target); err == nil {
		keepOwner(file, replaced)
		_ = file.Chmod(replaced.Mode().Perm()) // some file systems have no permissions to keep
	}
	return target, oscall.Sync(file)
}

func inParallel(ctx context.Context, n int, work func(i int) error) error {
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(syncsAtOnce)
	for i := 0; i < n && working.Err() == nil; i++ {
		group.Go(func() error { return work(i) })
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

func (s *stage) Close() error {
	_ = s.syncing.Wait() // the files are published or not wanted
	err := s.Scratch.Close()
	for _, dir := range s.madeDirs {
		_ = os.Remove(dir) // it stays if it is in use
	}
	s.madeDirs = nil
	return err
}
