package backfill

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/route"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

// Selection says which partitions a backfill is for.
type Selection struct {
	// Windows are as [partition.Scheme.ParseWindow] reads them.
	Windows []string `json:"windows"`
	// Now is what "yesterday" and "last:N" count back from. The zero time is the present.
	Now time.Time `json:"now"`
	// Missing leaves out the partitions that the destination has.
	Missing bool `json:"missing,omitempty"`
}

func (s Selection) parse(scheme partition.Scheme) (partition.Window, error) {
	if len(s.Windows) == 0 {
		return nil, configError{errors.New("a backfill needs a window")}
	}
	if s.Now.IsZero() {
		s.Now = time.Now()
	}
	window, err := scheme.ParseWindows(s.Windows, s.Now)
	if err != nil {
		return nil, configError{err}
	}
	return window, nil
}

// Plan is what all runs of a backfill share. Apart from its notices, it holds no
// value of any row.
type Plan struct {
	// Column, Every and Zone are the [partition.Scheme].
	Column string `json:"column"`
	Every  string `json:"every,omitempty"`
	Zone   string `json:"tz,omitempty"`
	// OfSource is as in [pipeline.Partitioning].
	OfSource bool `json:"of_source,omitempty"`
	// Pending spells the partitions to run, and Skipped counts those that are there already.
	Pending []string `json:"pending"`
	Skipped int      `json:"skipped,omitempty"`
	// ReadOnce says that the source cannot be narrowed to a partition, so one
	// process should execute the whole plan.
	ReadOnce bool `json:"read_once,omitempty"`
	// Columns are the source's over all pending partitions, if they had to be settled.
	Columns []Column       `json:"columns,omitempty"`
	Notices []batch.Notice `json:"notices,omitempty"`
}

// Parse returns the plan's partitioning and its pending partitions.
func (p Plan) Parse() (pipeline.Partitioning, partition.Window, error) {
	scheme, err := partition.NewScheme(p.Column, p.Every, p.Zone)
	if err != nil {
		return pipeline.Partitioning{}, nil, err
	}
	window, err := scheme.ParseWindows(p.Pending, time.Time{})
	return pipeline.Partitioning{Scheme: scheme, OfSource: p.OfSource}, window, err
}

// NewReport returns the report for the plan's results. progress is as in [Pool].
func (p Plan) NewReport(progress func(Result, *Report)) (*Report, error) {
	by, window, err := p.Parse()
	if err != nil {
		return nil, err
	}
	report := NewReport(by.Scheme, window, progress)
	report.Skipped = p.Skipped
	report.notify(p.Notices)
	return report, nil
}

// Plan finds the partitions to run and settles their schema. It writes nothing.
func (j Job) Plan(ctx context.Context, selection Selection) (Plan, error) {
	// Planning may read the whole window, and a timeout is meant for a run.
	j.Pool.Timeout = 0
	plan, _, err := retry(ctx, j.Pool, func(ctx context.Context) (Plan, error) { return j.plan(ctx, selection) })
	return plan, err
}

func (j Job) plan(ctx context.Context, selection Selection) (Plan, error) {
	by, err := j.partitioning(ctx, selection)
	if err != nil {
		return Plan{}, err
	}
	window, err := selection.parse(by.Scheme)
	if err != nil {
		return Plan{}, err
	}
	ps := parts{j, by}
	sample, err := ps.build(ctx, *j.Config, window[:1], "")
	if err != nil {
		return Plan{}, err
	}
	defer sample.Close()
	target, err := ps.describe(ctx, sample)
	if err != nil {
		return Plan{}, err
	}
	pending := window
	if selection.Missing {
		if pending, err = ps.missing(ctx, sample, window); err != nil {
			return Plan{}, err
		}
	}
	plan := Plan{
		Column: by.Scheme.Column, Every: string(by.Scheme.Every), Zone: by.Scheme.Location().String(), OfSource: by.OfSource,
		Pending: by.Scheme.Spell(pending), Skipped: len(window) - len(pending),
	}
	if len(pending) == 0 {
		return plan, nil
	}
	narrows, err := ps.narrows(ctx, sample)
	if plan.ReadOnce = !narrows; err == nil && narrows && len(pending) > 1 && !fixesColumns(sample, target) {
		plan.Columns, plan.Notices, err = ps.settle(ctx, pending)
	}
	return plan, err
}

func (j Job) partitioning(ctx context.Context, selection Selection) (pipeline.Partitioning, error) {
	c := *j.Config
	if len(selection.Windows) > 0 {
		c.Window = selection.Windows[0]
	}
	by, err := j.Builder.Partitioning(ctx, &c)
	if err != nil && !errors.Is(err, pipeline.ErrUnreachable) {
		err = configError{err}
	}
	return by, err
}

// describe refuses a destination in which the runs would overwrite each other.
func (ps parts) describe(ctx context.Context, sample *pipeline.Pipeline) (batch.Target, error) {
	target, err := sample.Sink.Describe(ctx, sample.Scope)
	switch own := hasPlaceholder(ps.Config.Sink); {
	case err != nil:
		return target, err
	case own && ps.Pool.Chunk > 1:
		err = fmt.Errorf("%s takes one partition at a time: leave out --chunk", ps.Config.Sink.Get("path").Text)
	case !own && !target.Partitioned:
		err = fmt.Errorf("each partition would replace the last in %s: put %s into its path, or write to a dataset or a database", target.Name, pipeline.Placeholder)
	default:
		return target, nil
	}
	return target, configError{err}
}

// missing returns the partitions of a window that the destination lacks.
func (ps parts) missing(ctx context.Context, sample *pipeline.Pipeline, window partition.Window) (partition.Window, error) {
	if hasPlaceholder(ps.Config.Sink) {
		return ps.missingFiles(ctx, window)
	}
	return gaps(ctx, ps.by.Scheme, window, sample.Sink)
}

// gaps returns the partitions of a window that any of the sinks lacks.
func gaps(ctx context.Context, scheme partition.Scheme, window partition.Window, sinks ...batch.Sink) (partition.Window, error) {
	holders := map[partition.Key]int{}
	for _, sink := range sinks {
		destination, ok := sink.(batch.Destination)
		if !ok {
			return nil, configError{errors.New("only a destination that can list its partitions tells which are missing")}
		}
		stored, err := destination.Partitions(ctx, scheme)
		if err != nil {
			return nil, err
		}
		for _, one := range stored {
			holders[one.Key]++
		}
	}
	return slices.DeleteFunc(slices.Clone(window), func(key partition.Key) bool { return holders[key] == len(sinks) }), nil
}

func (ps parts) missingFiles(ctx context.Context, window partition.Window) (partition.Window, error) {
	exists, errs := make([]bool, len(window)), make([]error, len(window))
	ps.Pool.spread(ctx, len(window), func(ctx context.Context, i int) {
		var p *pipeline.Pipeline
		if p, errs[i] = ps.build(ctx, *ps.Config, window[i:i+1], ""); errs[i] == nil {
			defer p.Close()
			exists[i], errs[i] = p.DestinationExists(ctx)
		}
	})
	var missing partition.Window
	for i, key := range window {
		if errs[i] != nil {
			return nil, errs[i]
		}
		if !exists[i] {
			missing = append(missing, key)
		}
	}
	return missing, context.Cause(ctx)
}

// windowParameter finds a window's bound in a query, also as BigQuery spells it.
var windowParameter = regexp.MustCompile(`(?i)[:@]window_(start|end)`)

// narrows reports whether the source reads only the partitions that a run asks for.
func (ps parts) narrows(ctx context.Context, sample *pipeline.Pipeline) (bool, error) {
	if hasPlaceholder(ps.Config.Source) || windowParameter.MatchString(ps.Config.Source.Get("query").Text) {
		return true, nil
	}
	source, stores := sample.Source.(batch.Destination)
	asked, pushed := windowBound(requestOf(sample))
	if !stores || !pushed {
		return false, nil
	}
	// A table has no scheme, and takes the bounds into its query.
	own, err := source.Scheme(ctx)
	return own.IsZero() || strings.EqualFold(own.Column, asked.Column) && (own.Every == "" || own.Every == asked.Scheme.Every), err
}

// requestOf returns what a pipeline's window and the processors before it ask of the source.
func requestOf(p *pipeline.Pipeline) batch.Request {
	return pushThrough(p.Processors, route.Window(p.Scope.Scheme, p.Scope.Window).Push(batch.Request{}))
}

func pushThrough(processors []batch.Processor, request batch.Request) batch.Request {
	for _, processor := range slices.Backward(processors) {
		request = processor.Push(request)
	}
	return request
}

func windowBound(request batch.Request) (batch.Bound, bool) {
	for _, bound := range request.Bounds {
		if bound.Op == batch.InWindow {
			return bound, true
		}
	}
	return batch.Bound{}, false
}

// Preview says what the runs of a plan would do together, as [pipeline.Pipeline.Plan] does.
func (j Job) Preview(ctx context.Context, plan Plan) (pipeline.Report, error) {
	by, window, err := plan.Parse()
	if err != nil || len(window) == 0 {
		return pipeline.Report{}, err
	}
	return parts{j, by}.look(ctx, window, nil)
}
