package cli

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/pipeline"
)

// progress is how far a run has got.
type progress struct{ rows, done, total atomic.Int64 }

// showProgress draws a bar on a terminal once a run has taken long enough to
// need one. The run takes the returned context, and stop removes the bar.
func (c *console) showProgress(ctx context.Context, p *pipeline.Pipeline) (_ context.Context, stop func()) {
	if !term.IsTerminal(int(c.stderr.Fd())) || os.Getenv("TERM") == "dumb" {
		return ctx, func() {}
	}
	state := &progress{}
	p.Progress = state.rows.Store
	ctx = batch.WithProgress(ctx, func(done, total int64) {
		state.done.Store(done)
		state.total.Store(total)
	})
	over, gone := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(gone)
		select {
		case <-time.After(300 * time.Millisecond):
			state.draw(c.stderr, over)
		case <-over:
		}
	}()
	return ctx, func() {
		close(over)
		<-gone
	}
}

func (p *progress) draw(terminal *os.File, over <-chan struct{}) {
	const steps, refresh = 1000, 100 * time.Millisecond
	display := mpb.New(mpb.WithOutput(terminal), mpb.WithRefreshRate(refresh), mpb.WithWidth(32))
	defer display.Wait()
	style := mpb.NopStyle()
	if p.total.Load() > 0 {
		style = mpb.BarStyle()
	}
	bar := display.New(steps+1, style, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.String() })))
	defer bar.Abort(true)
	for tick := time.Tick(refresh); ; {
		if total := p.total.Load(); total > 0 {
			bar.SetCurrent(min(steps, steps*p.done.Load()/total))
		}
		select {
		case <-tick:
		case <-over:
			return
		}
	}
}

func (p *progress) String() string {
	text := countOf(p.rows.Load(), "row")
	switch done, total := p.done.Load(), p.total.Load(); {
	case total > 0:
		return fmt.Sprintf("%d%% of %.1f MB, %s", min(100, 100*done/total), float64(total)/1e6, text)
	case done > 0:
		return fmt.Sprintf("%.1f MB, %s", float64(done)/1e6, text)
	}
	return text
}
