package backfill

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage/local"
)

// spool holds the rows of a source that cannot be narrowed, sorted by partition
// in a scratch dataset, as they are at the window.
type spool struct {
	scheme  partition.Scheme
	scratch *local.Scratch
	rows    *dataset.Dataset
	columns witness
	blame   *blame
	// rest accounts for the rows that are in no partition.
	rest pipeline.Report
}

// runFromSpool reads the source once, and then runs each unit on its own rows.
func (ps parts) runFromSpool(ctx context.Context, window partition.Window, done func(Result)) {
	reading := ps.Pool
	reading.Timeout = 0 // which is meant for a unit
	s, attempts, err := retry(ctx, reading, func(ctx context.Context) (*spool, error) { return ps.fill(ctx, window) })
	if err != nil {
		if result := newResult(ps.by.Scheme.Spell(window), len(window), pipeline.Report{}, err); ctx.Err() == nil {
			result.Attempts = attempts
			done(result)
		}
		return
	}
	defer s.scratch.Close()
	done(newResult(nil, 0, s.rest, nil))
	ps.Pool.each(ctx, ps.by.Scheme, window, func(ctx context.Context, unit partition.Window) (pipeline.Report, error) {
		if err := s.blame.of(unit); err != nil {
			return pipeline.Report{}, err
		}
		return ps.run(ctx, unit, func(p *pipeline.Pipeline) {
			p.Source, p.Processors = spooled{s, unit}, []batch.Processor{s.restore()}
		})
	}, done)
}

func (ps parts) fill(ctx context.Context, window partition.Window) (_ *spool, err error) {
	p, err := ps.buildSpanning(ctx, window)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	target, err := p.Sink.Describe(ctx, p.Scope)
	if err != nil {
		return nil, err
	}
	s := &spool{scheme: ps.by.Scheme, blame: ps.newBlame(p)}
	if s.scratch, err = local.NewScratch(cmp.Or(ps.Builder.Root, os.TempDir()), "the backfill's scratch files"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = s.scratch.Close() // a later backfill removes what is left
		}
	}()
	if s.rows, err = dataset.New(local.FileSystem{Base: s.scratch.Dir()}, "rows", dataset.Options{Formats: builtin.Registry(), Format: "arrow"}); err != nil {
		return nil, err
	}
	p.AfterWindow = []batch.Processor{s.blame, &s.columns, asks(slices.Concat(p.AfterWindow, target.Prepare))}
	p.Sink, p.Scope = s.rows, batch.Scope{Scheme: s.scheme, Window: window}
	if s.rest, err = runTidily(ctx, p); err != nil {
		return nil, err
	}
	s.rest.RowsFiltered -= s.blame.rows
	s.rest.RowsRead, s.rest.RowsWritten = s.rest.RowsFiltered+s.rest.RowsRejected, 0
	return s, nil
}

// restore gives the columns back the contracts that a dataset does not keep.
func (s *spool) restore() batch.Processor {
	fields := slices.Clone(s.columns.saw.Fields())
	for i := range fields {
		fields[i].Format = "" // the text has been parsed
	}
	return process.Conform{Schema: schema.New(fields...), Reconcile: true}
}

// spooled is the source of one unit.
type spooled struct {
	*spool
	unit partition.Window
}

func (s spooled) Open(ctx context.Context, _ batch.Request) (batch.Stream, error) {
	return s.rows.Open(ctx, route.Window(s.scheme, s.unit).Push(batch.Request{}))
}

// asks stands in for processors that run later, on the spooled rows, and passes
// on what they need of the source.
type asks []batch.Processor

func (a asks) Push(batch.Request) batch.Request {
	request := pushThrough(a, batch.Request{})
	request.Bounds, request.Settled = nil, false // the spool can start over, and each unit counts its own rows
	return request
}

func (asks) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	return batch.Step{Schema: in}, nil
}
