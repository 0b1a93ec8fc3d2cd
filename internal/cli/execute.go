package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/schemafile"
)

// maxThreads keeps a slip of the finger from taking all memory.
const maxThreads = 1024

// action is what a command does with its pipeline.
type action func(context.Context, *pipeline.Pipeline) (pipeline.Report, error)

func runIt(ctx context.Context, p *pipeline.Pipeline) (pipeline.Report, error)   { return p.Run(ctx) }
func planIt(ctx context.Context, p *pipeline.Pipeline) (pipeline.Report, error)  { return p.Plan(ctx) }
func checkIt(ctx context.Context, p *pipeline.Pipeline) (pipeline.Report, error) { return p.Check(ctx) }

// execute builds a job, acts on it and prints its notices.
func (a *app) execute(ctx context.Context, job *config.Config, act action) (pipeline.Report, error) {
	if job.Threads > 0 {
		runtime.GOMAXPROCS(min(job.Threads, maxThreads))
	}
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
		for _, line := range noticeLines(report.Notices) {
			a.say("notice: %s", line)
		}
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

func summary(report pipeline.Report, rejects string, took time.Duration) string {
	line := fmt.Sprintf("wrote %s to %s in %.2f s", countOf(report.RowsWritten, "row"), report.Destination, took.Seconds())
	if report.RowsRead == report.RowsWritten {
		return line
	}
	counts := []string{grouped(report.RowsRead) + " read"}
	if report.RowsFiltered > 0 {
		counts = append(counts, grouped(report.RowsFiltered)+" filtered")
	}
	if report.RowsRejected > 0 {
		counts = append(counts, grouped(report.RowsRejected)+" rejected into "+rejects)
	}
	return fmt.Sprintf("%s (%s)", line, strings.Join(counts, ", "))
}

func countOf(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func grouped(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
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
