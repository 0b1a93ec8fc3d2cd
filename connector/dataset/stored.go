package dataset

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/storage"
)

// stored is a partition's file. It has no Info if the partition is a gap.
type stored struct {
	storage.Info
	place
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

// examine returns a partition's file. It refuses a partition with anything else in it.
func (d *Dataset) examine(ctx context.Context, m manifest, p place) (file stored, err error) {
	present, err := d.holdsOwn(ctx, m.kind, p.dir)
	if err != nil || !present {
		return stored{place: p}, err
	}
	if name := storage.Join(d.dir, p.dir, m.kind.fileName()); !d.hasFooter(m.kind) {
		if file.Info, err = d.store.Stat(ctx, name); err == nil {
			file.rows, err = d.countRows(ctx, m, file.Info)
		}
	} else if file, err = d.readFooter(ctx, m.kind, name); err == nil && !file.manifest.exists() {
		return file, d.foreign(p.dir, m.kind.fileName())
	}
	if file.place = p; err != nil && !isTemporary(err) && ctx.Err() == nil {
		err = fmt.Errorf("%w; if the file is damaged, remove it and write the partition again", err)
	}
	return file, err
}

// holdsOwn reports whether a directory has Weft's file, and fails if it has other data.
func (d *Dataset) holdsOwn(ctx context.Context, k kind, dir string) (present bool, err error) {
	for entry, err := range d.store.List(ctx, storage.Join(d.dir, dir)) {
		switch _, isLevel := parseLevel(entry); {
		case err != nil:
			return false, err
		case entry.Name == k.fileName() && !entry.Dir:
			present = true
		case isLevel || !hidden(entry.Name):
			return false, d.foreign(dir, entry.Name)
		}
	}
	return present, nil
}
