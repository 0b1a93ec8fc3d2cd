package docs_test

import (
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fsouza/fake-gcs-server/fakestorage"

	"github.com/weft-data/weft/internal/testenv"
)

// prelude stops at the first failure, and ends what a page left in the background.
// It takes "go run ./cmd/weft" for weft and skips other go commands, which would
// build or test the whole module.
const prelude = `set -euo pipefail
trap 'for job in $(jobs -p); do kill $job; wait $job; done' EXIT
go() { if [ "$1 ${2-}" = "run ./cmd/weft" ]; then weft "${@:3}"; fi; }
`

// shell is where one page's commands run.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// newShell starts the manual's pages in examples/, and any other in its own directory.
func newShell(t *testing.T, name, page string) shell {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	s := shell{t: t, dir: filepath.Join(workspace(t), strings.Replace(path.Dir(name), "docs", "examples", 1))}
	s.env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir(), "WAREHOUSE_URL=sqlite:warehouse.db", "GORACE=atexit_sleep_ms=0"}
	must(t, os.MkdirAll(s.dir, 0o777))
	writeNamedFiles(t, page, s.dir)
	return s
}

// withServers gives a script the servers that it names, all on loopback.
func (s shell) withServers(script string) shell {
	if strings.Contains(strings.ReplaceAll(script, "gs://", ""), "://") {
		s.t.Fatal("a block that names another server needs the line <!-- not run: REASON --> above it")
	}
	if strings.Contains(script, "gs://") {
		server, err := fakestorage.NewServerWithOptions(fakestorage.Options{Scheme: "http", Host: "127.0.0.1", PublicHost: "127.0.0.1", Writer: io.Discard})
		must(s.t, err)
		s.t.Cleanup(server.Stop)
		server.CreateBucketWithOpts(fakestorage.CreateBucketOpts{Name: "lake"})
		s.env = append(s.env, "STORAGE_EMULATOR_HOST="+strings.TrimPrefix(server.URL(), "http://"))
	}
	if strings.Contains(script, "$TEMPORAL_ADDRESS") {
		s.env = append(s.env, "TEMPORAL_ADDRESS="+testenv.Temporal.Address(s.t), "TEMPORAL_TASK_QUEUE="+rand.Text(), "HOME="+s.dir)
	}
	return s
}

func (s shell) run(script string) (string, error) {
	bash := exec.CommandContext(s.t.Context(), "bash", "-c", prelude+script)
	bash.Dir, bash.Env = s.dir, s.env
	output, err := bash.CombinedOutput()
	return string(output), err
}

// replay runs the command on a transcript's first line, which must print the
// other lines. In those, "..." is any text, and a time is any time.
func (s shell) replay(transcript string) {
	command, shown, _ := strings.Cut(strings.TrimPrefix(transcript, "$ "), "\n")
	output, _ := s.run(command) // a transcript may show a failure
	pattern := strings.ReplaceAll(regexp.QuoteMeta(regexp.MustCompile(`\d+\.\d\d s\b`).ReplaceAllString(shown, "... s")), `\.\.\.`, ".*")
	if !regexp.MustCompile("^" + pattern + "$").MatchString(output) {
		s.t.Errorf("%s printed:\n%s\nand the page shows:\n%s", command, output, shown)
	}
}

// TestCommandsRun runs each page's sh blocks and transcripts in order.
func TestCommandsRun(t *testing.T) {
	for name, page := range sources(t, ".md") {
		scripts := blocks(page, "sh", "console")
		if scripts == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShell(t, name, page).withServers(strings.Join(scripts, ""))
			for _, script := range scripts {
				if strings.HasPrefix(script, "$ ") {
					s.replay(script)
				} else if output, err := s.run("set -x\n" + script); err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
			}
		})
	}
}

// TestYAMLIsValid puts each block that is no file of its own into a pipeline that has the rest.
func TestYAMLIsValid(t *testing.T) {
	rest := []string{"version: 1", "source: {type: file, path: in.csv}", "sink: {type: file, path: out.csv}"}
	for name, page := range sources(t, ".md") {
		for _, block := range blocks(page, "yaml") {
			if namedFile.MatchString(block) {
				continue // the page's commands use it
			}
			if strings.HasPrefix(block, "columns:") {
				block = "processors:\n- type: conform\n  " + strings.ReplaceAll(block, "\n", "\n  ")
			}
			missing := slices.DeleteFunc(slices.Clone(rest), func(line string) bool { return strings.Contains("\n"+block, "\n"+strings.Fields(line)[0]) })
			s := newShell(t, name, page)
			must(t, os.WriteFile(filepath.Join(s.dir, "block.yaml"), []byte(strings.Join(append(missing, block), "\n")), 0o666))
			if output, err := s.run("weft validate block.yaml"); err != nil {
				t.Errorf("%s: %s", name, output)
			}
		}
	}
}
