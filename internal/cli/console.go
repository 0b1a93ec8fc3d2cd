package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// console is the process's output: data on stdout, and all else on stderr.
type console struct {
	stdout io.Writer
	stderr *os.File
	// width is that of the terminal on standard output, or 0 if there is none.
	width int
}

func newConsole(ctx context.Context) *console {
	c := &console{stdout: os.Stdout, stderr: os.Stderr}
	if fd := int(os.Stdout.Fd()); term.IsTerminal(fd) {
		c.stdout, c.width = &terminalWriter{out: os.Stdout}, 80
		if width, _, err := term.GetSize(fd); err == nil && width > 0 {
			c.width = width
		}
	} else if stat, err := os.Stdout.Stat(); err == nil && stat.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 {
		c.stdout = &pipeWriter{ctx: ctx, out: os.Stdout}
	}
	return c
}

// say prints one line on standard error.
func (c *console) say(format string, args ...any) {
	fmt.Fprintln(c.stderr, safe(fmt.Sprintf(format, args...)))
}

// errOutputClosed means that the reader of standard output has seen enough.
var errOutputClosed = errors.New("standard output was closed")

// pipeWriter writes to a pipe whose reader may leave or stall.
type pipeWriter struct {
	ctx context.Context
	out io.Writer
	own []byte // a copy, since an interrupt leaves the write behind
}

func (w *pipeWriter) Write(p []byte) (int, error) {
	if w.ctx.Err() != nil {
		return 0, context.Cause(w.ctx)
	}
	w.own = append(w.own[:0], p...)
	done := make(chan error, 1)
	go func() {
		_, err := w.out.Write(w.own)
		done <- err
	}()
	select {
	case <-w.ctx.Done():
		return 0, context.Cause(w.ctx)
	case err := <-done:
		if errors.Is(err, syscall.EPIPE) {
			err = errOutputClosed
		}
		if err != nil {
			return 0, err
		}
		return len(p), nil
	}
}

// terminalWriter escapes whole lines, all but their tabs.
type terminalWriter struct {
	out     io.Writer
	pending []byte
}

func (w *terminalWriter) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	end := bytes.LastIndexByte(w.pending, '\n') + 1
	var text strings.Builder
	for line := range bytes.Lines(w.pending[:end]) {
		cells := strings.Split(string(line[:len(line)-1]), "\t")
		for i, cell := range cells {
			cells[i] = escape(cell)
		}
		fmt.Fprintln(&text, strings.Join(cells, "\t"))
	}
	w.pending = append(w.pending[:0], w.pending[end:]...)
	_, err := io.WriteString(w.out, text.String())
	return len(p), err
}
