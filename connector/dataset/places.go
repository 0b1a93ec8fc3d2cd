package dataset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/storage"
)

// place is a partition and the name of its directory.
type place struct {
	key partition.Key
	dir string
}

// places lists the directories that are partitions under a scheme, in order.
func (d *Dataset) places(ctx context.Context, scheme partition.Scheme) ([]place, error) {
	var places []place
	for entry, err := range d.store.List(ctx, d.dir) {
		if err != nil {
			return nil, err
		}
		if found, ok := parseLevel(entry); ok && found.column == levelName(scheme) {
			places = append(places, place{found.key, entry.Name})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(a.key.Compare(b.key), strings.Compare(a.dir, b.dir)) })
	return places, nil
}

// locate finds the partitions' directories, however those spell their values, and
// names new ones so that no two differ only in letter case: beside DE, de gets
// %64e. The caller holds the lock that [lockPart] names, or the whole one.
func (d *Dataset) locate(ctx context.Context, scheme partition.Scheme, keys []partition.Key) (located []place, err error) {
	var existing []place
	if scheme.Every == "" && slices.ContainsFunc(keys, hasOtherSpellings) {
		if existing, err = d.places(ctx, scheme); err != nil {
			return nil, err
		}
	}
	dirs, taken := map[partition.Key][]string{}, map[string]bool{}
	for _, p := range existing {
		dirs[p.key], taken[strings.ToLower(p.dir)] = append(dirs[p.key], p.dir), true
	}
	for _, key := range keys {
		switch found := dirs[key]; len(found) {
		case 0:
			dir := dirName(scheme, key)
			for n := 1; taken[strings.ToLower(dir)] && n <= len(key.Text); n++ {
				dir = escapedDirName(scheme, key, n)
			}
			located, taken[strings.ToLower(dir)] = append(located, place{key, dir}), true
		case 1:
			located = append(located, place{key, found[0]})
		default:
			return nil, fmt.Errorf("%s and %s both hold partition %q: move one away", storage.Join(d.dir, found[0]), found[1], key)
		}
	}
	return located, nil
}

// hasOtherSpellings spares numbers and dates the listing of the whole dataset.
func hasOtherSpellings(key partition.Key) bool { return strings.Trim(key.Text, "0123456789-") != "" }

// lockPart is the same for partitions that could compete for one directory.
func lockPart(scheme partition.Scheme, key partition.Key) string {
	return strings.ToLower(dirName(scheme, key))
}
