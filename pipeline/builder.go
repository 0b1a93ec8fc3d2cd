package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// Builder makes pipelines from configurations that its catalog's validator accepted.
type Builder struct {
	Catalog *Catalog
	// Root, if set, is where relative paths start, and no local path may leave it.
	Root string
	// Getenv reads environment variables. Nil is [os.Getenv].
	Getenv func(name string) string
	// Stdin and Stdout are what the path "-" means. It is refused where they are nil.
	Stdin  io.Reader
	Stdout io.Writer
}

func (b Builder) getenv(name string) string {
	if b.Getenv == nil {
		return os.Getenv(name)
	}
	return b.Getenv(name)
}

// Load reads and validates a local pipeline file.
func (b Builder) Load(ctx context.Context, path string) (*config.Config, error) {
	root, err := config.Loader{Files: local.FileSystem{Base: b.Root}}.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	c, err := b.Catalog.Validator().Validate(path, root)
	if err != nil {
		return nil, errors.Join(err, b.CheckSchemaFiles(ctx, root))
	}
	return c, nil
}

// Preflight names every environment variable that the job needs and that is
// not set. It never shows a value.
func (b Builder) Preflight(c *config.Config) error {
	var problems []document.Problem
	for _, variable := range c.Variables() {
		if b.getenv(variable.Text) == "" {
			problems = append(problems, document.Problem{Line: variable.Line, Path: variable.Path,
				Message: fmt.Sprintf("the environment variable %s is not set", variable.Text)})
		}
	}
	return document.NewError(c.File, problems...)
}

// Verify returns the errors that [Builder.Build] would find in any environment
// and for any window. It leaves out the components that need an unset variable.
func (b Builder) Verify(ctx context.Context, c *config.Config) error {
	a := b.assemble(c)
	// Any partition will do, since none is read.
	if a.env.Scheme = c.Scheme; c.Scheme.IsZero() && c.Window != "" {
		a.env.Scheme = partition.Scheme{Column: "unknown", Every: partition.Day}
	}
	if sample := a.env.Scheme; !sample.IsZero() {
		sample.Every = cmp.Or(sample.Every, partition.Day)
		a.env.Window = partition.Window{sample.At(time.Now()).Key}
	}
	p, err := a.finish(ctx)
	if err != nil {
		return err
	}
	return p.Close()
}

// Build makes the pipeline for the configuration's own window, if it has one.
// It touches no source or sink, except to ask for the partitioning of a window
// that the configuration gives none for. Close the pipeline after use.
func (b Builder) Build(ctx context.Context, c *config.Config) (*Pipeline, error) {
	if c.Window == "" {
		return b.BuildPart(ctx, c, Partitioning{Scheme: c.Scheme}, nil)
	}
	by, err := b.Partitioning(ctx, c)
	if err != nil {
		return nil, err
	}
	window, err := by.Scheme.ParseWindow(c.Window, time.Now())
	if err != nil {
		return nil, err
	}
	return b.BuildPart(ctx, c, by, window)
}

// BuildPart is [Builder.Build] for the given partitions, whatever window the configuration has.
func (b Builder) BuildPart(ctx context.Context, c *config.Config, by Partitioning, window partition.Window) (*Pipeline, error) {
	a := b.assemble(c)
	a.env.Scheme, a.sourceScheme, a.env.Window = by.Scheme, by.OfSource, window
	a.errs = []error{b.Preflight(c)}
	return a.finish(ctx)
}

// Stat describes a path or URL, so that a caller can tell a dataset from a file.
func (b Builder) Stat(ctx context.Context, path string) (storage.Info, error) {
	env := &Env{builder: b}
	defer func() { _ = closeAll(env.closers) }() // nothing was written through them
	fs, name, err := env.Locate(ctx, document.Node{}, path)
	if err != nil {
		return storage.Info{}, err
	}
	return fs.Stat(ctx, name)
}
