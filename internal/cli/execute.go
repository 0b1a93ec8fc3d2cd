package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/schemafile"
)

// useThreads sets how many cores the process uses. Zero leaves it at all of them.
func useThreads(n int) {
	const most = 1024 // keeps a slip of the finger from taking all memory
	runtime.GOMAXPROCS(min(n, most))
}

// action is what a command does with its pipeline.
type action func(context.Context, *pipeline.Pipeline) (pipeline.Report, error)

func runIt(ctx context.Context, p *pipeline.Pipeline) (pipeline.Report, error)   { return p.Run(ctx) }
func planIt(ctx context.Context, p *pipeline.Pipeline) (pipeline.Report, error)  { return p.Plan(ctx) }
func checkIt(ctx context.Context, p *pipeline.Pipeline) (pipeline.Report, error) { return p.Check(ctx) }

// execute builds a job, acts on it and prints its notices.
func (a *app) execute(ctx context.Context, job *config.Config, act action) (pipeline.Report, error) {
	useThreads(job.Threads)
	p, err := a.builder.Build(ctx, job)
	if errors.Is(err, pipeline.ErrUnreachable) {
		err = exitWith(exitFailed, err)
	}
	if err != nil {
		return pipeline.Report{}, exitWith(exitConfig, err)
	}
	stop := func() {}
	// A bar would garble rows on their way to the screen, also through a pager.
	if _, toFile := a.stdout.(*os.File); !job.Quiet && (toFile || !writesToStdout(job)) {
		ctx, stop = a.showProgress(ctx, p)
	}
	report, err := act(ctx, p)
	stop()
	if !job.Quiet && !errors.Is(err, errOutputClosed) {
		a.sayNotices(report.Notices)
	}
	if closing := p.Close(); closing != nil && err == nil {
		a.say("weft: after the run: %v", closing) // what was committed stands
	}
	return report, exitWith(exitFailed, err)
}

// write runs a job that has a destination, or shows what it would do.
func (a *app) write(ctx context.Context, job *config.Config) error {
	if job.DryRun {
		return a.dryRun(ctx, job)
	}
	if err := a.refuseBinary(job); err != nil {
		return err
	}
	start := time.Now()
	report, err := a.execute(ctx, job, runIt)
	if err == nil && !job.Quiet {
		a.say("%s", summary(report, job.Rejects, time.Since(start)))
	}
	return err
}

// dryRun prints a schema file, with the rest of the plan as comments.
func (a *app) dryRun(ctx context.Context, job *config.Config) error {
	report, err := a.execute(ctx, job, planIt)
	if err != nil {
		return err
	}
	effect := report.Effect
	if job.Rejects != "" {
		effect += ", and set bad rows aside in " + job.Rejects
	}
	if _, err := fmt.Fprintf(a.stdout, "# Dry run: nothing was written. The run would %s.\n", safe(effect)); err != nil {
		return exitWith(exitFailed, err)
	}
	return exitWith(exitFailed, schemafile.Write(a.stdout, report.Schema))
}

func writesToStdout(job *config.Config) bool {
	path := job.Sink.Get("path").Text
	return path == pipeline.StandardStream || path == "/dev/stdout"
}

func (a *app) refuseBinary(job *config.Config) error {
	if a.width == 0 || !writesToStdout(job) {
		return nil
	}
	name := job.Sink.Get("format").Text
	extension, compression := format.Extension("." + name)
	found, unknown := a.builder.Catalog.Formats.ForWriting(extension, "")
	if codec := job.Sink.Get("compression").Text; compression != "" || codec != "" && codec != "none" || unknown == nil && !found.Text {
		return usageError("this output is binary, and standard output is a terminal: name a file, or redirect it")
	}
	return nil
}

// inspect returns the job of a command that reads sources into a sink of its own.
func (a *app) inspect(ctx context.Context, flags flagValues, sources []string, sink batch.Sink) (*config.Config, error) {
	const typ = "inspection"
	if err := a.builder.Catalog.Sinks.Register(pipeline.Entry[batch.Sink]{
		Descriptor: document.Descriptor{Type: typ},
		Build:      func(context.Context, *pipeline.Env, document.Node) (batch.Sink, error) { return sink, nil },
	}); err != nil {
		return nil, exitWith(exitInternal, err)
	}
	t := a.translator(flags)
	return t.configure(ctx, sources, t.component("sink", typ, nil))
}
