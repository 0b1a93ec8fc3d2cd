package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/storage"
)

// SourceOptions says how a source's files are read.
type SourceOptions struct {
	// Formats is by default the built-in ones.
	Formats *format.Registry
	// Format is a format's name, optionally with ".gz" or ".zst". When it is
	// empty, each file's extension decides.
	Format string
	format.ReadOptions
}

// Source reads files as one table, unioned by column name.
type Source struct {
	options   SourceOptions
	locations []Location
	readers   map[string]batch.Reader // by format
	inputs    []*input                // listed once, so that every attempt reads the same files
}

// NewSource checks the formats and options and does no I/O. Close the source
// when the run is over.
func NewSource(options SourceOptions, locations ...Location) (*Source, error) {
	if len(locations) == 0 {
		return nil, errors.New("there are no files to read")
	}
	options.Formats = builtin.Or(options.Formats)
	s := &Source{options: options, locations: locations, readers: map[string]batch.Reader{}}
	for _, location := range locations {
		// A glob's extension may be a wildcard.
		if _, _, err := s.reader(location.name); err != nil && (options.Format != "" || !isGlob(location.name)) {
			return nil, err
		}
	}
	return s, nil
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[{") }

func (s *Source) reader(file string) (codec, batch.Reader, error) {
	found, err := findCodec(s.options.Formats.ForReading, s.options.Format, file)
	if err != nil {
		return codec{}, nil, err
	}
	if s.readers[found.Name] == nil {
		reader, err := found.NewReader(s.options.ReadOptions)
		if err != nil {
			return codec{}, nil, err
		}
		s.readers[found.Name] = reader
	}
	return found, s.readers[found.Name], nil
}

// Open implements [batch.Source].
func (s *Source) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	if err := s.list(ctx); err != nil {
		return nil, err
	}
	var parts []group
	for rest := s.inputs; len(rest) > 0; {
		n := 1
		if isChunked(rest) {
			for n < len(rest) && rest[n].codec.Name == rest[0].codec.Name {
				n++
			}
		}
		parts, rest = append(parts, group(rest[:n])), rest[n:]
	}
	return unite(parts...).Open(ctx, request)
}

// group is files that one reader takes together.
type group []*input

func (g group) Open(ctx context.Context, request batch.Request) (batch.Stream, error) {
	if len(g) == 1 {
		return g[0].reader.Read(ctx, g[0], request)
	}
	inputs := make([]batch.Input, len(g))
	for i, in := range g {
		inputs[i] = in
	}
	return g[0].reader.(batch.MultiReader).ReadAll(ctx, inputs, request)
}

func (s *Source) list(ctx context.Context) error {
	if s.inputs != nil {
		return nil
	}
	var inputs []*input
	for _, location := range s.locations {
		found, err := expand(ctx, location)
		if err != nil {
			return err
		}
		for _, info := range found {
			inputs = append(inputs, &input{Info: info, from: location})
		}
	}
	return s.adopt(inputs)
}

// adopt gives each input its reader and its place among the source's bytes.
func (s *Source) adopt(inputs []*input) (err error) {
	var total int64
	for _, in := range inputs {
		if in.codec, in.reader, err = s.reader(in.Name()); err != nil {
			return err
		}
		in.before, total = total, total+in.Size
	}
	if !slices.ContainsFunc(inputs, func(in *input) bool { return in.Stream }) {
		for _, in := range inputs {
			in.total = total
		}
	}
	s.inputs = inputs
	return nil
}

func expand(ctx context.Context, location Location) ([]storage.Info, error) {
	info, err := location.stat(ctx)
	switch {
	case err == nil && info.Dir:
		return nil, fmt.Errorf("%s is a directory: name the files in it, or read it as a dataset", location)
	case err == nil:
		return []storage.Info{info}, nil
	case isGlob(location.name):
		found, err := location.fs.Glob(ctx, location.name)
		if err == nil && len(found) == 0 {
			return nil, missing("no file matches " + location.name)
		}
		return found, err
	case errors.Is(err, fs.ErrNotExist):
		return nil, missing(location.name + " does not exist")
	}
	return nil, err
}

type missing string

func (m missing) Error() string      { return string(m) }
func (missing) Is(target error) bool { return target == fs.ErrNotExist }

// Protect returns an [ErrRefused] if output is one of the source's files, under
// any name. role says what output is for, as in "the report".
func (s *Source) Protect(ctx context.Context, output Location, role string) error {
	info, err := output.stat(ctx)
	if err != nil || info.ID == "" || info.Stream && output.fs != nil && info.Size == 0 {
		return nil // nothing is there to lose
	}
	if err := s.list(ctx); err != nil {
		return err
	}
	for _, in := range s.inputs {
		if in.ID == info.ID {
			return overlap.Refuse(role, output.name, overlap.SameFile, overlap.Source, in.Name())
		}
	}
	return nil
}

// Close frees the copies of one-shot inputs.
func (s *Source) Close() error {
	var errs []error
	for _, in := range s.inputs {
		errs = append(errs, in.close())
	}
	return errors.Join(errs...)
}
