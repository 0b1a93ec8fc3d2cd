// Package storage abstracts the places where files live.
package storage

import (
	"context"
	"io"
	"time"
)

// FileSystem is a set of named files. A missing file's error matches fs.ErrNotExist.
type FileSystem interface {
	Stat(ctx context.Context, name string) (Info, error)
	Open(ctx context.Context, name string) (File, error)
	// Glob lists the files that match a pattern, in name order. "**" crosses directories.
	Glob(ctx context.Context, pattern string) ([]Info, error)
	// Create starts a file that replaces name only when it is published.
	Create(ctx context.Context, name string) (Draft, error)
	Remove(ctx context.Context, name string) error
}

// Info describes a file or directory.
type Info struct {
	Name     string // as Open takes it
	Size     int64
	Modified time.Time
	Dir      bool
	// Stream marks a pipe or device: it can be read only once, and what is
	// written to it cannot be taken back.
	Stream bool
	// ID is the same for every name of one file, and differs between files on
	// any file system.
	ID string
	// Version changes whenever the file is replaced. It is empty for a directory.
	Version string
}

// File is an open file. A stream does not support ReadAt.
type File interface {
	io.ReadCloser
	io.ReaderAt
	// Size is that of the version that was opened, whatever has replaced it since.
	Size() int64
}

// Draft is a file being written. Until Publish succeeds, its name holds what it held before.
type Draft interface {
	io.Writer
	// Publish makes the whole file durable and visible at once.
	Publish() error
	// Discard removes what was written. It does nothing after a successful Publish.
	Discard() error
}
