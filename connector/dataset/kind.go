package dataset

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/format"
)

// fileStem starts the name of every file that Weft writes into a partition. The
// name never changes, so that replacing a partition is one rename or upload.
const fileStem = "weft."

// kind is a format and its compression, as they end a file's name: "csv.gz".
type kind string

func (k kind) fileName() string { return fileStem + string(k) }

// findKind resolves a format's name, which may end in .gz or .zst.
func (d *Dataset) findKind(find func(name, file string) (format.Format, error), name string) (kind, error) {
	inner, compression := format.Extension("." + name)
	if compression == "" {
		inner = name
	}
	f, err := find(inner, "")
	if err != nil {
		return "", err
	}
	if f.Text {
		compression = cmp.Or(compression, d.options.Compression)
	}
	extension := f.Name
	if len(f.Extensions) > 0 {
		extension = f.Extensions[0]
	}
	return kind(extension + map[string]string{"gzip": ".gz", "zstd": ".zst"}[compression]), nil
}

// kindOf returns the kind of a file that is named like Weft's own.
func (d *Dataset) kindOf(name string) (kind, bool) {
	ending, ok := strings.CutPrefix(name, fileStem)
	_, err := d.options.Formats.ForWriting("", name)
	return kind(ending), ok && err == nil
}

// kindToWrite returns the dataset's kind, or that of a new one.
func (d *Dataset) kindToWrite(found state) (kind, error) {
	wanted, err := d.findKind(d.options.Formats.ForWriting, cmp.Or(d.options.Format, string(found.kind), "parquet"))
	if err == nil && found.exists() && wanted != found.kind && !strings.HasPrefix(string(found.kind), string(wanted)+".") {
		return "", fmt.Errorf("%s holds %s files, and a dataset has one format: write %s to another directory", d.dir, found.kind, wanted)
	}
	return cmp.Or(found.kind, wanted), err
}

// hasFooter reports whether files of a kind carry the manifest themselves.
func (d *Dataset) hasFooter(k kind) bool {
	f, err := d.options.Formats.ForReading("", k.fileName())
	if err != nil {
		return false
	}
	reader, err := f.NewReader(format.ReadOptions{})
	_, summarizes := reader.(batch.Summarizer)
	return err == nil && summarizes
}

// ownOptions reads files as Weft wrote them, with nothing left to detect.
func (d *Dataset) ownOptions(k kind) files.SourceOptions {
	extension, _ := format.Extension(k.fileName())
	return files.SourceOptions{Formats: d.options.Formats, Format: string(k),
		Delimiter: map[string]string{"csv": ",", "tsv": "tab"}[extension], Decimal: ".", HeaderRow: "1", KeepEmptyRows: true}
}
