package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
)

// Report says what a run did: its counts, its notices and the schema it wrote.
type Report = run.Report

// ReportFile is opened before any run, so that a bad path fails before a commit.
// It is nil for a job that has no report.
type ReportFile struct {
	draft   storage.Draft
	closers []io.Closer
}

// CreateReport opens the configuration's report file, for a caller that sums up
// several runs over a window. It needs none of the job's environment variables.
func (b Builder) CreateReport(ctx context.Context, c *config.Config, window partition.Window) (file *ReportFile, err error) {
	if c.Report == "" {
		return nil, nil
	}
	a := b.assemble(c)
	a.env.Scheme, a.env.Window = c.Scheme, window
	p := a.components(ctx)
	if strings.Contains(c.Sink.Get("path").Text, Placeholder) {
		for a.env.Window = range slices.Chunk(window, 1) {
			a.sink(ctx)
		}
	}
	a.errs = nil // only the places matter here, and the runs report the mistakes
	p.reportFS, p.reportPath = a.output(ctx, overlap.Report, "report", c.Report)
	if err = a.err(); err == nil {
		file, err = p.createReport(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	file.closers = a.env.closers
	return file, nil
}

func (p *Pipeline) createReport(ctx context.Context) (*ReportFile, error) {
	if err := p.protect(ctx, overlap.Report); err != nil || p.reportFS == nil {
		return nil, err
	}
	draft, err := p.reportFS.Create(context.WithoutCancel(ctx), p.reportPath) // it also reports an interrupt
	if err != nil {
		return nil, fmt.Errorf("cannot write the report: %w", err)
	}
	return &ReportFile{draft: draft}, nil
}

// Publish writes the content as JSON and closes the file. committed says whether
// any rows were, for the error's text.
func (f *ReportFile) Publish(content any, committed bool) error {
	if f == nil {
		return nil
	}
	encoder := json.NewEncoder(f.draft)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(content)
	if err == nil {
		err = f.draft.Publish()
	}
	switch err = errors.Join(err, f.draft.Discard(), closeAll(f.closers)); {
	case err == nil:
		return nil
	case committed:
		return fmt.Errorf("the rows were committed, but the report could not be written: %w", err)
	}
	return fmt.Errorf("cannot write the report: %w", err)
}
