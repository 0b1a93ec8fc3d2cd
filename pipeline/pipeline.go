package pipeline

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/storage"
)

// Pipeline is a job that is ready to run.
type Pipeline struct {
	Source batch.Source
	// Processors run before the rows outside Scope.Window are filtered, and
	// AfterWindow after.
	Processors, AfterWindow []batch.Processor
	Sink                    batch.Sink
	Scope                   batch.Scope
	// Progress, if set, hears how many rows have been read.
	Progress func(rows int64)

	env        *Env
	rejects    run.Rejects
	reportFS   storage.FileSystem
	reportPath string
}

// Run commits all of the job's rows or none. The report is valid in both cases,
// and is also written to the configuration's report file.
func (p *Pipeline) Run(ctx context.Context) (Report, error) { return p.run(ctx, p.job()) }

// Check reads every row as Run would, but goes on past bad ones and leaves the
// sink alone. The report sums the bad rows up by column.
func (p *Pipeline) Check(ctx context.Context) (Report, error) {
	job := p.job()
	job.Sink, job.Rejects = run.Discard{}, &p.rejects
	return p.run(ctx, job)
}

// Plan settles the schema and asks the sink what Run would do. It writes nothing.
func (p *Pipeline) Plan(ctx context.Context) (Report, error) {
	if err := p.protect(ctx, overlap.Report, overlap.Sink, overlap.Rejects); err != nil {
		return Report{}, err
	}
	return run.Plan(ctx, p.job())
}

// DestinationExists reports whether the file or directory that the sink writes is there.
func (p *Pipeline) DestinationExists(ctx context.Context) (bool, error) {
	for _, out := range p.env.places {
		if out.Role != overlap.Sink {
			continue
		}
		_, err := out.FS.Stat(ctx, out.Name)
		if errors.Is(err, fs.ErrNotExist) {
			break
		}
		return err == nil, err
	}
	return false, nil
}

// RemoveRejects removes the rejects file, if the job has one and it is no stream.
func (p *Pipeline) RemoveRejects(ctx context.Context) error {
	if p.rejects.FS == nil {
		return nil
	}
	if info, err := p.rejects.FS.Stat(ctx, p.rejects.Path); err != nil || info.Stream {
		return err
	}
	return p.rejects.FS.Remove(ctx, p.rejects.Path)
}

// Close frees what the pipeline's components hold.
func (p *Pipeline) Close() error { return closeAll(p.env.closers) }

func (p *Pipeline) job() run.Job {
	job := run.Job{
		Source: p.Source, Processors: p.Processors, AfterWindow: p.AfterWindow,
		Sink: p.Sink, Scope: p.Scope, Progress: p.Progress,
	}
	if p.rejects.FS != nil {
		job.Rejects = &p.rejects
	}
	return job
}

func (p *Pipeline) run(ctx context.Context, job run.Job) (Report, error) {
	report := Report{Notices: []batch.Notice{}}
	file, err := p.createReport(ctx)
	if err != nil {
		return report, err
	}
	if err = p.protect(ctx, overlap.Sink, overlap.Rejects); err == nil {
		report, err = run.Run(ctx, job)
	}
	content := struct {
		Report
		Error string `json:"error,omitempty"`
	}{Report: report}
	if err != nil {
		content.Error = config.HidePasswords(err.Error())
	}
	return report, errors.Join(err, file.Publish(content, report.Committed))
}

func (p *Pipeline) protect(ctx context.Context, outputs ...overlap.Role) error {
	for _, output := range outputs {
		if err := overlap.Check(ctx, p.env.places, output); err != nil {
			return err
		}
	}
	// Only the source knows the file behind a redirected standard input.
	for _, out := range p.env.places {
		if p.env.files == nil || !slices.Contains(outputs, out.Role) {
			continue
		}
		if err := p.env.files.Protect(ctx, files.At(out.FS, out.Name), out.Role.String()); errors.Is(err, files.ErrRefused) {
			return err
		}
	}
	return nil
}

func closeAll(closers []io.Closer) error {
	var errs []error
	for _, closer := range slices.Backward(closers) {
		errs = append(errs, closer.Close())
	}
	return errors.Join(errs...)
}
