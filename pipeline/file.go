package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
)

// StandardStream is the path of standard input in a source, and of standard output in a sink.
const StandardStream = "-"

func fileSource(formats *format.Registry) Entry[batch.Source] {
	return Entry[batch.Source]{
		Type: "file", Doc: "Files, unioned by column name.",
		Options: append([]document.Option{
			{Name: "path", Type: document.URL, List: true, Required: true, Check: checkPath, Doc: "Paths, globs or URLs; - is standard input."},
			{Name: "format", Doc: "The format, optionally with .gz or .zst. By default the extension decides."},
		}, readingOptions()...),
		Check:  func(options document.Node) error { return checkSource(formats, options) },
		Stored: true,
		Build:  buildFileSource,
	}
}

func checkPath(path document.Node) error {
	if path.Text == "" {
		return errors.New("the path is empty")
	}
	return nil
}

func checkSource(formats *format.Registry, options document.Node) error {
	paths := options.Get("path").Texts()
	if at := slices.Index(paths, StandardStream); at >= 0 && slices.Contains(paths[at+1:], StandardStream) {
		return document.At("path", errors.New("standard input can be read only once"))
	}
	if slices.Contains(paths, StandardStream) && !options.Has("format") {
		return fmt.Errorf("standard input has no name to tell its format by: give --from with one of %s", strings.Join(formats.Readable(), ", "))
	}
	var names []string
	for _, path := range paths {
		found, err := formats.ForReading(formatName(options), path)
		if err != nil && !options.Has("format") && strings.ContainsAny(path, "*?[{") {
			return nil // only the files that match can tell
		}
		if err != nil {
			return document.At("format", err)
		}
		names = append(names, found.Name)
	}
	return checkApplies(options, names)
}

// formatName returns the option "format" without its compression.
func formatName(options document.Node) string {
	name, _, _ := strings.Cut(options.Get("format").Text, ".")
	return name
}

func buildFileSource(ctx context.Context, env *Env, options document.Node) (batch.Source, error) {
	var locations []files.Location
	for _, path := range options.Get("path").Texts() {
		if path == StandardStream {
			if env.builder.Stdin == nil {
				return nil, errors.New("this run has no standard input")
			}
			locations = append(locations, files.FromReader("standard input", env.builder.Stdin))
			continue
		}
		fs, name, err := env.Locate(ctx, options, path)
		if err != nil {
			return nil, err
		}
		locations = append(locations, files.At(fs, name))
	}
	source, err := files.NewSource(files.SourceOptions{
		Formats: env.Formats(), Format: options.Get("format").Text, ReadOptions: readOptions(options),
	}, locations...)
	if err != nil {
		return nil, err
	}
	env.Own(source)
	env.files = source
	return source, nil
}

func fileSink(formats *format.Registry) Entry[batch.Sink] {
	return Entry[batch.Sink]{
		Type: "file", Doc: "One file, replaced all at once.",
		Options: []document.Option{
			{Name: "path", Type: document.URL, Required: true, Check: checkPath, Doc: "A path or URL; - is standard output."},
			{Name: "format", Doc: "The format, optionally with .gz or .zst. By default the extension decides, and standard output is CSV."},
			{Name: "compression", Doc: "The codec, as in zstd, gzip, snappy, lz4 or none."},
			{Name: "delimiter", Doc: "The character between values, or tab."},
			{Name: "sheet", Doc: "The sheet's name."},
			{Name: "mode", Choices: []string{"replace"}, Doc: "Overwrite a file that looks like one of the sources, or a workbook with other sheets."},
		},
		Check: func(options document.Node) error {
			path := options.Get("path").Text
			found, err := formats.ForWriting(cmp.Or(formatName(options), defaultFormat(path)), path)
			if err != nil {
				return document.At("format", err)
			}
			return checkApplies(options, []string{found.Name})
		},
		Stored: true,
		Build:  buildFileSink,
	}
}

func defaultFormat(path string) string {
	if path == StandardStream || path == "/dev/stdout" {
		return "csv"
	}
	return ""
}

func buildFileSink(ctx context.Context, env *Env, options document.Node) (batch.Sink, error) {
	path := options.Get("path").Text
	location := files.ToWriter("standard output", env.builder.Stdout)
	if path != StandardStream {
		fs, name, err := env.Locate(ctx, options, path)
		if err != nil {
			return nil, err
		}
		location = files.At(fs, name)
	} else if env.builder.Stdout == nil {
		return nil, errors.New("this run has no standard output")
	}
	return files.NewSink(files.SinkOptions{
		Formats: env.Formats(), Format: cmp.Or(options.Get("format").Text, defaultFormat(path)), Source: env.files,
		Compression: options.Get("compression").Text,
		Delimiter:   options.Get("delimiter").Text,
		Sheet:       options.Get("sheet").Text,
	}, location)
}
