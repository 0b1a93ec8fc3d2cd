package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/weft-data/weft/storage"
)

const (
	scratchPrefix = ".weft-stage-"
	sweptSuffix   = "-swept"
	ownerName     = "owner"
)

// Scratch is a hidden directory of temporary files. Its writer holds a lock in
// it, so one without a lock was left by a killed run.
type Scratch struct {
	dir   string
	owner *os.File
	name  string // of what the files are for, in messages
	files atomic.Int64
}

// NewScratch makes a scratch directory in parent, and removes abandoned ones there.
// Its errors speak of name.
func NewScratch(parent, name string) (*Scratch, error) {
	sweep(parent)
	s := &Scratch{name: name}
	err := inNewDir(parent, func() (err error) {
		if s.dir, err = os.MkdirTemp(parent, scratchPrefix); err != nil {
			return err
		}
		if s.owner, err = hold(filepath.Join(s.dir, ownerName)); err != nil {
			_ = os.RemoveAll(s.dir) // the error above says why
		} else if s.owner == nil {
			return fs.ErrNotExist // another writer is sweeping it away
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, err)
	}
	return s, nil
}

// sweep leaves what it cannot remove for a later run.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		left := Scratch{dir: filepath.Join(parent, entry.Name())}
		if left.owner, _ = hold(filepath.Join(left.dir, ownerName)); left.owner == nil {
			continue
		}
		// The directory may be so new that its writer has yet to lock it. Moving it
		// under the lock makes that writer start over, instead of losing its files.
		if moved := strings.TrimSuffix(left.dir, sweptSuffix) + sweptSuffix; os.Rename(left.dir, moved) == nil {
			left.dir = moved
		}
		_ = left.Close()
	}
}

// Create implements [storage.Stage], for files that need not outlast a crash.
func (s *Scratch) Create() (string, storage.Draft, error) {
	f, err := s.create()
	if err != nil {
		return "", nil, err
	}
	return f.file.Name(), f, nil
}

func (s *Scratch) create() (f *scratchFile, err error) {
	path := filepath.Join(s.dir, strconv.FormatInt(s.files.Add(1), 10))
	f = &scratchFile{draft{name: s.name}}
	f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return f, f.describe(err)
}

type scratchFile struct{ draft }

func (f *scratchFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.describe(err)
}

func (f *scratchFile) Publish() error {
	file := f.file
	f.file = nil
	return f.describe(file.Close())
}

// Close removes the directory. It may be called again.
func (s *Scratch) Close() error {
	if s.owner == nil {
		return nil
	}
	// Windows cannot remove an open file.
	err := errors.Join(s.owner.Close(), os.RemoveAll(s.dir))
	s.owner = nil
	return err
}

// Dir returns the directory, for a caller that names its own files in it.
func (s *Scratch) Dir() string { return s.dir }
