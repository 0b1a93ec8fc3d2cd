package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/storage"
)

// Report says what a run did: its counts, its notices and the schema it wrote.
type Report = run.Report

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
	if err := p.protect(ctx, overlap.Report); err != nil {
		return report, err
	}
	// The report's file comes first, so that a bad path fails before any commit.
	// It must outlive an interrupt, which it reports.
	var draft storage.Draft
	if p.reportFS != nil {
		var err error
		if draft, err = p.reportFS.Create(context.WithoutCancel(ctx), p.reportPath); err != nil {
			return report, fmt.Errorf("cannot write the report: %w", err)
		}
	}
	err := p.protect(ctx, overlap.Sink, overlap.Rejects)
	if err == nil {
		report, err = run.Run(ctx, job)
	}
	if draft != nil {
		err = errors.Join(err, publishReport(draft, report, err))
	}
	return report, err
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

func publishReport(draft storage.Draft, report Report, failure error) error {
	content := struct {
		Report
		Error string `json:"error,omitempty"`
	}{Report: report}
	if failure != nil {
		content.Error = config.HidePasswords(failure.Error())
	}
	return PublishReport(draft, content, report.Committed)
}

// PublishReport completes a report file as JSON. committed says whether any rows
// were, for the error's text.
func PublishReport(draft storage.Draft, content any, committed bool) error {
	encoder := json.NewEncoder(draft)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(content)
	if err == nil {
		err = draft.Publish()
	}
	switch err = errors.Join(err, draft.Discard()); {
	case err == nil:
		return nil
	case committed:
		return fmt.Errorf("the rows were committed, but the report could not be written: %w", err)
	}
	return fmt.Errorf("cannot write the report: %w", err)
}

func closeAll(closers []io.Closer) error {
	var errs []error
	for _, closer := range slices.Backward(closers) {
		errs = append(errs, closer.Close())
	}
	return errors.Join(errs...)
}
