package pipeline

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// Env is what an [Entry] may use while it builds a component.
type Env struct {
	// Scheme and Window are the job's partitioning and the partitions of this
	// run. Both are zero when it has none.
	Scheme partition.Scheme
	Window partition.Window

	builder Builder
	closers []io.Closer
	files   *files.Source   // the source, if it is files, so that no output overwrites them
	role    overlap.Role    // of the component being built
	places  []overlap.Place // every file and directory that a component has asked for
}

// Formats returns the catalog's formats.
func (e *Env) Formats() *format.Registry { return e.builder.Catalog.Formats }

// Variable returns the value of the environment variable that a
// [document.Variable] option names. The preflight has checked that it is set.
func (e *Env) Variable(option document.Node) string { return e.builder.getenv(option.Text) }

// Own closes a resource when the pipeline is closed.
func (e *Env) Own(resource io.Closer) { e.closers = append(e.closers, resource) }

// Locate returns the file system that holds a path, and the path's name there.
// The path's URL scheme chooses it, or else the component's "storage" option.
func (e *Env) Locate(ctx context.Context, options document.Node, path string) (storage.FileSystem, string, error) {
	settings := options.Get("storage")
	typ := localType
	if settings.Has("type") {
		typ = settings.Get("type").Text
	}
	if scheme := urlScheme(path); scheme != "" {
		if settings.Has("type") && scheme != typ {
			return nil, "", fmt.Errorf("%s is not in a storage of the type %s", path, typ)
		}
		typ = scheme
	}
	entry, known := e.builder.Catalog.Storages.Lookup(typ)
	if !known {
		return nil, "", fmt.Errorf("cannot reach %s: there is no storage or database for %s:// locations", path, typ)
	}
	locate, err := entry.Build(ctx, e, settings)
	if err != nil {
		return nil, "", err
	}
	fs, name, err := locate(ctx, path)
	if err != nil {
		return nil, "", err
	}
	return fs, name, e.record(overlap.Place{FS: fs, Name: name, Shown: path})
}

// schemePattern leaves out a drive's letter.
var schemePattern = regexp.MustCompile(`^\w[\w+.-]+$`)

func urlScheme(path string) string {
	scheme, _, isURL := strings.Cut(path, "://")
	if !isURL || !schemePattern.MatchString(scheme) {
		return ""
	}
	return strings.ToLower(scheme)
}

// LocalPath returns the operating system's name for a file that a library opens
// by itself, such as an SQLite database. It refuses one outside the builder's root.
func (e *Env) LocalPath(path string) (string, error) {
	root := local.FileSystem{Base: e.builder.Root}
	if err := e.record(overlap.Place{FS: root, Name: path, Shown: path, Shared: true}); err != nil {
		return "", err
	}
	return root.Resolve(path)
}

// record notes a place, and refuses one that leaves its base directory.
func (e *Env) record(p overlap.Place) error {
	if disk, ok := p.FS.(local.FileSystem); ok && disk.Base != "" {
		if _, err := disk.RealPath(p.Name); err != nil {
			return err
		}
	}
	p.Role = e.role
	e.places = append(e.places, p)
	return nil
}

const localType = "local"

func localStorage() Entry[Storage] {
	return Entry[Storage]{
		Type: localType, Doc: "The machine's own disks.", Options: []document.Option{
			{Name: "base_path", Type: document.URL, Doc: "Where relative paths start. No path or symlink may leave it."},
		},
		Build: func(_ context.Context, env *Env, options document.Node) (Storage, error) {
			fs := local.FileSystem{Base: env.builder.Root}
			if base := options.Get("base_path").Text; base != "" {
				var err error
				if fs.Base, err = fs.Resolve(base); err != nil {
					return nil, err
				}
			}
			return func(_ context.Context, path string) (storage.FileSystem, string, error) { return fs, path, nil }, nil
		},
	}
}
