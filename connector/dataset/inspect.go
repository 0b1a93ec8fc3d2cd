package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
)

// state is a dataset's manifest and how it was found.
//
// While all files have the same columns, any one of them speaks for the dataset.
// A write that changes the columns of only some leaves a marker: an empty file in
// the private directory, named like a partition that has the newest manifest. So
// no run needs to look at more than a file or two.
type state struct {
	manifest
	markers []string
	// stale says that the markers are not one that leads to a file, as after a
	// crash or when that partition was deleted. The next write mends them.
	stale bool
}

// inspect finds the manifest, if there is one. It looks first into the given
// partitions, which the caller is about to open anyway.
func (d *Dataset) inspect(ctx context.Context, scheme partition.Scheme, near []partition.Key) (found state, err error) {
	if info, err := d.store.Stat(ctx, storage.Join(d.dir)); err == nil && !info.Dir || errors.Is(err, syscall.ENOTDIR) {
		return found, fmt.Errorf("%s is a file, and a dataset is a directory", d.dir)
	}
	for entry, err := range d.store.List(ctx, storage.Join(d.dir, storage.PrivateDir)) {
		if err != nil {
			return found, err
		}
		if strings.Contains(entry.Name, "=") {
			found.markers = append(found.markers, entry.Name)
		}
	}
	found.stale = len(found.markers) > 1
	if found.manifest, err = d.readSidecar(ctx); err != nil || found.exists() {
		return found, err
	}
	if found.markers != nil {
		return d.followMarkers(ctx, found)
	}
	const tries = 32
	for _, key := range near[:min(len(near), tries)] {
		if m, err := d.manifestIn(ctx, dirName(scheme, key)); err == nil && m.exists() {
			return state{manifest: m}, nil
		}
	}
	found.manifest, err = d.scan(ctx, false)
	return found, err
}

func (d *Dataset) followMarkers(ctx context.Context, found state) (state, error) {
	for _, marker := range found.markers {
		m, err := d.manifestIn(ctx, marker)
		if err != nil || !m.exists() {
			found.stale = true
			found.manifest, err = d.scan(ctx, true)
			return found, err
		}
		found.manifest = newer(found.manifest, m)
	}
	return found, nil
}

func newer(a, b manifest) manifest {
	if !a.exists() || b.revision > a.revision {
		return b
	}
	return a
}

// scan returns the first manifest in any partition, or the newest of all. One
// damaged partition does not hide the others.
func (d *Dataset) scan(ctx context.Context, all bool) (found manifest, err error) {
	const damageLimit = 8
	var damage []error
	for entry, err := range d.store.List(ctx, d.dir) {
		if err != nil {
			return manifest{}, err
		}
		if _, ok := parseLevel(entry); !ok {
			continue
		}
		m, err := d.manifestIn(ctx, entry.Name)
		if found = newer(found, m); found.exists() && !all {
			break
		}
		if err != nil {
			if damage = append(damage, err); len(damage) == damageLimit || all && isTemporary(err) {
				return manifest{}, err
			}
		}
	}
	if found.exists() {
		return found, nil
	}
	return found, cmp.Or(damage...)
}

func isTemporary(err error) bool {
	var fault interface{ Temporary() bool }
	return errors.As(err, &fault) && fault.Temporary()
}

func (d *Dataset) readSidecar(ctx context.Context) (manifest, error) {
	const maxBytes = 16 << 20
	name := storage.Join(d.dir, sidecarName)
	file, err := d.store.Open(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return manifest{}, nil
	}
	if err != nil {
		return manifest{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxBytes))
	if err != nil {
		return manifest{}, err
	}
	return decodeManifest(name, text)
}

// manifestIn returns the manifest in the footer of a partition's file, if any.
func (d *Dataset) manifestIn(ctx context.Context, dir string) (manifest, error) {
	for entry, err := range d.store.List(ctx, storage.Join(d.dir, dir)) {
		if err != nil {
			return manifest{}, err
		}
		if k, own := d.kindOf(entry.Name); own && !entry.Dir && d.hasFooter(k) {
			file, err := d.readFooter(ctx, k, storage.Join(d.dir, dir, entry.Name))
			return file.manifest, err
		}
	}
	return manifest{}, nil
}

// stored is a partition's file. It has no Info if the partition is a gap.
type stored struct {
	storage.Info
	key      partition.Key
	rows     int64
	manifest manifest // in its footer, if it has one
}

func (s stored) exists() bool { return s.Name != "" }

// readFooter starts over if another run replaces the file meanwhile.
func (d *Dataset) readFooter(ctx context.Context, k kind, name string) (stored, error) {
	var failed stored
	var failure error
	for {
		info, err := d.store.Stat(ctx, name)
		if err != nil || failure != nil && info.Version == failed.Version {
			return failed, cmp.Or(failure, err)
		}
		source, err := files.NewListedSource(d.ownOptions(k), d.store, info)
		if err != nil {
			return stored{}, err
		}
		file := stored{Info: info}
		summary, _, err := source.Summarize(internal(ctx))
		if err != nil {
			failed, failure = file, err
			continue
		}
		if text, ok := summary.Metadata[footerKey]; ok {
			file.manifest, err = decodeManifest(name, []byte(text))
		}
		file.rows = summary.Rows
		return file, err
	}
}

var errForeign = errors.New("another tool's data")

func (d *Dataset) foreign(names ...string) error {
	return fmt.Errorf("%s is %w, which Weft neither replaces nor mixes with its own: move it away, or write to another directory",
		storage.Join(d.dir, names...), errForeign)
}

// examine returns a partition's file. It refuses a partition with anything else in it.
func (d *Dataset) examine(ctx context.Context, m manifest, key partition.Key) (file stored, err error) {
	dir, name := dirName(m.scheme, key), ""
	for entry, err := range d.store.List(ctx, storage.Join(d.dir, dir)) {
		switch _, isLevel := parseLevel(entry); {
		case err != nil:
			return file, err
		case entry.Name == m.kind.fileName() && !entry.Dir:
			name = storage.Join(d.dir, dir, entry.Name)
		case isLevel || !hidden(entry.Name):
			return file, d.foreign(dir, entry.Name)
		}
	}
	switch {
	case name == "":
	case !d.hasFooter(m.kind):
		if file.Info, err = d.store.Stat(ctx, name); err == nil {
			file.rows, err = d.countRows(ctx, m, file.Info)
		}
	default:
		if file, err = d.readFooter(ctx, m.kind, name); err == nil && !file.manifest.exists() {
			return file, d.foreign(dir, m.kind.fileName())
		}
	}
	if file.key = key; err != nil && !isTemporary(err) && ctx.Err() == nil {
		err = fmt.Errorf("%w; if the file is damaged, remove it and write the partition again", err)
	}
	return file, err
}
