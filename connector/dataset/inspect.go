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
	for entry, err := range d.store.List(ctx, storage.Join(d.dir, storage.PrivateDir)) {
		if errors.Is(err, syscall.ENOTDIR) {
			return found, fmt.Errorf("%s is a file, and a dataset is a directory", d.dir)
		}
		if err != nil {
			return found, err
		}
		if strings.Contains(entry.Name, "=") {
			found.markers = append(found.markers, entry.Name)
		}
	}
	const tries = 4
	for i := 0; i < min(len(near), tries) && found.markers == nil; i++ {
		if m, err := d.manifestIn(ctx, dirName(scheme, near[i])); err == nil && m.exists() {
			return state{manifest: m}, nil
		}
	}
	found.stale = len(found.markers) > 1
	if found.manifest, err = d.readSidecar(ctx); err != nil || found.exists() {
		return found, err
	}
	if found.markers != nil {
		return d.followMarkers(ctx, found)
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
