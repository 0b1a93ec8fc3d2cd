package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/pipeline"
)

// The exit codes.
const (
	exitInternal    = 1
	exitUsage       = 2
	exitConfig      = 3
	exitFailed      = 4
	exitInterrupted = 130
)

// exitError is an error with its exit code. An error without one is cobra's, about usage.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// exitWith gives an error, which may be nil, an exit code unless it has one.
func exitWith(code int, err error) error {
	if _, has := errors.AsType[exitError](err); has || err == nil {
		return err
	}
	if errors.Is(err, files.ErrRefused) {
		code = exitConfig
	}
	return exitError{err, code}
}

func usageError(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

// app is what the commands share.
type app struct {
	builder pipeline.Builder
	*console
}

// Main runs the weft command and returns its exit code.
func Main(args []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	// A closed pipe must come as an error, so that staged files are removed.
	signal.Ignore(syscall.SIGPIPE)

	a := &app{console: newConsole(ctx)}
	a.builder = pipeline.Builder{Catalog: newCatalog(), Stdin: os.Stdin, Stdout: a.stdout}
	root := a.rootCommand()
	root.SetArgs(args)
	command, err := parallel.Guard(func() (*cobra.Command, error) { return root.ExecuteContextC(ctx) })
	if err == nil || errors.Is(err, errOutputClosed) {
		return 0
	}
	if ctx.Err() != nil {
		a.say("weft: interrupted")
		return exitInterrupted
	}
	return a.fail(command, err)
}

func (a *app) fail(command *cobra.Command, err error) int {
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			a.say("weft: %s", line)
		}
	}
	if panicked, ok := errors.AsType[*parallel.PanicError](err); ok {
		fmt.Fprintf(a.stderr, "This is a fault in Weft. Please report it with these lines:\n%s", panicked.Stack)
		return exitInternal
	}
	if exit, ok := errors.AsType[exitError](err); ok && exit.code != exitUsage {
		return exit.code
	}
	a.say("See '%s --help'.", command.CommandPath())
	return exitUsage
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "weft",
		Short: "Move tables between files, databases and partitioned datasets",
		Long: `Weft moves tables between files, databases and partitioned datasets. It never
changes a value unannounced, never leaves half a write, and counts every row.`,
		Example: `  weft head orders.csv
  weft copy orders.csv orders.parquet
  weft copy orders.csv sqlite:shop.db --table orders
  weft run nightly.yaml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("weft {{.Version}}\n")
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(
		a.copyCommand(),
		a.headCommand(),
		a.schemaCommand(),
		a.checkCommand(),
		a.runCommand(),
		a.validateCommand(),
		a.partitionsCommand(),
		a.backfillCommand(),
		a.workerCommand(),
		a.versionCommand(),
	)
	addHelp(root)
	return root
}
