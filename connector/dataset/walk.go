package dataset

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage"
)

// node is a directory or file under the dataset, with the levels that lead to it.
type node struct {
	storage.Info
	levels []level
	depth  int
}

// walker finds the files of a read, entering only the partitions that it needs.
type walker struct {
	*Dataset
	manifest manifest // zero in another tool's directory
	windows  []windowTest
	// seen holds each level's keys, also those outside the windows, so that the
	// column's type does not depend on the window.
	seen map[string][]partition.Key
}

// walk returns the files in the order of their keys and names.
func (w *walker) walk(ctx context.Context) ([]node, error) {
	const maxDepth = 32 // symlinks can make a circle
	nodes := []node{{Name: w.dir, Dir: true}}
	for slices.ContainsFunc(nodes, func(n node) bool { return n.Dir }) {
		lists, err := collect(waiting(ctx), nodes, func(n node) ([]node, error) {
			if !n.Dir {
				return []node{n}, nil
			}
			if n.depth == maxDepth {
				return nil, fmt.Errorf("%s lies more than %d directories deep", n.Name, maxDepth)
			}
			return w.children(ctx, n)
		})
		if err != nil {
			return nil, err
		}
		nodes = slices.DeleteFunc(slices.Concat(lists...), w.skips)
	}
	if w.options.Format == "" {
		nodes = withoutNotes(ctx, nodes)
	}
	return nodes, nil
}

// withoutNotes leaves out .txt files that lie among tables, such as a README.txt.
func withoutNotes(ctx context.Context, files []node) []node {
	isNote := func(file node) bool { return strings.EqualFold(path.Ext(file.Name), ".txt") }
	if !slices.ContainsFunc(files, func(file node) bool { return !isNote(file) }) {
		return files
	}
	return slices.DeleteFunc(files, func(file node) bool {
		if isNote(file) {
			notRead(ctx, file)
		}
		return isNote(file)
	})
}

func notRead(ctx context.Context, file node) {
	batch.Notify(ctx, batch.Notice{Topic: "not-read", Message: fmt.Sprintf(
		"%s is no part of the dataset and was not read; name it as a source, or its format with --from", file.Name)})
}

// skips notes a directory's key, and reports whether none of its rows is wanted.
func (w *walker) skips(n node) bool {
	if !n.Dir || len(n.levels) == 0 {
		return false
	}
	last := n.levels[len(n.levels)-1]
	w.seen[last.column] = append(w.seen[last.column], last.key)
	return slices.ContainsFunc(w.windows, func(wanted windowTest) bool { return !wanted(last) })
}

func (w *walker) children(ctx context.Context, parent node) ([]node, error) {
	var children []node
	for entry, err := range w.store.List(ctx, parent.Name) {
		if err != nil {
			return nil, err
		}
		child := node{Name: storage.Join(parent.Name, entry.Name), Dir: entry.Dir, levels: parent.levels, depth: parent.depth + 1}
		found, isLevel := parseLevel(entry)
		switch outside := w.manifest.exists() && parent.depth == 0 && found.column != levelName(w.manifest.scheme); {
		case !isLevel && hidden(entry.Name):
			continue
		case outside || !entry.Dir && !w.isData(entry.Name):
			notRead(ctx, child)
			continue
		case isLevel:
			child.levels = append(slices.Clip(parent.levels), found)
		case !entry.Dir:
			if child.Info, err = w.store.Stat(ctx, child.Name); err != nil {
				return nil, err
			}
		}
		// Spark leaves empty files, and so does an empty partition in JSON Lines.
		if child.Dir || child.Size > 0 || w.isOwn(child) && w.hasFooter(w.manifest.kind) {
			children = append(children, child)
		}
	}
	slices.SortFunc(children, func(a, b node) int {
		return cmp.Or(slices.CompareFunc(a.levels, b.levels, func(x, y level) int { return x.key.Compare(y.key) }), strings.Compare(a.Name, b.Name))
	})
	return children, nil
}

func (w *walker) isOwn(file node) bool {
	return w.manifest.exists() && file.depth == 2 && path.Base(file.Name) == w.manifest.kind.fileName()
}

// isTable reports whether a file's name shows a format that can be read.
func (d *Dataset) isTable(name string) bool {
	_, err := d.options.Formats.ForReading("", name)
	return err == nil
}

// isData also takes files without an extension, as Hive names them, so that
// they are read under the given format or refused, and never passed over.
func (d *Dataset) isData(name string) bool {
	if d.options.Format != "" {
		return !strings.HasSuffix(strings.ToLower(name), ".md")
	}
	return d.isTable(name) || path.Ext(name) == "" && strings.ContainsAny(name, "0123456789")
}

// windowTest reports whether a directory may hold rows of a window.
type windowTest func(level) bool

func newWindowTest(m manifest, bound batch.Bound) (windowTest, error) {
	scheme, inside := bound.Scheme, bound.Window.Set()
	own := m.exists() && strings.EqualFold(m.scheme.Column, scheme.Column)
	name := scheme.Column
	if own {
		name = levelName(m.scheme)
	}
	var test func(partition.Key) bool
	switch {
	case own && m.matches(scheme):
		test = func(key partition.Key) bool { return inside[key] }
	case scheme.Every == "" && name == scheme.Column:
		test = func(key partition.Key) bool {
			return slices.ContainsFunc(readings(key), func(read partition.Key) bool { return inside[read] })
		}
	case scheme.Every == "":
		test = func(partition.Key) bool { return true }
	default:
		wall, instants, err := scheme.Ranges(bound.Window)
		if err != nil {
			return nil, err
		}
		test = func(key partition.Key) bool {
			period, err := partition.Scheme{Every: partition.PeriodOf(key), Zone: m.scheme.Zone}.Period(key)
			return err != nil || slices.ContainsFunc(wall, period.Wall.Overlaps) ||
				name != scheme.Column && slices.ContainsFunc(instants, period.Instants.Overlaps)
		}
	}
	return func(l level) bool { return l.column != name || test(l.key) }, nil
}

// readings returns the keys that a directory's text may turn out to have once it
// is typed: month=03 holds the rows of 3 if the column is an integer.
func readings(key partition.Key) []partition.Key {
	keys := []partition.Key{key}
	if key.Text == "" || value.IsNullWord([]byte(key.Text)) {
		return append(keys, partition.Key{Null: true})
	}
	for _, kind := range []schema.Kind{schema.Bool, schema.Int64, schema.Float64, schema.Date, schema.DateTime, schema.Timestamp} {
		if typed, err := value.Convert(key.Text, schema.Field{Type: kind.Type()}, true); err == nil {
			keys = append(keys, partition.Key{Text: value.Text(typed)})
		}
	}
	return keys
}
