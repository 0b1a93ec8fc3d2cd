package dataset_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

const threeDays batchtest.CSV = "at,v\n2026-03-01,1\n2026-03-02,2\n2026-03-03,3\n"

// fixture is a dataset in a directory of its own.
type fixture struct {
	*testing.T
	*dataset.Dataset
	dir   string
	store *spy
}

func newFixture(t *testing.T, format string) fixture {
	return fixtureAt(t, filepath.Join(t.TempDir(), "d"), format)
}

func fixtureAt(t *testing.T, dir, format string) fixture {
	t.Helper()
	store := &spy{Store: local.FileSystem{}}
	d, err := dataset.New(store, dir, dataset.Options{Formats: builtin.Registry(), Format: format})
	if err != nil {
		t.Fatal(err)
	}
	return fixture{t, d, dir, store}
}

func (f fixture) daily(window string) batch.Scope { return batchtest.ScopeOf(f, "at:day", "", window) }

func (f fixture) try(source batch.Source, scope batch.Scope) (run.Report, error) {
	return run.Run(f.Context(), run.Job{Source: source, Sink: f.Dataset, Scope: scope})
}

func (f fixture) write(text batchtest.CSV, scope batch.Scope) run.Report {
	f.Helper()
	report, err := f.try(text, scope)
	if err != nil {
		f.Fatal(err)
	}
	return report
}

func (f fixture) refuse(text batchtest.CSV, scope batch.Scope, says string) {
	f.Helper()
	if _, err := f.try(text, scope); err == nil || !strings.Contains(err.Error(), says) {
		f.Fatalf("the run returned %v, want an error with %q", err, says)
	}
}

func within(scope batch.Scope) batch.Request {
	if scope.Window == nil {
		return batch.Request{}
	}
	return batch.Request{Bounds: []batch.Bound{{Column: scope.Scheme.Column, Op: batch.InWindow, Scheme: scope.Scheme, Window: scope.Window}}}
}

// expect requires a read's columns, and its rows in order.
func (f fixture) expect(request batch.Request, columns string, rows ...string) {
	f.Helper()
	if s, got := batchtest.Read(f, f.Dataset, request); s.String() != columns || !slices.Equal(got, rows) {
		f.Fatalf("got %s with %v, want %s with %v", s, got, columns, rows)
	}
}

// expectFiles requires all files and empty directories in the dataset and beside it.
func (f fixture) expectFiles(want ...string) {
	f.Helper()
	var got []string
	root := os.DirFS(filepath.Dir(f.dir))
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if entries, _ := fs.ReadDir(root, path); len(entries) == 0 && path != "." {
			got = append(got, strings.TrimPrefix(path, "d/"))
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		f.Fatalf("the files are %q, %v; want %q", got, err, want)
	}
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) put(name, content string) {
	f.Helper()
	path := filepath.Join(f.dir, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o777))
	f.must(os.WriteFile(path, []byte(content), 0o666))
}

// spy notes what is looked at, and can stop a publication as a crash would.
type spy struct {
	storage.Store
	mu      sync.Mutex
	opened  []string
	calls   int
	crashAt int // the move that fails, counted from 1
}

func (s *spy) Open(ctx context.Context, name string) (storage.File, error) {
	file, err := s.Store.Open(ctx, name)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls++; err == nil {
		s.opened = append(s.opened, filepath.Base(filepath.Dir(name)))
	}
	return file, err
}

func (s *spy) Stat(ctx context.Context, name string) (storage.Info, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls++
	return s.Store.Stat(ctx, name)
}

func (s *spy) Stage(ctx context.Context, dir string) (storage.Stage, error) {
	stage, err := s.Store.Stage(ctx, dir)
	return crashing{stage, s.crashAt}, err
}

type crashing struct {
	storage.Stage
	at int
}

func (c crashing) Publish(ctx context.Context, moves []storage.Move) (int, error) {
	if c.at == 0 || c.at > len(moves) {
		return c.Stage.Publish(ctx, moves)
	}
	done, _ := c.Stage.Publish(ctx, moves[:c.at-1])
	return done, os.ErrDeadlineExceeded
}

// jsonLines returns a source of JSON Lines.
func jsonLines(t *testing.T, text string) batch.Source {
	f := newFixture(t, "")
	f.put("a.jsonl", text)
	return f.Dataset
}
