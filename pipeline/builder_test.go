package pipeline_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/csvfmt"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// workspace is a builder confined to a directory with some files in it.
type workspace struct {
	pipeline.Builder
	t *testing.T
}

func newWorkspace(t *testing.T, contents map[string]string) workspace {
	t.Helper()
	w := workspace{pipeline.Builder{Catalog: pipeline.NewCatalog(), Root: t.TempDir()}, t}
	for name, content := range contents {
		w.must(os.WriteFile(filepath.Join(w.Root, name), []byte(content), 0o600))
	}
	return w
}

func (w workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) load(body string) *config.Config {
	w.t.Helper()
	w.must(os.WriteFile(filepath.Join(w.Root, "p.yaml"), []byte("version: 1\n"+body), 0o600))
	job, err := w.Load(w.t.Context(), "p.yaml")
	w.must(err)
	return job
}

func (w workspace) run(job *config.Config, window partition.Window) error {
	p, err := w.BuildPart(w.t.Context(), job, pipeline.Partitioning{Scheme: job.Scheme}, window)
	if err != nil {
		return err
	}
	_, err = p.Run(w.t.Context())
	return errors.Join(err, p.Close())
}

func (w workspace) expect(name, want string) {
	w.t.Helper()
	if got, err := os.ReadFile(filepath.Join(w.Root, name)); err != nil || !strings.Contains(string(got), want) {
		w.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

// service registers a source and a sink that need a variable, and returns the
// values that they were built with.
func (w workspace) service() *[]string {
	var built []string
	descriptor := document.Descriptor{Type: "service", Options: []document.Option{{Name: "token_env", Type: document.Variable}}}
	w.must(w.Catalog.Sources.Register(pipeline.Entry[batch.Source]{Descriptor: descriptor,
		Build: func(_ context.Context, env *pipeline.Env, options document.Node) (batch.Source, error) {
			built = append(built, env.Variable(options.Get("token_env")))
			return files.NewSource(files.SourceOptions{Formats: env.Formats()}, files.FromReader("a.csv", strings.NewReader("k\n1\n")))
		}}))
	w.must(w.Catalog.Sinks.Register(pipeline.Entry[batch.Sink]{Descriptor: descriptor,
		Build: func(_ context.Context, env *pipeline.Env, options document.Node) (batch.Sink, error) {
			built = append(built, env.Variable(options.Get("token_env")))
			return run.Discard{}, nil
		}}))
	return &built
}

func TestPreflightNamesEveryUnsetVariable(t *testing.T) {
	w := newWorkspace(t, nil)
	built := w.service()
	job := w.load("source: {type: service, token_env: FROM}\nsink: {type: service, token_env: TO, mode: upsert, key: [k]}")
	w.Getenv = func(string) string { return "" }
	_, err := w.Build(t.Context(), job)
	const want = "p.yaml, line 2: source.token_env: the environment variable FROM is not set\n" +
		"p.yaml, line 3: sink.token_env: the environment variable TO is not set"
	if err == nil || err.Error() != want || *built != nil {
		t.Errorf("got %v after building %q", err, *built)
	}
	w.must(w.Verify(t.Context(), job))

	w.Getenv = strings.ToLower
	p, err := w.Build(t.Context(), job)
	w.must(err)
	defer p.Close()
	report, err := p.Run(t.Context())
	if err != nil || report.RowsWritten != 1 || strings.Join(*built, " ") != "from to" || p.Scope.Mode != batch.Upsert {
		t.Errorf("got %+v, %v after building %q", report, err, *built)
	}
}

func TestOwnFormat(t *testing.T) {
	w := newWorkspace(t, map[string]string{"a.csv": "k,v\n1,2\n"})
	w.must(w.Catalog.Formats.Register(format.Format{Name: "pipes", Extensions: []string{"psv"},
		NewWriter: func(format.WriteOptions) (batch.Writer, error) {
			return csvfmt.NewWriter(format.WriteOptions{Delimiter: "|"})
		}}))
	w.must(w.run(w.load("source: {type: file, path: a.csv}\nsink: {type: file, path: o.psv}"), nil))
	w.expect("o.psv", "k|v\n1|2\n")
	if err := w.Catalog.Sinks.Register(pipeline.Entry[batch.Sink]{Type: "file"}); err == nil {
		t.Error("a type was registered twice")
	}
}

func TestNothingLeavesTheRoot(t *testing.T) {
	w := newWorkspace(t, map[string]string{"a.csv": "k\n1\n"})
	outside := t.TempDir()
	w.must(os.Symlink(outside, filepath.Join(w.Root, "link")))
	const source, sink = "source: {type: file, path: a.csv}\n", "sink: {type: file, path: o.csv}\n"
	for _, body := range []string{
		sink + "source: {type: file, path: ../a.csv}",
		sink + "source: {type: file, path: 'link/*.csv'}",
		source + "sink: {type: file, path: '" + filepath.Join(outside, "o.csv") + "'}",
		source + "sink: {type: file, path: o.csv, storage: {type: local, base_path: link}}",
		source + sink + "processors: [{type: conform, schema: ../s.yaml}]",
		source + sink + "rejects: link/r.jsonl",
		source + sink + "report: ../r.json",
	} {
		if _, err := w.Build(t.Context(), w.load(body)); err == nil || !strings.Contains(err.Error(), "outside") {
			t.Errorf("%s\ngave %v", body, err)
		}
	}
}

func TestPartitionInPaths(t *testing.T) {
	w := newWorkspace(t, map[string]string{"in-DE.csv": "land,n\nDE,1\nAT,2\nDE,x\nDE,3\n"})
	job := w.load(`partition: {column: land}
source: {type: file, path: "in-{partition}.csv"}
processors: [{type: conform, types: {n: int8}}, {type: select_columns, columns: n}, {type: limit, rows: 2}]
sink: {type: file, path: "out-{partition}.csv"}
rejects: "bad-{partition}.jsonl"`)
	w.must(w.Verify(t.Context(), job))
	w.must(w.run(job, partition.Window{{Text: "DE"}}))
	w.expect("out-DE.csv", "n\n1\n3\n")
	w.expect("bad-DE.jsonl", `"line":4`)
	for want, window := range map[string]partition.Window{
		"give --window": nil, "weft backfill": {{Text: "AT"}, {Text: "DE"}}, "cannot be part of": {{Text: "../DE"}},
	} {
		if err := w.run(job, window); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the window %v gave %v, want %q", window, err, want)
		}
	}
}
