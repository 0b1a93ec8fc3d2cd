package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
)

// CreateReport starts the configuration's report file, for a caller that sums up
// several runs over a window. It needs none of the job's environment variables.
func (b Builder) CreateReport(ctx context.Context, c *config.Config, window partition.Window) (_ storage.Draft, done func() error, err error) {
	a := b.assemble(c)
	a.env.Scheme, a.env.Window = c.Scheme, window
	// Only their places matter here. Their mistakes are for the runs to report.
	a.source(ctx)
	a.sink(ctx)
	if c.File != "" {
		a.output(ctx, overlap.Pipeline, "", c.File)
	}
	a.errs = nil
	store, name := a.output(ctx, overlap.Report, "report", c.Report)
	done = func() error { return closeAll(a.env.closers) }
	if err = a.err(); err == nil {
		err = overlap.Check(ctx, a.env.places, overlap.Report)
	}
	if err != nil {
		return nil, nil, errors.Join(err, done())
	}
	draft, err := store.Create(context.WithoutCancel(ctx), name)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot write the report: %w", err), done())
	}
	return draft, done, nil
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
