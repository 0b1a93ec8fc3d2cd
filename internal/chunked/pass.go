package chunked

import (
	"context"
	"io"
	"iter"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/parallel"
)

// pass is one trip through the chunks of all inputs.
type pass[E any, P Plan[E]] struct {
	split    func(batch.Input) (Splitter[E, P], error)
	inputs   []batch.Input // not yet opened
	splitter Splitter[E, P]
	ahead    []Chunk[E, P] // read, but not yet handed out
	// interrupt unblocks a worker that is waiting for input.
	interrupt context.CancelFunc
}

func (t table[E, P]) newPass(ctx context.Context) *pass[E, P] {
	ctx, interrupt := context.WithCancel(ctx)
	split := func(in batch.Input) (Splitter[E, P], error) { return t.parser.Split(ctx, in, t.request) }
	return &pass[E, P]{split: split, inputs: t.inputs, interrupt: interrupt}
}

func (p *pass[E, P]) next() (Chunk[E, P], error) {
	if len(p.ahead) == 0 {
		return p.read()
	}
	chunk := p.ahead[0]
	p.ahead = p.ahead[1:]
	return chunk, nil
}

// each yields work(chunk) for the chunks of a pass, as [parallel.Map] does.
func each[E any, P Plan[E], Out any](ctx context.Context, p *pass[E, P], work func(Chunk[E, P]) (Out, error), release func(Out)) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		if p.splitter == nil && len(p.inputs) == 0 && len(p.ahead) == 1 && ctx.Err() == nil {
			chunk, _ := p.next()
			lendOnly(func() (Out, error) { return work(chunk) }, release, yield)
			return
		}
		for heavy := true; heavy; {
			heavy = false
			untilHeavy := func() (Chunk[E, P], error) {
				if heavy {
					return nil, io.EOF
				}
				chunk, err := p.next()
				heavy = err == nil && chunk.Size() >= HeavyBytes
				return chunk, err
			}
			for result, err := range parallel.Map(ctx, untilHeavy, work, release) {
				if !yield(result, err) || err != nil {
					p.interrupt()
					return
				}
			}
		}
	}
}

// lendOnly yields the result of the only chunk, for which starting workers would
// take about as long as the work.
func lendOnly[Out any](work func() (Out, error), release func(Out), yield func(Out, error) bool) {
	result, err := parallel.Guard(work)
	if err == nil {
		defer release(result)
	}
	yield(result, err)
}

// readAhead buffers n chunks, or as many as there are.
func (p *pass[E, P]) readAhead(n int) error {
	for len(p.ahead) < n {
		chunk, err := p.read()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut-off file
			break
		}
		if err != nil {
			return err
		}
		p.ahead = append(p.ahead, chunk)
	}
	return nil
}

func (p *pass[E, P]) read() (Chunk[E, P], error) {
	for {
		if p.splitter == nil {
			if len(p.inputs) == 0 {
				return nil, io.EOF
			}
			splitter, err := p.split(p.inputs[0])
			if err != nil {
				return nil, err
			}
			p.splitter, p.inputs = splitter, p.inputs[1:]
		}
		chunk, err := p.splitter.Next()
		if err != io.EOF { //nolint:errorlint // a wrapped EOF is a cut-off file
			return chunk, err
		}
		if err := p.closeInput(); err != nil {
			return nil, err
		}
	}
}

func (p *pass[E, P]) closeInput() error {
	splitter := p.splitter
	if p.splitter = nil; splitter == nil {
		return nil
	}
	return splitter.Close()
}

func (p *pass[E, P]) close() error {
	p.interrupt()
	for _, chunk := range p.ahead {
		chunk.Release()
	}
	p.ahead, p.inputs = nil, nil
	return p.closeInput()
}
