// Package files reads tables from files and writes them to files, on any
// storage.FileSystem and in any registered format.
package files

import (
	"context"
	"io"
	"os"

	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// Location is a file, a glob of files, or an open stream.
type Location struct {
	name   string
	fs     storage.FileSystem
	reader io.Reader
	writer io.Writer
}

// At returns the location of a path or, in a source, a glob. An existing path is
// never read as a glob.
func At(fs storage.FileSystem, path string) Location { return Location{name: path, fs: fs} }

// FromReader returns a location that reads r from its current position and does
// not close it. Messages call it name.
func FromReader(name string, r io.Reader) Location { return Location{name: name, reader: r} }

// ToWriter returns a location that writes to w in place and does not close it.
// Messages call it name.
func ToWriter(name string, w io.Writer) Location { return Location{name: name, writer: w} }

// String returns the location's name.
func (l Location) String() string { return l.name }

func (l Location) stat(ctx context.Context) (storage.Info, error) {
	if l.fs != nil {
		return l.fs.Stat(ctx, l.name)
	}
	info := storage.Info{Name: l.name, Stream: true}
	for _, stream := range []any{l.reader, l.writer} {
		if file, ok := stream.(*os.File); ok {
			if stat, err := file.Stat(); err == nil && stat.Mode().IsRegular() {
				info.ID = local.Describe(file.Name(), stat).ID // a redirection can still hit a source
			}
		}
	}
	return info, nil
}

func (l Location) create(ctx context.Context) (storage.Draft, error) {
	if l.fs != nil {
		return l.fs.Create(ctx, l.name)
	}
	return borrowed{l.writer}, nil
}

type borrowed struct{ io.Writer }

func (borrowed) Publish() error { return nil }
func (borrowed) Discard() error { return nil }

// ErrRefused marks a write that was refused before it began, because it would
// probably destroy something that the user wants to keep.
var ErrRefused = overlap.ErrRefused

type refusal = overlap.Refusal
