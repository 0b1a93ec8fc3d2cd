//go:build unix

package faults_test

import (
	"context"
	"io/fs"
	"iter"
	"os"
	"sync"
	"syscall"
	"testing"

	"github.com/weft-data/weft/internal/oscall"
	"github.com/weft-data/weft/storage"
)

// manner is how a call goes wrong.
type manner string

const (
	once      manner = "fails"              // with an I/O error
	lasting   manner = "and all later fail" // as on a full disk
	interrupt manner = "meets Ctrl-C"
)

func (m manner) cause() error {
	return map[manner]error{once: syscall.EIO, lasting: syscall.ENOSPC, interrupt: context.Canceled}[m]
}

// fault is the nth call of one kind going wrong. The zero fault never strikes.
type fault struct {
	call   string
	n      int
	manner manner
}

// injector is told of every call, and answers with the error that it must give.
type injector struct {
	mu     sync.Mutex
	fault  fault
	calls  int
	cancel func()
}

// during runs work under a fault, and counts the calls of its kind.
func (in *injector) during(ctx context.Context, f fault, work func(context.Context) error) (calls int, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	in.arm(f, cancel)
	err := work(ctx)
	return in.arm(fault{}, nil), err
}

func (in *injector) arm(f fault, cancel func()) (callsBefore int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	callsBefore = in.calls
	in.fault, in.calls, in.cancel = f, 0, cancel
	return callsBefore
}

func (in *injector) meet(call, name string) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	f := in.fault
	if call == f.call {
		in.calls++
	}
	switch {
	case call != f.call || in.calls < f.n || in.calls > f.n && f.manner != lasting:
		return nil
	case f.manner == interrupt:
		in.cancel()
		return nil
	}
	return &fs.PathError{Op: call, Path: name, Err: f.manner.cause()}
}

// takeOverDisk injects into the local disk's syncs and renames. It syncs nothing, for speed.
func (in *injector) takeOverDisk(t *testing.T) {
	realSync, realRename := oscall.Sync, oscall.Rename
	t.Cleanup(func() { oscall.Sync, oscall.Rename = realSync, realRename })
	oscall.Sync = func(file *os.File) error { return in.meet("sync", file.Name()) }
	oscall.Rename = func(from, to string) error {
		if err := in.meet("rename", to); err != nil {
			return err
		}
		return realRename(from, to)
	}
}

// unlessFault makes a call that the injector lets through.
func unlessFault[T any](in *injector, call, name string, do func() (T, error)) (none T, _ error) {
	if err := in.meet(call, name); err != nil {
		return none, err
	}
	return do()
}

// faultyStore puts an injector before each call of a store.
type faultyStore struct {
	storage.Store
	in *injector
}

func (s faultyStore) Stat(ctx context.Context, name string) (storage.Info, error) {
	return unlessFault(s.in, "stat", name, func() (storage.Info, error) { return s.Store.Stat(ctx, name) })
}

func (s faultyStore) Open(ctx context.Context, name string) (storage.File, error) {
	file, err := unlessFault(s.in, "open", name, func() (storage.File, error) { return s.Store.Open(ctx, name) })
	return faultyFile{file, s.in, name}, err
}

func (s faultyStore) Create(ctx context.Context, name string) (storage.Draft, error) {
	draft, err := unlessFault(s.in, "create", name, func() (storage.Draft, error) { return s.Store.Create(ctx, name) })
	return faultyDraft{draft, s.in, name}, err
}

func (s faultyStore) Remove(ctx context.Context, name string) error {
	if err := s.in.meet("remove", name); err != nil {
		return err
	}
	return s.Store.Remove(ctx, name)
}

func (s faultyStore) List(ctx context.Context, dir string) iter.Seq2[storage.Entry, error] {
	return func(yield func(storage.Entry, error) bool) {
		for entry, err := range s.Store.List(ctx, dir) {
			if injected := s.in.meet("list", dir); injected != nil {
				err = injected
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

func (s faultyStore) Lock(ctx context.Context, dir, part string) (func(), error) {
	return unlessFault(s.in, "lock", dir, func() (func(), error) { return s.Store.Lock(ctx, dir, part) })
}

func (s faultyStore) Stage(ctx context.Context, dir string) (storage.Stage, error) {
	stage, err := unlessFault(s.in, "create", dir, func() (storage.Stage, error) { return s.Store.Stage(ctx, dir) })
	return faultyStage{stage, s.in, dir}, err
}

type faultyStage struct {
	storage.Stage
	in  *injector
	dir string
}

func (s faultyStage) Create() (string, storage.Draft, error) {
	if err := s.in.meet("create", s.dir); err != nil {
		return "", nil, err
	}
	path, draft, err := s.Stage.Create()
	return path, faultyDraft{draft, s.in, s.dir}, err
}

type faultyFile struct {
	storage.File
	in   *injector
	name string
}

// Read gives little at a time, so that a small file takes many calls.
func (f faultyFile) Read(p []byte) (int, error) {
	return unlessFault(f.in, "read", f.name, func() (int, error) { return f.File.Read(p[:min(len(p), 2<<10)]) })
}

func (f faultyFile) ReadAt(p []byte, offset int64) (int, error) {
	return unlessFault(f.in, "read", f.name, func() (int, error) { return f.File.ReadAt(p, offset) })
}

type faultyDraft struct {
	storage.Draft
	in   *injector
	name string
}

// Write fails halfway, as it does on a disk that fills up.
func (d faultyDraft) Write(p []byte) (int, error) {
	if err := d.in.meet("write", d.name); err != nil {
		n, _ := d.Draft.Write(p[:len(p)/2])
		return n, err
	}
	return d.Draft.Write(p)
}

func (d faultyDraft) Publish() error {
	if err := d.in.meet("publish", d.name); err != nil {
		return err
	}
	return d.Draft.Publish()
}
