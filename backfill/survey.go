package backfill

import (
	"context"
	"errors"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
)

// fixesColumns reports whether a schema or the destination leaves the input no
// say in what is written, so that nothing has to be settled.
func fixesColumns(p *pipeline.Pipeline, target batch.Target) bool {
	declares := func(processor batch.Processor) bool {
		conform, ok := processor.(process.Conform)
		return ok && !conform.Partial && conform.Extra != batch.KeepExtra
	}
	return slices.ContainsFunc(slices.Concat(p.Processors, p.AfterWindow), declares) ||
		target.Schema.Len() > 0 && p.Scope.Extra == batch.DropExtra && !p.Scope.Widen
}

// settle returns the source's columns as one run over the window would find them.
// Typed sources tell them without being read. Text is read for its evidence,
// since no destination could turn the 7 that it has stored back into 007.
//
// Partitions that cannot be read have no say, and fail when their turn comes.
// Most show as soon as they are opened, so only the last try reads each in full.
func (ps parts) settle(ctx context.Context, window partition.Window) ([]Column, []batch.Notice, error) {
	found, err := ps.survey(ctx, window)
	for _, probe := range []func(context.Context, partition.Window) error{ps.open, ps.surveyAlone} {
		if err == nil || ctx.Err() != nil {
			break
		}
		readable, cause := ps.readable(ctx, window, probe)
		if len(readable) == 0 {
			err = cause
			break
		}
		if len(readable) < len(window) {
			window = readable
			found, err = ps.survey(ctx, window)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, nil, context.Cause(ctx)
	case Passing(err):
		return nil, nil, err
	case err != nil && !errors.Is(err, errTimesAsText):
		return nil, nil, nil // each run says what is wrong with it
	}
	return columnsOf(found.source), found.notices, nil
}

// readable returns the partitions that pass a probe, and the first one's error.
func (ps parts) readable(ctx context.Context, window partition.Window, probe func(context.Context, partition.Window) error) (partition.Window, error) {
	errs := make([]error, len(window))
	try := func(ctx context.Context, pool Pool, i int) {
		_, _, errs[i] = retry(ctx, pool, func(ctx context.Context) (struct{}, error) { return struct{}{}, probe(ctx, window[i:i+1]) })
	}
	ps.Pool.spread(ctx, len(window), func(ctx context.Context, i int) { try(ctx, Pool{Retries: NoRetries}, i) })
	// A source that is down as a whole is waited for once, by the caller.
	if slices.Contains(errs, nil) {
		ps.Pool.spread(ctx, len(window), func(ctx context.Context, i int) {
			if Passing(errs[i]) {
				try(ctx, ps.Pool, i)
			}
		})
	}
	var passed partition.Window
	for i, key := range window {
		if errs[i] == nil {
			passed = append(passed, key)
		}
	}
	return passed, errs[0]
}

func (ps parts) open(ctx context.Context, window partition.Window) error {
	p, err := ps.buildSpanning(ctx, window)
	if err != nil {
		return err
	}
	defer p.Close()
	stream, err := p.Source.Open(ctx, requestOf(p))
	if err != nil {
		return err
	}
	return stream.Close()
}

func (ps parts) surveyAlone(ctx context.Context, window partition.Window) error {
	_, err := ps.survey(ctx, window)
	return err
}

// findings is what a survey learns.
type findings struct {
	source  schema.Schema
	notices []batch.Notice
}

// errTimesAsText comes with findings that stand unless only some partitions
// are to blame. One mistyped time must not make the column text for all.
var errTimesAsText = errors.New("the partition column is text")

func (ps parts) survey(ctx context.Context, window partition.Window) (findings, error) {
	var source, windowed witness
	report, err := ps.look(ctx, window, func(p *pipeline.Pipeline) {
		p.Processors = slices.Concat([]batch.Processor{&source}, p.Processors, []batch.Processor{&windowed})
	})
	if err != nil {
		return findings{}, err
	}
	at := schema.Match([]string{ps.by.Scheme.Column}, windowed.saw.Names())[0]
	if at >= 0 && ps.by.Scheme.Every != "" && windowed.saw.Fields()[at].Type.Kind == schema.String {
		err = errTimesAsText
	}
	return findings{source.saw, report.Notices}, err
}

// look plans one run over the window. adapt may be nil.
func (ps parts) look(ctx context.Context, window partition.Window, adapt func(*pipeline.Pipeline)) (pipeline.Report, error) {
	p, err := ps.buildSpanning(ctx, window)
	if err != nil {
		return pipeline.Report{}, err
	}
	defer p.Close()
	if adapt != nil {
		adapt(p)
	}
	return p.Plan(ctx)
}

// witness is a processor that only notes the schema at its place.
type witness struct{ saw schema.Schema }

func (w *witness) Push(request batch.Request) batch.Request { return request }

func (w *witness) Bind(_ context.Context, in schema.Schema) (batch.Step, error) {
	w.saw = in
	return batch.Step{Schema: in}, nil
}
