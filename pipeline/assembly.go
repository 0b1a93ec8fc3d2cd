package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// assembly builds one pipeline and gathers every error on the way.
type assembly struct {
	env       *Env
	config    *config.Config
	variables []document.Setting
	// sourceScheme says that the partitioning is the source's, so its column is
	// named as it is before any processor.
	sourceScheme bool
	errs         []error
}

func (b Builder) assemble(c *config.Config) *assembly {
	return &assembly{env: &Env{builder: b}, config: c, variables: c.Variables()}
}

func (a *assembly) err() error { return errors.Join(a.errs...) }

// finish returns the whole pipeline, or every error.
func (a *assembly) finish(ctx context.Context) (*Pipeline, error) {
	p := a.components(ctx)
	p.reportFS, p.reportPath = a.output(ctx, overlap.Report, "report", a.config.Report)
	if err := a.err(); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// components builds all but the report, and leaves out what needs an unset variable.
func (a *assembly) components(ctx context.Context) *Pipeline {
	if a.config.File != "" {
		// A file outside the root is one that no output can reach.
		_ = a.env.record(overlap.Place{FS: local.FileSystem{Base: a.env.builder.Root}, Name: a.config.File, Shown: a.config.File})
	}
	p := &Pipeline{env: a.env, Source: a.source(ctx), Scope: scopeOf(a.config.Sink)}
	for i, options := range a.config.Processors {
		p.Processors = append(p.Processors, build(ctx, a, &a.env.builder.Catalog.Processors, overlap.Schema, fmt.Sprintf("processors[%d]", i), options))
	}
	at := a.windowPosition()
	p.Processors, p.AfterWindow = slices.Clip(p.Processors[:at]), p.Processors[at:]
	p.Sink = a.sink(ctx)
	p.Scope.Scheme, p.Scope.Window = a.env.Scheme, a.env.Window
	p.rejects.FS, p.rejects.Path = a.output(ctx, overlap.Rejects, "rejects", a.config.Rejects)
	if a.config.MaxRejects != "" {
		var err error
		p.rejects.Max, err = run.ParseLimit(a.config.MaxRejects)
		a.fail(document.Node{}, "max_rejects", err)
	}
	return p
}

// windowPosition returns how many processors run before the window. A closing
// selection may drop the partition column, and a limit counts the window's rows.
func (a *assembly) windowPosition() int {
	at := len(a.config.Processors)
	for at > 0 && (a.sourceScheme || slices.Contains([]string{selectType, limitType}, a.config.Processors[at-1].Get("type").Text)) {
		at--
	}
	return at
}

func (a *assembly) source(ctx context.Context) batch.Source {
	return build(ctx, a, &a.env.builder.Catalog.Sources, overlap.Source, "source", a.config.Source)
}

func (a *assembly) sink(ctx context.Context) batch.Sink {
	return build(ctx, a, &a.env.builder.Catalog.Sinks, overlap.Sink, "sink", a.config.Sink)
}

func build[T any](ctx context.Context, a *assembly, entries *Entries[T], use overlap.Role, path string, options document.Node) (component T) {
	entry, known := entries.Lookup(options.Get("type").Text)
	if !known {
		a.fail(options, path, fmt.Errorf("the catalog has no type %q", options.Get("type").Text))
		return component
	}
	for _, variable := range a.variables {
		if strings.HasPrefix(variable.Path, path+".") && a.env.Variable(variable.Node) == "" {
			return component // the preflight names it
		}
	}
	a.env.role = use
	expanded, err := a.expandPath(entry.Descriptor, options)
	if err == nil {
		component, err = entry.Build(ctx, a.env, expanded)
	}
	a.fail(options, path, err)
	return component
}

// output locates the rejects file or the report.
func (a *assembly) output(ctx context.Context, use overlap.Role, key, path string) (fs storage.FileSystem, name string) {
	if path == "" {
		return nil, ""
	}
	a.env.role = use
	paths, err := expand(path, a.env.Window, false)
	if path == StandardStream {
		err = fmt.Errorf("%s needs a path, such as /dev/stderr, and not -", use)
	}
	if err == nil {
		fs, name, err = a.env.Locate(ctx, document.Node{}, paths[0])
	}
	a.fail(document.Node{}, key, err)
	return fs, name
}

// fail adds an error with its place in the pipeline file, unless it has its own
// place, as a schema file's has.
func (a *assembly) fail(options document.Node, path string, err error) {
	if _, placed := errors.AsType[*document.Error](err); err != nil && !placed && a.config.File != "" {
		var problems []document.Problem
		for message := range strings.SplitSeq(err.Error(), "\n") {
			problems = append(problems, document.Problem{Line: options.Line, Path: path, Message: message})
		}
		err = document.NewError(a.config.File, problems...)
	}
	a.errs = append(a.errs, err)
}
