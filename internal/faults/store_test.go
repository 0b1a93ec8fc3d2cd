//go:build unix

package faults_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

var (
	formats    = builtin.Registry()
	extensions = []string{"csv", "tsv.gz", "json", "jsonl", "jsonl.zst", "parquet", "arrow", "arrows", "xlsx"}
	storeCalls = []string{"stat", "open", "read", "list", "lock", "create", "write", "publish", "sync", "rename", "remove"}
)

// numbered returns rows that are spread over some days of March and all have the value v.
func numbered(rows, days int, v any) batchtest.CSV {
	text := []byte("k,at,v\n")
	for k := range rows {
		text = fmt.Appendf(text, "%d,2026-03-%02d,%v\n", k, 1+k%days, v)
	}
	return batchtest.CSV(text)
}

// place is a directory in a store.
type place struct {
	store storage.Store
	dir   string
}

func onDisk(t *testing.T) place { return place{local.FileSystem{}, t.TempDir()} }

func (p place) name(file string) string { return storage.Join(p.dir, file) }

func (p place) under(in *injector) place { return place{faultyStore{p.store, in}, p.dir} }

func (p place) source(file string, options format.ReadOptions) *files.Source {
	return must(files.NewSource(files.SourceOptions{Formats: formats, ReadOptions: options}, files.At(p.store, p.name(file))))
}

func (p place) sink(file string) *files.Sink {
	return must(files.NewSink(files.SinkOptions{Formats: formats}, files.At(p.store, p.name(file))))
}

func (p place) dataset(format string) *dataset.Dataset {
	return must(dataset.New(p.store, p.name("set"), dataset.Options{Formats: formats, Format: format}))
}

// files reads every file, hidden ones too.
func (p place) files(ctx context.Context) state {
	found := state{}
	for entry, err := range p.store.List(ctx, p.dir) {
		if name := p.name(must(entry, err).Name); entry.Dir {
			for inner, content := range (place{p.store, name}).files(ctx) {
				found[path.Join(entry.Name, inner)] = content
			}
		} else {
			file := must(p.store.Open(ctx, name))
			found[entry.Name] = "=" + string(must(io.ReadAll(file))) // an empty file is not an absent one
			check(file.Close())
		}
	}
	return found
}

// restore brings back a state from [place.files].
func (p place) restore(ctx context.Context, old state) {
	for _, name := range p.files(ctx).differences(old) {
		content, exists := strings.CutPrefix(old[name], "=")
		if !exists {
			check(p.store.Remove(ctx, p.name(name)))
			if _, isLocal := p.store.(local.FileSystem); isLocal && path.Dir(name) != "." {
				_ = os.Remove(p.name(path.Dir(name))) // if it is empty now
			}
			continue
		}
		draft := must(p.store.Create(ctx, p.name(name)))
		must(io.WriteString(draft, content))
		check(draft.Publish())
	}
}

// sweep returns the sweep of a write to the place as it is now. Files are
// compared byte for byte, so anything left over shows.
func (p place) sweep(t *testing.T, write func(context.Context, place) error) sweep {
	watchLeaks(t)
	in, old := &injector{}, p.files(t.Context())
	in.takeOverDisk(t)
	return sweep{
		injector: in, calls: storeCalls, manners: []manner{once, lasting, interrupt},
		reset:   func() { p.restore(t.Context(), old) },
		write:   func(ctx context.Context) error { return write(ctx, p.under(in)) },
		observe: func() state { return p.files(t.Context()) },
	}
}

func perform(ctx context.Context, job run.Job) error {
	_, err := run.Run(ctx, job)
	return err
}

func copyFile(from, to string, rejects bool) func(context.Context, place) error {
	return func(ctx context.Context, p place) error {
		source := p.source(from, format.ReadOptions{ChunkBytes: 2 << 10})
		defer source.Close()
		job := run.Job{Source: source, Sink: p.sink(to)}
		if rejects {
			job.Rejects = &run.Rejects{FS: p.store, Path: p.name("rejects.jsonl")}
		}
		return perform(ctx, job)
	}
}

// lateFraction makes a reader guess wrongly, so that a run needs both its attempts.
var lateFraction = numbered(300, 3, 1) + "300,2026-03-01,0.5\n"

func TestFaultsInFiles(t *testing.T) {
	for _, extension := range extensions {
		t.Run(extension, func(t *testing.T) {
			p, from, to := onDisk(t), "in."+extension, "out."+extension
			check(perform(t.Context(), run.Job{Source: lateFraction, Sink: p.sink(from)}))
			check(perform(t.Context(), run.Job{Source: numbered(1, 1, "old"), Sink: p.sink(to)}))
			p.sweep(t, copyFile(from, to, false)).run(t)
		})
	}
}

func TestFaultsWithRejects(t *testing.T) {
	p := onDisk(t)
	p.restore(t.Context(), state{"in.csv": "=" + string(lateFraction) + "too short\n", "out.csv": "=old\n", "rejects.jsonl": "={}\n"})
	s := p.sweep(t, copyFile("in.csv", "out.csv", true))
	s.observe = func() state {
		found := p.files(t.Context())
		if found["out.csv"] != "=old\n" && !strings.Contains(found["rejects.jsonl"], "too short") {
			t.Error("the rows were published without their rejects")
		}
		return found
	}
	s.run(t)
}

// datasetWrite changes a dataset that holds numbered(6, 3, 1), unless it is the first.
type datasetWrite struct {
	rows   batchtest.CSV
	window string
	scope  batch.Scope
	first  bool
}

var datasetWrites = map[string]datasetWrite{
	"create":     {rows: numbered(6, 3, 2), window: "2026-03-01..2026-03-03", first: true},
	"replace":    {rows: numbered(8, 4, 2), window: "2026-03-02..2026-03-05"},
	"append":     {rows: numbered(4, 4, 2), scope: batch.Scope{Mode: batch.Append}},
	"upsert":     {rows: numbered(9, 2, 2), scope: batch.Scope{Mode: batch.Upsert, Keys: []string{"k"}}},
	"widen":      {rows: numbered(4, 2, 2.5), window: "2026-03-02", scope: batch.Scope{Widen: true}},
	"new column": {rows: "k,at,v,w\n1,2026-03-01,2,x\n2,2026-03-02,2,y\n", scope: batch.Scope{Mode: batch.Replace}},
}

func (w datasetWrite) sweep(t *testing.T, p place, format string) sweep {
	daily := batchtest.ScopeOf(t, "at:day", "", w.window)
	if !w.first {
		check(perform(t.Context(), run.Job{Source: numbered(6, 3, 1), Sink: p.dataset(format), Scope: batch.Scope{Scheme: daily.Scheme}}))
	}
	w.scope.Scheme, w.scope.Window = daily.Scheme, daily.Window
	s := p.sweep(t, func(ctx context.Context, p place) error {
		return perform(ctx, run.Job{Source: w.rows, Sink: p.dataset(format), Scope: w.scope})
	})
	s.appends = w.scope.Mode == batch.Append
	s.observe = func() state {
		if !w.first {
			batchtest.Read(t, p.dataset(""), batch.Request{}) // old and new partitions must read as one table
		}
		return withoutMarkers(p.files(t.Context()))
	}
	return s
}

// withoutMarkers drops the empty files that tell which partition has the newest columns.
func withoutMarkers(s state) state {
	for name := range s {
		if strings.Contains(name, storage.PrivateDir+"/at_day=") {
			delete(s, name)
		}
	}
	return s
}

func TestFaultsInDatasets(t *testing.T) {
	for name, write := range datasetWrites {
		t.Run(name, func(t *testing.T) { write.sweep(t, onDisk(t), "parquet").run(t) })
	}
	// A text dataset differs when its columns change, which it keeps in a file of their own.
	for _, name := range []string{"create", "widen"} {
		t.Run(name+" as text", func(t *testing.T) { datasetWrites[name].sweep(t, onDisk(t), "csv").run(t) })
	}
}
