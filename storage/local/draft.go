package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft-data/weft/internal/oscall"
	"github.com/weft-data/weft/storage"
)

// Create implements [storage.FileSystem]. The draft is a hidden file beside its
// target. A symlink is followed, missing directories are made, and an existing
// file's permissions are kept. Pipes and devices are written in place.
func (f FileSystem) Create(ctx context.Context, name string) (storage.Draft, error) {
	path, err := f.Resolve(name)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(ctx, name); err == nil && info.Dir {
		return nil, fmt.Errorf("%s is a directory", name)
	} else if err == nil && info.Stream {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		return inPlace{file}, err
	}
	d := &draft{name: name}
	if d.target, err = followLinks(path); err != nil {
		return nil, err
	}
	if err := d.create(); err != nil {
		return nil, errors.Join(d.describe(err), d.Discard())
	}
	return d, nil
}

type inPlace struct{ *os.File }

func (p inPlace) Publish() error { return p.Close() }

func (p inPlace) Discard() error {
	_ = p.Close() // it may be closed already, and nothing can be taken back
	return nil
}

// draft holds a lock on its file until it is renamed or removed. An unlocked
// draft was left by a killed run, and the next write of the same target takes its place.
type draft struct {
	name, target string
	file         *os.File
	madeDirs     []string // innermost first
	blocks       blocks
	syncer       syncer
}

func (d *draft) create() error {
	old, err := os.Stat(d.target)
	replacing := err == nil
	mode := fs.FileMode(0o666)
	if replacing {
		mode = 0o600 // until it has the old file's owner and permissions
	}
	const maxWriters = 1000
	for slot := 0; d.file == nil; slot++ {
		if slot == maxWriters {
			return errors.New("too many unfinished drafts lie beside it")
		}
		if err := d.makeDirs(); err != nil {
			return err
		}
		if d.file, err = claim(draftPath(d.target, slot), mode); err != nil {
			return err
		}
	}
	if !replacing {
		return nil
	}
	keepOwner(d.file, old)
	if err := d.file.Chmod(old.Mode().Perm()); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil // the file system has no permissions to keep
}

// draftPath is short whatever the target's name, and differs between machines,
// whose locks a network file system may not share.
func draftPath(target string, slot int) string {
	dir, name := filepath.Split(target)
	host, _ := os.Hostname() // without one, the lock alone decides
	return filepath.Join(dir, fmt.Sprintf(".weft-%08x-%d.tmp", crc32.ChecksumIEEE([]byte(host+"/"+name)), slot))
}

// claim creates and locks path. It returns nil if a live writer has it.
func claim(path string, mode fs.FileMode) (*os.File, error) {
	removeIfAbandoned(path)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// Another writer may have taken the file for abandoned before it was locked.
	if errors.Is(lock(file), errLocked) || !stillNamed(file) {
		return nil, file.Close()
	}
	return file, nil
}

var errLocked = errors.New("locked")

func removeIfAbandoned(path string) {
	if stat, err := os.Lstat(path); err != nil || !stat.Mode().IsRegular() {
		return
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if lock(file) == nil && stillNamed(file) {
		_ = os.Remove(path) // if it stays, the next slot is used
	}
}

func stillNamed(file *os.File) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(file.Name())
	return err == nil && os.SameFile(opened, named)
}

func (d *draft) makeDirs() error {
	d.madeDirs = append(d.madeDirs, missingDirs(filepath.Dir(d.target))...)
	return os.MkdirAll(filepath.Dir(d.target), 0o777)
}

func (d *draft) Write(p []byte) (int, error) {
	if err := cmp.Or(d.blocks.write(d.file, p), d.syncer.wrote(d.file, len(p))); err != nil {
		return 0, d.describe(err)
	}
	return len(p), nil
}

func (d *draft) Publish() error {
	if err := cmp.Or(d.blocks.flush(d.file), d.syncer.finish(d.file)); err != nil {
		return d.describe(err)
	}
	if !stillNamed(d.file) {
		return d.describe(errors.New("its draft was removed while it was being written"))
	}
	if err := renameAndClose(d.file, d.target); err != nil {
		return d.describe(err)
	}
	d.file = nil
	// The new file is in place, so a directory that cannot be synced is no reason to report failure.
	syncDir(filepath.Dir(d.target))
	for _, dir := range d.madeDirs {
		syncDir(filepath.Dir(dir))
	}
	d.madeDirs = nil
	return nil
}

func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = oscall.Sync(dir)
		_ = dir.Close()
	}
}

func (d *draft) Discard() (err error) {
	_ = d.syncer.wait() // the bytes are not wanted
	if d.file != nil {
		err = removeAndClose(d.file, len(d.madeDirs) > 0) // on NFS, an open file keeps its directory from being removed
	}
	for _, dir := range d.madeDirs {
		_ = os.Remove(dir) // it stays if someone else has used it
	}
	d.file, d.madeDirs = nil, nil
	return d.describe(err)
}

// describe names the target in place of the draft, which users never see.
func (d *draft) describe(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", d.name, err)
}
