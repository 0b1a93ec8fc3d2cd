package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage"
)

var errNoData = noData{}

type noData struct{}

func (noData) Error() string { return "does not exist, or has no data files" }
func (noData) Unwrap() error { return fs.ErrNotExist }

// Open implements [batch.Source]. The partitions come in key order, and those
// outside a window in the request's bounds are not opened.
func (d *Dataset) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	w, err := d.newWalker(ctx, request.Bounds)
	if err != nil {
		return nil, err
	}
	found, err := w.walk(ctx)
	if err != nil {
		return nil, err
	}
	switch w.announceGaps(ctx, request.Bounds); {
	case len(found) > 0:
		return w.open(ctx, found, request)
	case w.manifest.exists():
		return noRows(w.manifest.columns), nil
	}
	// The window has no files, so one outside it must show the columns.
	w.windows = nil
	if found, err = w.walk(ctx); err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s %w", d.dir, errNoData)
	}
	stream, err := w.open(ctx, found[:1], request)
	if err != nil {
		return nil, err
	}
	return noRows(stream.Schema()), stream.Close()
}

// announceGaps tells partitions that were never written from empty ones.
func (w *walker) announceGaps(ctx context.Context, bounds []batch.Bound) {
	for _, bound := range bounds {
		if bound.Op != batch.InWindow || !w.manifest.exists() || !w.manifest.matches(bound.Scheme) {
			continue
		}
		present := partition.Window(w.seen[levelName(w.manifest.scheme)]).Set()
		if gaps := slices.DeleteFunc(slices.Clone(bound.Window), func(key partition.Key) bool { return present[key] }); len(gaps) > 0 {
			batch.Notify(ctx, batch.Notice{Topic: "gap", Message: fmt.Sprintf(
				"the window has gaps in %s, where nothing was ever written: %s; weft partitions lists them all", w.dir, value.ListNames(keyNames(gaps)))})
		}
	}
}

func keyNames(keys []partition.Key) (names []string) {
	for _, key := range keys {
		names = append(names, key.String())
	}
	return names
}

func noRows(columns schema.Schema) batch.Stream {
	return batch.NewStream(columns, func(func(batch.Batch, error) bool) {}, nil)
}

func (d *Dataset) newWalker(ctx context.Context, bounds []batch.Bound) (*walker, error) {
	bounds = slices.DeleteFunc(slices.Clone(bounds), func(bound batch.Bound) bool { return bound.Op != batch.InWindow })
	var near batch.Bound
	if len(bounds) > 0 {
		near = bounds[0]
	}
	found, err := d.inspect(ctx, near.Scheme, near.Window)
	if err != nil {
		return nil, err
	}
	w := &walker{Dataset: d, manifest: found.manifest, seen: map[string][]partition.Key{}}
	for _, bound := range bounds {
		test, err := newWindowTest(w.manifest, bound)
		if err != nil {
			return nil, err
		}
		w.windows = append(w.windows, test)
	}
	return w, nil
}

// open reads files as one table, with the columns that their paths hold.
func (w *walker) open(ctx context.Context, found []node, request batch.Request) (batch.Stream, error) {
	m, reading := w.manifest, ctx
	options := files.SourceOptions{Formats: w.options.Formats, Format: w.options.Format, ReadOptions: w.options.ReadOptions}
	allOwn := !slices.ContainsFunc(found, func(file node) bool { return !w.isOwn(file) })
	if err := w.checkReading(found, allOwn); err != nil {
		return nil, err
	}
	var wanted []schema.Field
	if allOwn {
		options, reading = w.ownOptions(m.kind), batch.WithNotices(ctx, func(batch.Notice) {})
		wanted, request = m.narrow(request)
	}
	infos := make([]storage.Info, len(found))
	for i, file := range found {
		infos[i] = file.Info
	}
	source, err := files.NewListedSource(options, w.store, infos...)
	if err != nil {
		return nil, err
	}
	request.Settled = true
	stream, err := source.Open(reading, request)
	if err != nil {
		return nil, err
	}
	paths, err := w.pathColumns(found, stream.Schema(), request)
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	if stream = batch.Then(ctx, stream, paths); !allOwn {
		return stream, nil
	}
	// Older files may lack columns, and the path's column belongs in its old place.
	conform, err := process.Conform{Schema: schema.New(wanted...), Reconcile: true, Extra: batch.KeepExtra}.Bind(reading, stream.Schema())
	if err != nil {
		return nil, errors.Join(err, stream.Close())
	}
	return batch.Then(ctx, stream, conform), nil
}

func (w *walker) checkReading(found []node, allOwn bool) error {
	if w.options.CheckReading == nil {
		return nil
	}
	var formats []string
	named, _, _ := strings.Cut(w.options.Format, ".")
	for _, file := range found {
		if f, err := w.options.Formats.ForReading(named, file.Name); err == nil && !allOwn {
			formats = append(formats, f.Name)
		}
	}
	return w.options.CheckReading(formats)
}

// narrow returns the dataset's columns that a request wants, and what to ask of the files.
func (m manifest) narrow(request batch.Request) (wanted []schema.Field, ofFiles batch.Request) {
	inFiles := m.fileColumns()
	ofFiles = batch.Request{Declared: inFiles.Fields(), Reconcile: true, Bounds: request.Bounds}
	for at, isWanted := range request.Wanted(m.columns.Names()) {
		if field := m.columns.Fields()[at]; isWanted {
			wanted = append(wanted, field)
		}
	}
	if len(wanted) < m.columns.Len() {
		ofFiles.Columns = slices.DeleteFunc(schema.Names(wanted), func(name string) bool { return name == m.scheme.Column && inFiles.Index(name) < 0 })
		if len(ofFiles.Columns) == 0 {
			ofFiles.Columns = inFiles.Names()[:1] // to count the rows
		}
	}
	return wanted, ofFiles
}
