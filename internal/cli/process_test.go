//go:build unix

package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// process is weft in an empty directory, with pipes for standard input and output.
type process struct {
	*exec.Cmd
	in     io.WriteCloser
	out    io.ReadCloser
	stderr strings.Builder
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), "weft", args...)}
	p.Dir, p.Stderr, p.Env = t.TempDir(), &p.stderr, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	var err error
	if p.in, err = p.StdinPipe(); err == nil {
		p.out, err = p.StdoutPipe()
	}
	if err == nil {
		err = p.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// feed writes far more than a pipe holds, so the process is at work when it returns.
func (p *process) feed(t *testing.T) {
	t.Helper()
	if _, err := io.WriteString(p.in, "k,v\n"+strings.Repeat("some text,1\n", 500_000)); err != nil {
		t.Fatal(err, p.Wait(), &p.stderr)
	}
}

// awaitOutput ends the input and reads the first byte of the output.
func (p *process) awaitOutput(t *testing.T) {
	t.Helper()
	p.feed(t)
	p.in.Close()
	if _, err := p.out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err, p.Wait(), &p.stderr)
	}
}

func (p *process) expect(t *testing.T, code int, stderr string) {
	t.Helper()
	_ = p.Wait() // the exit code says more
	if got := p.ProcessState.ExitCode(); got != code || p.stderr.String() != stderr {
		t.Errorf("got exit code %d and %q, want %d and %q", got, &p.stderr, code, stderr)
	}
	if left, err := filepath.Glob(filepath.Join(p.Dir, "*")); left != nil || err != nil {
		t.Errorf("left behind: %v %v", left, err)
	}
}

func TestSignalWhileInputIsIdle(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		p := start(t, "copy", "-", "o.parquet", "--from", "csv", "--rejects", "r.jsonl")
		p.feed(t)
		if err := p.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		p.expect(t, exitInterrupted, "weft: interrupted\n")
	}
}

func TestSignalWhileOutputIsStalled(t *testing.T) {
	p := start(t, "copy", "-", "-", "--from", "csv", "--rejects", "r.jsonl")
	p.awaitOutput(t)
	if err := p.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.expect(t, exitInterrupted, "weft: interrupted\n")
}

func TestClosedOutputEndsQuietly(t *testing.T) {
	for _, format := range []string{"csv", "jsonl.gz", "parquet", "arrows"} {
		p := start(t, "copy", "-", "-", "--from", "csv", "--to", format, "--rejects", "r.jsonl")
		p.out.Close()
		p.feed(t)
		p.in.Close()
		p.expect(t, 0, "")
	}
}
