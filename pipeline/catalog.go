// Package pipeline turns a validated configuration into the components of a run.
package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/storage"
)

// Entry is one type of source, processor, sink or storage that a configuration can name.
type Entry[T any] struct {
	document.Descriptor
	// Stored gives the component the option "storage", for [Env.Locate].
	Stored bool
	// Build makes the component from options that the descriptor has accepted.
	// It neither reads nor writes data and opens no connection: that waits for
	// the run, so that a mistake anywhere in a pipeline touches nothing.
	Build func(ctx context.Context, env *Env, options document.Node) (T, error)
}

// Storage finds the file system that holds a path, and the path's name there.
// The path is as the user wrote it: a URL if its scheme chose the storage.
type Storage func(ctx context.Context, path string) (storage.FileSystem, string, error)

// Entries is the part of a catalog that holds one kind of component.
type Entries[T any] struct{ entries []Entry[T] }

// Register adds entries. It refuses a type that is already there.
func (e *Entries[T]) Register(entries ...Entry[T]) error {
	for _, entry := range entries {
		if _, known := e.Lookup(entry.Type); known {
			return fmt.Errorf("the type %q is already registered", entry.Type)
		}
		e.entries = append(e.entries, entry)
	}
	return nil
}

// Lookup returns the entry of a type.
func (e *Entries[T]) Lookup(typ string) (Entry[T], bool) {
	at := slices.IndexFunc(e.entries, func(entry Entry[T]) bool { return entry.Type == typ })
	if at < 0 {
		return Entry[T]{}, false
	}
	return e.entries[at], true
}

// Catalog is everything that a configuration can name.
type Catalog struct {
	Formats    *format.Registry
	Sources    Entries[batch.Source]
	Processors Entries[batch.Processor]
	// Sinks also take the options mode, key, extra, widen and allow_empty, which
	// reach them as a [batch.Scope], unless they describe a "mode" of their own.
	Sinks Entries[batch.Sink]
	// Storages are named after their URL schemes.
	Storages Entries[Storage]
}

// NewCatalog returns a catalog of the built-in formats and processors, files,
// datasets and local storage. It links no driver and no cloud SDK: packages
// pipeline/databases and pipeline/cloud add those.
func NewCatalog() *Catalog {
	c := &Catalog{Formats: builtin.Registry()}
	c.Sources.entries = []Entry[batch.Source]{fileSource(c.Formats), datasetSource(c.Formats)}
	c.Sinks.entries = []Entry[batch.Sink]{fileSink(c.Formats), datasetSink(c.Formats)}
	c.Processors.entries = processors()
	c.Storages.entries = []Entry[Storage]{localStorage()}
	return c
}

// Validator returns the validator for configurations that use this catalog.
func (c *Catalog) Validator() config.Validator {
	stored := document.Option{
		Name: "storage", Type: document.Component, Variants: c.Storages.descriptors(document.Option{}),
		Doc: "Where the files are. By default a URL's scheme decides, and other paths are local.",
	}
	sinks := c.Sinks.descriptors(stored)
	for i, sink := range sinks {
		if _, ownModes := sink.Option("mode"); !ownModes {
			sinks[i] = withScope(sink)
		}
	}
	return config.Validator{Sources: c.Sources.descriptors(stored), Processors: c.Processors.descriptors(stored), Sinks: sinks}
}

func (e *Entries[T]) descriptors(stored document.Option) []document.Descriptor {
	descriptors := make([]document.Descriptor, len(e.entries))
	for i, entry := range e.entries {
		if descriptors[i] = entry.Descriptor; entry.Stored {
			descriptors[i].Options = append(slices.Clip(entry.Options), stored)
		}
	}
	return descriptors
}
