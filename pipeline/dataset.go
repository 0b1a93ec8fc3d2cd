package pipeline

import (
	"context"
	"fmt"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
)

func datasetSource(formats *format.Registry) Entry[batch.Source] {
	return Entry[batch.Source]{
		Type: "dataset", Doc: "A partitioned directory, Weft's own or in Hive's style.",
		Options: append([]document.Option{
			datasetPath(),
			{Name: "format", Doc: "The format of another tool's files. By default their extensions decide."},
		}, readingOptions()...),
		Check:  checkNamedFormat(formats.ForReading),
		Stored: true,
		Build: func(ctx context.Context, env *Env, options document.Node) (batch.Source, error) {
			return buildDataset(ctx, env, options)
		},
	}
}

func datasetSink(formats *format.Registry) Entry[batch.Sink] {
	return Entry[batch.Sink]{
		Type: "dataset", Doc: "A directory with one file for each partition.",
		Options: []document.Option{
			datasetPath(),
			{Name: "format", Doc: "The format, optionally with .gz or .zst. By default a dataset keeps its own, and a new one is Parquet."},
			{Name: "compression", Doc: "The codec, as in zstd, gzip, snappy, lz4 or none."},
		},
		Check:  checkNamedFormat(formats.ForWriting),
		Stored: true,
		Build: func(ctx context.Context, env *Env, options document.Node) (batch.Sink, error) {
			return buildDataset(ctx, env, options)
		},
	}
}

func datasetPath() document.Option {
	return document.Option{Name: "path", Type: document.URL, Required: true, Check: checkPath, Doc: "The directory, as a path or URL."}
}

func checkNamedFormat(find func(name, file string) (format.Format, error)) func(document.Node) error {
	return func(options document.Node) error {
		if !options.Has("format") {
			return nil
		}
		if _, err := find(formatName(options), ""); err != nil {
			return document.At("format", err)
		}
		return nil
	}
}

func buildDataset(ctx context.Context, env *Env, options document.Node) (*dataset.Dataset, error) {
	fs, dir, err := env.Locate(ctx, options, options.Get("path").Text)
	if err != nil {
		return nil, err
	}
	return dataset.New(fs, dir, dataset.Options{
		Formats: env.Formats(), Format: options.Get("format").Text,
		Compression: options.Get("compression").Text, ReadOptions: readOptions(options),
		CheckReading: func(formats []string) error { return checkDatasetReading(options, formats) },
	})
}

// checkDatasetReading refuses the reading options that a dataset's files have no
// use for, which is known only once they are listed.
func checkDatasetReading(options document.Node, formats []string) error {
	what := "files that Weft wrote, whose types are on record"
	if len(formats) > 0 {
		what = formats[0]
	}
	if unused := unusedOptions(options, formats); len(unused) > 0 {
		return fmt.Errorf("%s: the reading option %s does not apply to %s", options.Get("path").Text, unused[0], what)
	}
	return nil
}
