package config

import (
	"errors"
	"time"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
)

// Validator checks a mapping against version 1 of the pipeline format, given
// the types that a catalog offers.
type Validator struct {
	Sources, Processors, Sinks []document.Descriptor
}

// Validate returns the configuration, or a [*document.Error] with every mistake
// in it. The file's name is only for messages.
func (v Validator) Validate(file string, root document.Node) (*Config, error) {
	// The keys of another version would only be misreported.
	if version := root.Get("version"); version.Kind == document.NumberKind && version.Int() > 1 {
		return nil, document.NewError(file, document.Problem{Line: version.Line, Path: "version",
			Message: "this release of Weft reads version 1, not " + version.Text})
	}
	descriptor := v.Descriptor()
	if err := document.NewError(file, descriptor.Validate(root)...); err != nil {
		return nil, err
	}
	c := &Config{
		File:       file,
		Source:     root.Get("source"),
		Processors: root.Get("processors").Items,
		Sink:       root.Get("sink"),
		Window:     root.Get("window").Text,
		Rejects:    root.Get("rejects").Text,
		MaxRejects: root.Get("max_rejects").Text,
		Threads:    root.Get("threads").Int(),
		Report:     root.Get("report").Text,
		DryRun:     root.Get("dry_run").Bool(),
		Quiet:      root.Get("quiet").Bool(),
		root:       root,
		settings:   descriptor.Settings(root),
	}
	var err error
	if root.Has("partition") {
		c.Scheme, err = scheme(root.Get("partition"))
	}
	return c, err
}

// Descriptor describes a whole pipeline file.
func (v Validator) Descriptor() document.Descriptor {
	return document.Descriptor{
		Options: []document.Option{
			{Name: "version", Required: true, Choices: []string{"1"}, Doc: "The version of the pipeline format."},
			{Name: "source", Type: document.Component, Required: true, Variants: v.Sources, Doc: "Where the rows come from."},
			{Name: "processors", Type: document.Component, List: true, Variants: v.Processors, Doc: "What is done to the rows, in order."},
			{Name: "sink", Type: document.Component, Required: true, Variants: v.Sinks, Doc: "Where the rows go."},
			{Name: "partition", Type: document.Mapping, Fields: partitioning(), Doc: "How the job is partitioned."},
			{Name: "window", Doc: "The partitions to work on: a key, FIRST..LAST, yesterday or last:N."},
			{Name: "rejects", Type: document.URL, Doc: "A JSON Lines file that takes the bad rows, so that the run goes on."},
			{Name: "max_rejects", Check: checkLimit, Doc: "How many bad rows, N or P%, may be set aside before the run fails."},
			{Name: "report", Type: document.URL, Doc: "A JSON file that takes the run's counts and notices."},
			{Name: "threads", Type: document.Count, Doc: "How many cores to use. All by default."},
			{Name: "dry_run", Type: document.Bool, Doc: "Show what would be written, and write nothing."},
			{Name: "quiet", Type: document.Bool, Doc: "Print no progress, notices or summary."},
		},
		Check: func(root document.Node) error { return errors.Join(checkWindow(root), checkRejects(root)) },
	}
}

func partitioning() document.Descriptor {
	return document.Descriptor{
		Options: []document.Option{
			{Name: "column", Required: true, Doc: "The column that decides a row's partition."},
			{Name: "every", Choices: []string{"hour", "day", "month", "year"}, Doc: "The period. Without one, each value is a partition."},
			{Name: "tz", Doc: "The zone in which instants fall into days, months and years. UTC by default."},
		},
		Check: func(options document.Node) error {
			_, err := scheme(options)
			return err
		},
	}
}

func scheme(options document.Node) (partition.Scheme, error) {
	return partition.NewScheme(options.Get("column").Text, options.Get("every").Text, options.Get("tz").Text)
}

func checkWindow(root document.Node) error {
	if !root.Has("partition") || !root.Has("window") {
		return nil
	}
	s, badScheme := scheme(root.Get("partition"))
	_, badWindow := s.ParseWindow(root.Get("window").Text, time.Now())
	return errors.Join(badScheme, document.At("window", badWindow))
}

func checkLimit(limit document.Node) error {
	_, err := run.ParseLimit(limit.Text)
	return err
}

func checkRejects(root document.Node) error {
	if root.Has("max_rejects") && !root.Has("rejects") {
		return document.At("max_rejects", errors.New("bad rows need a place to go: name a rejects file too"))
	}
	return nil
}
