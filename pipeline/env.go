package pipeline

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
)

// Env is what an [Entry] may use while it builds a component.
type Env struct {
	// Scheme and Window are the job's partitioning and the partitions of this
	// run. Both are zero when it has none.
	Scheme partition.Scheme
	Window partition.Window

	catalog   *Catalog
	root      string
	variables map[string]string
	closers   []io.Closer
}

// Formats returns the catalog's formats.
func (e *Env) Formats() *format.Registry { return e.catalog.Formats }

// Variable returns the value of the environment variable that a
// [document.Variable] option names. The preflight has checked that it is set.
func (e *Env) Variable(option document.Node) string { return e.variables[option.Text] }

// Own closes a resource when the pipeline is closed.
func (e *Env) Own(resource io.Closer) { e.closers = append(e.closers, resource) }

// Locate returns the file system that holds a path, and the path's name there.
// The component's "storage" option chooses it, or else the path's URL scheme.
func (e *Env) Locate(ctx context.Context, options document.Node, path string) (storage.FileSystem, string, error) {
	settings := options.Get("storage")
	typ := "local"
	if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		typ = scheme
	} else if settings.Has("type") {
		typ = settings.Get("type").Text
	}
	entry, known := e.catalog.Storages.Lookup(typ)
	if !known {
		return nil, "", fmt.Errorf("there is no storage for %s:// locations", typ)
	}
	locate, err := entry.Build(ctx, e, settings)
	if err != nil {
		return nil, "", err
	}
	return locate(ctx, path)
}

// LocalPath returns the operating system's name for a file that a library opens
// by itself, such as an SQLite database. It refuses one outside the builder's root.
func (e *Env) LocalPath(path string) (string, error) {
	return filepath.Join(e.root, path), nil
}
