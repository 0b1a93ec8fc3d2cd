//go:build unix

// Package faults_test holds the whole product to its promises while calls fail,
// servers go away, processes are killed and input is damaged or too large.
package faults_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync/atomic"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/weft-data/weft/internal/cli"
	"github.com/weft-data/weft/internal/vector"
)

var thorough = flag.Bool("thorough", false, "inject every fault on servers too, and kill more often; it takes minutes")

const (
	asCommand = "WEFT_TEST_AS_COMMAND"
	fileLimit = "WEFT_TEST_FILE_LIMIT" // the bytes past which the command can write no file
)

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		if size := os.Getenv(fileLimit); size != "" {
			var limit syscall.Rlimit
			must(fmt.Sscan(size+" "+size, &limit.Cur, &limit.Max)) // their type depends on the system
			check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		}
		os.Exit(cli.Main(os.Args[1:]))
	}
	if signal.Ignored(os.Interrupt) { // as in a background job, whose commands would ignore it too
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	m.Run()
	fmt.Printf("%d faults injected, %d kills, %d interruptions, %d damaged files\n",
		totals.faults.Load(), totals.kills.Load(), totals.interruptions.Load(), totals.damaged.Load())
}

var totals struct{ faults, kills, interruptions, damaged atomic.Int64 }

// must is for the steps that set a test up.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// process is the weft command, which this test binary stands in for.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func start(ctx context.Context, dir string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(ctx, must(os.Executable()), args...)}
	p.Dir, p.Stdout, p.Stderr = dir, &p.stdout, &p.stderr
	p.Env = append(os.Environ(), asCommand+"=1", "TMPDIR="+dir, "GOMAXPROCS=2", "GORACE=atexit_sleep_ms=0")
	check(p.Start())
	return p
}

// exitCode waits for the process, and is -1 if a signal ended it.
func (p *process) exitCode() int {
	_ = p.Wait() // the exit code says more
	return p.ProcessState.ExitCode()
}

// weft runs a command that must succeed, and returns its output.
func weft(t *testing.T, dir string, args ...string) string {
	t.Helper()
	p := start(t.Context(), dir, args...)
	if code := p.exitCode(); code != 0 {
		t.Fatalf("weft %q ended with %d: %s", args, code, &p.stderr)
	}
	return p.stdout.String()
}

// watchLeaks fails the test if it leaves a goroutine or a pooled buffer behind.
func watchLeaks(t *testing.T) {
	earlier, buffers := goleak.IgnoreCurrent(), vector.Outstanding()
	t.Cleanup(func() {
		// An HTTP client keeps idle connections on purpose.
		goleak.VerifyNone(t, earlier, goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
		if left := vector.Outstanding() - buffers; left != 0 {
			t.Errorf("%d pooled buffers were not released", left)
		}
	})
}
