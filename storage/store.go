package storage

import (
	"context"
	"errors"
	"iter"
	"strings"
)

// Store is a FileSystem in which many writers can share a directory of files.
type Store interface {
	FileSystem
	// List yields the entries of a directory, in no order, as it fetches them. A
	// missing directory has none.
	List(ctx context.Context, dir string) iter.Seq2[Entry, error]
	// Lock waits until no other writer, in any process, holds the same part of a
	// directory. The empty part is the whole. A killed writer's lock lapses.
	Lock(ctx context.Context, dir, part string) (unlock func(), err error)
	// Stage makes a private place for files that will go under a directory, and
	// removes those that killed writers left.
	Stage(ctx context.Context, dir string) (Stage, error)
}

// PrivateDir is the directory, inside a shared one, where writers keep notes for
// each other. Other tools pass over it, because of its name and because the
// notes are empty files.
const PrivateDir = "_weft"

// Entry is a name in a directory.
type Entry struct {
	Name string // without the directory
	Dir  bool
}

// Join returns the name of something under a directory, which may be a URL.
func Join(dir string, names ...string) string {
	return strings.TrimSuffix(dir, "/") + "/" + strings.Join(names, "/")
}

// Stage is scratch space on the local disk. It is safe for concurrent use.
type Stage interface {
	// Create starts a scratch file. Publishing the draft only completes it.
	Create() (path string, draft Draft, err error)
	// Publish puts complete scratch files in place, each at once, and the first
	// before any other. It returns how many may be in place.
	Publish(ctx context.Context, moves []Move) (int, error)
	// Close removes all that was not published.
	Close() error
}

// Move is a scratch file and its destination.
type Move struct {
	Path string // from [Stage.Create]
	Name string
	// Replaces is the [Info.Version] that Name must have, or empty if it must be
	// absent. It stops a writer whose lock lapsed while it was stalled.
	Replaces string
}

// ErrChanged marks a file that another writer replaced while it was in use.
var ErrChanged = errors.New("another writer replaced it meanwhile")
