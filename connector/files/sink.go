package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage"
)

// SinkOptions says how a file is written.
type SinkOptions struct {
	// Formats is by default the built-in ones.
	Formats *format.Registry
	// Format is a format's name, optionally with ".gz" or ".zst". When it is
	// empty, the extension decides.
	Format string
	format.WriteOptions
	// Source, if the run reads files, lets the sink refuse to overwrite them.
	Source *Source
}

// Sink replaces one file, all at once.
type Sink struct {
	location Location
	options  SinkOptions
	codec    codec
	writer   batch.Writer
}

// NewSink checks the format and options and does no I/O.
func NewSink(options SinkOptions, location Location) (*Sink, error) {
	options.Formats = builtin.Or(options.Formats)
	found, err := findCodec(options.Formats.ForWriting, options.Format, location.name)
	if err != nil {
		return nil, err
	}
	if err := found.wrapText(&options.WriteOptions, location.name); err != nil {
		return nil, err
	}
	writer, err := found.NewWriter(options.WriteOptions)
	if err != nil {
		return nil, err
	}
	return &Sink{location: location, options: options, codec: found, writer: writer}, nil
}

// Format returns the format that the sink writes.
func (s *Sink) Format() format.Format { return s.codec.Format }

// Describe implements [batch.Sink]. It returns an [ErrRefused] for a write that
// would probably destroy data by mistake.
func (s *Sink) Describe(ctx context.Context, scope batch.Scope) (batch.Target, error) {
	name := s.location.name
	target := batch.Target{Name: name, Effect: "create " + name}
	if s.codec.Limits != nil {
		target.Prepare = []batch.Processor{s.codec.Limits}
	}
	if scope.Mode != "" && scope.Mode != batch.Replace {
		return target, refusal(fmt.Sprintf("%s is a single file, which is always written whole: --mode %s needs a database or a partitioned dataset", name, scope.Mode))
	}
	info, err := s.location.stat(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return target, nil
	case err != nil:
		return target, err
	case info.Dir:
		return target, refusal(name + " is a directory: name a file in it, or give --partition to write a dataset")
	case info.Stream:
		target.Effect, target.Settled = "write to "+name, true
	default:
		target.Effect = fmt.Sprintf("replace %s (%d bytes)", name, info.Size)
	}
	if s.options.Source != nil {
		if err := s.options.Source.Protect(ctx, s.location, "the destination"); err != nil {
			return target, err
		}
	}
	if scope.Mode == batch.Replace || info.Stream {
		return target, nil
	}
	return target, errors.Join(s.checkForgotten(), s.checkOtherTables(ctx, info))
}

// checkForgotten catches `weft copy *.csv`, whose last source became the destination.
func (s *Sink) checkForgotten() error {
	if s.options.Source == nil {
		return nil
	}
	extension, compression := format.Extension(s.location.name)
	alike := 0
	for _, in := range s.options.Source.inputs {
		if e, c := format.Extension(in.Name()); e == extension && c == compression {
			alike++
		}
	}
	if alike < 2 {
		return nil
	}
	return refusal(fmt.Sprintf("%s exists and looks like one more of the sources: add the destination, or give --mode replace to overwrite it", s.location))
}

// checkOtherTables protects the other sheets of a workbook.
func (s *Sink) checkOtherTables(ctx context.Context, info storage.Info) error {
	if s.codec.Tables == nil || info.Size == 0 {
		return nil
	}
	file, err := (&input{Info: info, from: s.location}).OpenAt(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	names, err := s.codec.Tables(file)
	if err != nil {
		return refusal(fmt.Sprintf("cannot tell which sheets %s has (%v): give --mode replace to overwrite it", s.location, err))
	}
	if len(names) > 1 || len(names) == 1 && s.options.Sheet != "" && !strings.EqualFold(names[0], s.options.Sheet) {
		return refusal(fmt.Sprintf("%s has the sheets %q, which would all be lost: give --mode replace to overwrite it", s.location, names))
	}
	return nil
}

// Begin implements [batch.Sink].
func (s *Sink) Begin(ctx context.Context, columns schema.Schema, _ batch.Scope) (batch.Tx, error) {
	draft, err := s.location.create(ctx)
	if err != nil {
		return nil, err
	}
	return s.BeginDraft(ctx, draft, columns)
}
