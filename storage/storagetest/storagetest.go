// Package storagetest checks implementations of storage.Store.
package storagetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft-data/weft/storage"
)

// TestStore checks a store. open returns it with a directory that does not exist yet.
func TestStore(t *testing.T, open func(*testing.T) (store storage.Store, dir string)) {
	for _, c := range []struct {
		name string
		test func(subject)
	}{
		{"read", subject.testRead},
		{"list and glob", subject.testListAndGlob},
		{"discard", subject.testDiscard},
		{"publish", subject.testPublish},
		{"lock", subject.testLock},
	} {
		t.Run(c.name, func(t *testing.T) {
			store, dir := open(t)
			c.test(subject{t, store, dir})
		})
	}
}

type subject struct {
	*testing.T
	store storage.Store
	dir   string
}

func (s subject) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s subject) name(file string) string { return storage.Join(s.dir, file) }

func (s subject) fill(draft storage.Draft, content string) {
	s.Helper()
	_, err := io.WriteString(draft, content)
	s.must(errors.Join(err, draft.Publish(), draft.Discard()))
}

func (s subject) put(file, content string) {
	s.Helper()
	draft, err := s.store.Create(s.Context(), s.name(file))
	s.must(err)
	s.fill(draft, content)
}

func (s subject) expect(file, want string) {
	s.Helper()
	opened, err := s.store.Open(s.Context(), s.name(file))
	s.must(err)
	defer opened.Close()
	if got, err := io.ReadAll(opened); err != nil || string(got) != want {
		s.Fatalf("%s holds %.40q, %v; want %q", file, got, err, want)
	}
}

func (s subject) expectEntries(dir string, want ...string) {
	s.Helper()
	var got []string
	for entry, err := range s.store.List(s.Context(), s.name(dir)) {
		s.must(err)
		got = append(got, entry.Name+map[bool]string{true: "/"}[entry.Dir])
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		s.Fatalf("%q has the entries %q, want %q", dir, got, want)
	}
}

func (s subject) testRead() {
	if _, err := s.store.Open(s.Context(), s.name("a")); !errors.Is(err, fs.ErrNotExist) {
		s.Errorf("opening a missing file gave %v", err)
	}
	s.put("empty", "")
	s.expect("empty", "")
	s.put("a", "0123456789")
	file, err := s.store.Open(s.Context(), s.name("a"))
	s.must(err)
	defer file.Close()
	read := func(offset int64) (string, error) {
		buffer := make([]byte, 4)
		n, err := file.ReadAt(buffer, offset)
		return string(buffer[:n]), err
	}
	for offset, want := range map[int64]string{2: "2345 <nil>", 8: "89 EOF", 12: " EOF"} {
		if got, err := read(offset); fmt.Sprint(got, " ", err) != want {
			s.Errorf("at %d: got %q, %v; want %s", offset, got, err, want)
		}
	}
	s.put("a", "abcdefghij")
	if got, err := read(2); got != "2345" && !errors.Is(err, storage.ErrChanged) {
		s.Errorf("a file that was replaced while open gave %q, %v", got, err)
	}
}

func (s subject) testListAndGlob() {
	s.expectEntries("")
	for _, file := range []string{"a.csv", "b.json", ".c.csv", "p=%44 é/d.csv", "p=%44 é/q/e.csv"} {
		s.put(file, file)
	}
	s.expectEntries("", ".c.csv", "a.csv", "b.json", "p=%44 é/")
	s.expectEntries("p=%44 é", "d.csv", "q/")
	if info, err := s.store.Stat(s.Context(), s.name("p=%44 é")); err != nil || !info.Dir {
		s.Errorf("a directory is %+v, %v", info, err)
	}
	for pattern, want := range map[string]string{
		"*.csv": "a.csv", "?.{csv,json}": "a.csv b.json", "*/*.csv": "p=%44 é/d.csv",
		"**/*.csv": "a.csv p=%44 é/d.csv p=%44 é/q/e.csv", "x*": "",
	} {
		found, err := s.store.Glob(s.Context(), s.name(pattern))
		var got []string
		for _, info := range found {
			got = append(got, strings.TrimPrefix(info.Name, s.name("")))
		}
		if err != nil || strings.Join(got, " ") != want {
			s.Errorf("%s matches %q, %v; want %s", pattern, got, err, want)
		}
	}
	s.must(s.store.Remove(s.Context(), s.name("p=%44 é/d.csv")))
	s.expectEntries("p=%44 é", "q/")
}

func (s subject) testDiscard() {
	s.put("a", "old")
	draft, err := s.store.Create(s.Context(), s.name("a"))
	s.must(err)
	_, err = draft.Write(make([]byte, 1<<20))
	s.must(errors.Join(err, draft.Discard()))
	s.expect("a", "old")
	s.expectEntries("", "a")
}

func (s subject) testPublish() {
	stage, err := s.store.Stage(s.Context(), s.dir)
	s.must(err)
	publish := func(content, replaces string) error {
		path, draft, err := stage.Create()
		s.must(err)
		s.fill(draft, content)
		_, err = stage.Publish(s.Context(), []storage.Move{{Path: path, Name: s.name("p/a"), Replaces: replaces}})
		return err
	}
	s.must(publish("first", ""))
	first, err := s.store.Stat(s.Context(), s.name("p/a"))
	s.must(err)
	s.must(publish("second", first.Version))
	for _, outdated := range []string{"", first.Version} {
		if err := publish("third", outdated); !errors.Is(err, storage.ErrChanged) {
			s.Errorf("replacing the version %q gave %v", outdated, err)
		}
	}
	s.must(stage.Close())
	s.expect("p/a", "second")
	s.expectEntries("", "p/")
}

func (s subject) testLock() {
	var holders sync.WaitGroup
	var held sync.Mutex
	for _, part := range []string{"a", "a", "", ""} {
		holders.Go(func() {
			unlock, err := s.store.Lock(s.Context(), s.dir, part)
			if err != nil {
				s.Error(err)
				return
			}
			defer unlock()
			if !held.TryLock() {
				s.Error("two writers hold the lock")
				return
			}
			time.Sleep(10 * time.Millisecond)
			held.Unlock()
		})
	}
	holders.Wait()

	unlock, err := s.store.Lock(s.Context(), s.dir, "")
	s.must(err)
	impatient, cancel := context.WithTimeout(s.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.store.Lock(impatient, s.dir, "a"); err == nil {
		s.Error("a part was locked while the whole was")
	}
	unlock()
}
