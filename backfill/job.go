package backfill

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

// Job is the backfill of a pipeline.
type Job struct {
	Builder pipeline.Builder
	// Config's own window and report are left to the caller.
	Config *config.Config
	Pool   Pool
}

// Run plans the backfill and runs it in the pool. An error means that nothing
// was started: what became of each partition is in the report.
func (j Job) Run(ctx context.Context, selection Selection) (*Report, error) {
	plan, err := j.Plan(ctx, selection)
	if err != nil {
		return nil, err
	}
	report, err := plan.NewReport(j.Pool.Progress)
	if err != nil {
		return nil, err
	}
	return report, j.Execute(ctx, plan, report.Add)
}

// Execute runs a plan's pending partitions in the pool, and passes each result
// to done, one at a time. A plan may be narrowed to some of its partitions, and
// executed by another process than the one that made it.
func (j Job) Execute(ctx context.Context, plan Plan, done func(Result)) error {
	by, window, err := plan.Parse()
	if err != nil || len(window) == 0 {
		return err
	}
	parts := parts{j, by}
	if plan.ReadOnce {
		parts.runFromSpool(ctx, window, done)
		return nil
	}
	settled, err := newSettled(plan.Columns)
	if err != nil {
		return err
	}
	j.Pool.each(ctx, by.Scheme, window, func(ctx context.Context, unit partition.Window) (pipeline.Report, error) {
		return parts.run(ctx, unit, func(p *pipeline.Pipeline) { p.Processors = slices.Concat(settled, p.Processors) })
	}, done)
	return nil
}

// Appends reports whether a job's runs add their rows, so that repeating one doubles them.
func Appends(c *config.Config) bool { return batch.Mode(c.Sink.Get("mode").Text) == batch.Append }

// parts builds and runs the pipelines for a job's partitions.
type parts struct {
	Job
	by pipeline.Partitioning
}

// run is one attempt at one unit, under every runner.
func (ps parts) run(ctx context.Context, unit partition.Window, adapt func(*pipeline.Pipeline)) (pipeline.Report, error) {
	p, err := ps.build(ctx, *ps.Config, unit, "")
	if err != nil {
		return pipeline.Report{}, err
	}
	defer p.Close() // what was committed stands
	adapt(p)
	var committing bool
	p.Sink = watchedSink{p.Sink, &committing}
	report, err := runTidily(ctx, p)
	if err != nil && committing && Appends(ps.Config) {
		err = Uncertain(err)
	}
	return report, err
}

// runTidily leaves no empty rejects file, of which there would be one for each partition.
func runTidily(ctx context.Context, p *pipeline.Pipeline) (pipeline.Report, error) {
	report, err := p.Run(ctx)
	if err == nil && report.RowsRejected == 0 {
		_ = p.RemoveRejects(ctx) // an empty file does no harm
	}
	return report, err
}

// build gives a run a rejects file of its own, and no report.
func (ps parts) build(ctx context.Context, c config.Config, window partition.Window, label string) (*pipeline.Pipeline, error) {
	c.Rejects, c.Report = RejectsPath(c.Rejects, label+escapeLabel(window.String())), ""
	p, err := ps.Builder.BuildPart(ctx, &c, ps.by, window)
	if err != nil {
		return nil, configError{err}
	}
	return p, nil
}

// buildSpanning builds a pipeline that reads many units and writes to none of
// them. Where each has a destination of its own, the first stands for all.
func (ps parts) buildSpanning(ctx context.Context, window partition.Window) (*pipeline.Pipeline, error) {
	c := *ps.Config
	if hasPlaceholder(c.Sink) {
		c.Sink = c.Sink.With("path", document.Of(strings.ReplaceAll(c.Sink.Get("path").Text, pipeline.Placeholder, escapeLabel(window[0].String()))))
	}
	return ps.build(ctx, c, window, "read-")
}

func hasPlaceholder(component document.Node) bool {
	return slices.ContainsFunc(component.Get("path").Texts(), func(path string) bool { return strings.Contains(path, pipeline.Placeholder) })
}

func escapeLabel(text string) string {
	if strings.Trim(text, ".") == "" {
		return strings.Repeat("%2E", len(text))
	}
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// RejectsPath returns the name of one run's rejects file. The label takes the
// place of {partition}, or else goes before the extension. A device keeps its name.
func RejectsPath(configured, label string) string {
	if strings.Contains(configured, pipeline.Placeholder) {
		return strings.ReplaceAll(configured, pipeline.Placeholder, label)
	}
	if dir := path.Dir(configured); configured == "" || configured == pipeline.StandardStream || dir == "/dev" || dir == "/dev/fd" {
		return configured
	}
	name, query := configured, ""
	if at := strings.IndexByte(configured, '?'); at >= 0 && strings.Contains(configured[:at], "://") {
		name, query = configured[:at], configured[at:]
	}
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension) + "." + label + cmp.Or(extension, ".jsonl") + query
}
