package weft

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage/local"
)

// Path is a local file, glob or dataset as a [batch.Source] and a [batch.Sink]. In this
// package's functions it follows their options; anywhere else it has the defaults.
type Path string

// Open implements [batch.Source].
func (p Path) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	source, err := fromPath(string(p))(configure(nil))
	if err != nil {
		return nil, err
	}
	stream, err := source.Open(ctx, request)
	own, closes := source.(io.Closer)
	switch {
	case !closes:
		return stream, err
	case err != nil:
		return nil, errors.Join(err, own.Close())
	}
	return closingStream{stream, own}, nil
}

type closingStream struct {
	batch.Stream
	source io.Closer
}

func (s closingStream) Close() error { return errors.Join(s.Stream.Close(), s.source.Close()) }

// Describe implements [batch.Sink].
func (p Path) Describe(ctx context.Context, scope batch.Scope) (batch.Target, error) {
	sink, err := p.sink(scope)
	if err != nil {
		return batch.Target{}, err
	}
	return sink.Describe(ctx, scope)
}

// Begin implements [batch.Sink].
func (p Path) Begin(ctx context.Context, columns schema.Schema, scope batch.Scope) (batch.Tx, error) {
	sink, err := p.sink(scope)
	if err != nil {
		return nil, err
	}
	return sink.Begin(ctx, columns, scope)
}

func (p Path) sink(scope batch.Scope) (batch.Sink, error) {
	s := configure(nil)
	s.scope = scope
	return toPath(string(p))(s)
}

func fromPath(path string) sourceOpener {
	return func(s *settings) (batch.Source, error) {
		if err := s.claim(path, overlap.Source); err != nil {
			return nil, err
		}
		if isDirectory(path) {
			return dataset.New(local.FileSystem{}, path, dataset.Options{Formats: s.source.Formats, Format: s.source.Format, ReadOptions: s.source.ReadOptions})
		}
		source, err := files.NewSource(s.source, files.At(local.FileSystem{}, path))
		s.sink.Source = source
		return source, err
	}
}

// toPath takes a directory, or a partitioned path without a format's extension, for a dataset.
func toPath(path string) sinkOpener {
	return func(s *settings) (batch.Sink, error) {
		if err := s.claim(path, overlap.Sink); err != nil {
			return nil, err
		}
		if _, noFormat := s.sink.Formats.ForWriting("", path); isDirectory(path) || noFormat != nil && !s.scope.Scheme.IsZero() {
			return dataset.New(local.FileSystem{}, path, dataset.Options{Formats: s.sink.Formats, Format: s.sink.Format, Compression: s.sink.Compression})
		}
		return files.NewSink(s.sink, files.At(local.FileSystem{}, path))
	}
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1])
}

// claim notes a path that the call uses, and refuses a URL.
func (s *settings) claim(path string, role overlap.Role) error {
	if scheme, _, isURL := strings.Cut(path, "://"); isURL { // the rest may hold a password
		return fmt.Errorf("%s is a %s:// URL, not a local path: give its connector to Transfer or ReadSource", role, scheme)
	}
	if path != "" {
		s.places = append(s.places, overlap.Place{Role: role, FS: local.FileSystem{}, Name: path, Shown: path})
	}
	return nil
}
