package chunked

import (
	"context"
	"slices"

	"github.com/weft-data/weft/batch"
)

// NewReader returns the reader for a text format.
func NewReader[E any, P Plan[E]](parser Parser[E, P]) batch.MultiReader {
	return reader[E, P]{parser}
}

type reader[E any, P Plan[E]] struct{ parser Parser[E, P] }

func (r reader[E, P]) Read(ctx context.Context, in batch.Input, request batch.Request) (batch.Stream, error) {
	return r.ReadAll(ctx, []batch.Input{in}, request)
}

func (r reader[E, P]) ReadAll(ctx context.Context, inputs []batch.Input, request batch.Request) (batch.Stream, error) {
	t := table[E, P]{r.parser, inputs, request}
	guess, err := t.guess(ctx)
	if err != nil {
		return nil, err
	}
	if !request.Settled || guess.settled {
		return guess, nil
	}
	if err := guess.Close(); err != nil {
		return nil, err
	}
	evidence, err := t.survey(ctx)
	if err != nil {
		return nil, err
	}
	return t.open(ctx, evidence)
}

// table is a set of inputs that share one schema.
type table[E any, P Plan[E]] struct {
	parser  Parser[E, P]
	inputs  []batch.Input
	request batch.Request
}

// guess starts a stream under the plan that the first chunk suggests.
func (t table[E, P]) guess(ctx context.Context) (_ *stream[E, P], err error) {
	chunks := t.newPass(ctx)
	defer func() {
		if err != nil {
			_ = chunks.close() // the first error is the one to report
		}
	}()
	if err := chunks.readAhead(2); err != nil {
		return nil, err
	}
	evidence, err := chunks.ahead[0].Survey()
	if err != nil {
		return nil, err
	}
	plan, err := t.parser.Plan(evidence, t.request)
	if err != nil {
		return nil, err
	}
	sawAll := len(chunks.ahead) == 1
	if sawAll {
		notify(ctx, plan.Notices(evidence))
	}
	if slices.ContainsFunc(chunks.ahead, isOversized[E, P]) {
		if err := chunks.close(); err != nil {
			return nil, err
		}
		chunks = t.newPass(ctx)
	} else {
		chunks.ahead[0] = surveyed[E, P]{chunks.ahead[0], evidence}
	}
	settled := sawAll || len(t.inputs) == 1 && plan.Final()
	return &stream[E, P]{table: t, ctx: ctx, chunks: chunks, plan: plan, settled: settled, notified: sawAll}, nil
}

// surveyed is the chunk that a plan was guessed from. It keeps the evidence of
// its survey, since parsing leaves out what the plan already knows.
type surveyed[E, P any] struct {
	Chunk[E, P]
	evidence E
}

func (s surveyed[E, P]) Survey() (E, error) { return s.evidence, nil }

func (s surveyed[E, P]) Parse(plan P) (batch.Batch, E, error) {
	rows, _, err := s.Chunk.Parse(plan)
	return rows, s.evidence, err
}

// open starts a stream under the plan that the evidence of all rows demands.
func (t table[E, P]) open(ctx context.Context, evidence E) (batch.Stream, error) {
	plan, err := t.parser.Plan(evidence, t.request)
	if err != nil {
		return nil, err
	}
	notify(ctx, plan.Notices(evidence))
	return &stream[E, P]{table: t, ctx: ctx, chunks: t.newPass(ctx), plan: plan, settled: true, notified: true}, nil
}

// survey collects the evidence of all rows.
func (t table[E, P]) survey(ctx context.Context) (E, error) {
	chunks := t.newPass(ctx)
	defer func() { _ = chunks.close() }() // nothing was written
	work := func(chunk Chunk[E, P]) (E, error) {
		defer chunk.Release()
		return chunk.Survey()
	}
	var total tally[E]
	for evidence, err := range each(ctx, chunks, work, func(E) {}) {
		if err == nil {
			err = total.add(evidence, t.parser.Merge)
		}
		if err != nil {
			return total.evidence, err
		}
	}
	return total.evidence, nil
}

// tally is the evidence of the chunks so far.
type tally[E any] struct {
	evidence E
	started  bool
}

func (t *tally[E]) add(later E, merge func(E, E) (E, error)) (err error) {
	if t.started {
		later, err = merge(t.evidence, later)
	}
	t.evidence, t.started = later, err == nil
	return err
}

func notify(ctx context.Context, notices []batch.Notice) {
	for _, notice := range notices {
		batch.Notify(ctx, notice)
	}
}
