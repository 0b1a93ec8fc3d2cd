// Package format names file formats and makes their readers and writers.
// Formats see bytes, never paths.
package format

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/weft-data/weft/batch"
)

// Format describes one file format. It may have only a reader or only a writer.
type Format struct {
	Name       string
	Extensions []string // lower case, without the dot; the first is used for new files
	// Text says that files may be wrapped in gzip or zstd.
	Text bool
	// Untyped says that values have no kinds of their own, as CSV cells have none.
	Untyped   bool
	NewReader func(ReadOptions) (batch.Reader, error)
	NewWriter func(WriteOptions) (batch.Writer, error)
	// Limits, if set, runs before the writer. It converts or rejects what the
	// format cannot hold.
	Limits batch.Processor
	// Tables, if set, lists the tables in a file that can hold several, so that
	// writing one does not destroy the others unasked.
	Tables func(batch.RandomAccess) ([]string, error)
}

// Registry is a set of formats. The zero Registry is empty and ready for use.
type Registry struct{ formats []Format }

// Register adds a format. Its reader and writer may come in separate calls, but
// neither can be registered twice.
func (r *Registry) Register(f Format) error {
	at := slices.IndexFunc(r.formats, func(known Format) bool { return known.Name == f.Name })
	if at < 0 {
		r.formats = append(r.formats, f)
		return nil
	}
	known := &r.formats[at]
	if f.NewReader != nil && known.NewReader != nil || f.NewWriter != nil && known.NewWriter != nil {
		return fmt.Errorf("the format %q is already registered", f.Name)
	}
	if f.NewReader != nil {
		known.NewReader, known.Untyped = f.NewReader, f.Untyped
	}
	if f.NewWriter != nil {
		known.NewWriter, known.Limits, known.Tables = f.NewWriter, f.Limits, f.Tables
	}
	known.Extensions = slices.Concat(known.Extensions, f.Extensions)
	return nil
}

// Readable lists the formats that have a reader.
func (r *Registry) Readable() []string { return r.names(canRead) }

// Writable lists the formats that have a writer.
func (r *Registry) Writable() []string { return r.names(canWrite) }

// ForReading returns the named format or, when name is empty, the one that the
// file's extension stands for.
func (r *Registry) ForReading(name, file string) (Format, error) {
	return r.find(name, file, canRead, "read", "--from")
}

// ForWriting is like [Registry.ForReading] for a format that can be written.
func (r *Registry) ForWriting(name, file string) (Format, error) {
	return r.find(name, file, canWrite, "write", "--to")
}

func canRead(f Format) bool  { return f.NewReader != nil }
func canWrite(f Format) bool { return f.NewWriter != nil }

func (r *Registry) names(can func(Format) bool) []string {
	var names []string
	for _, f := range r.formats {
		if can(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

func (r *Registry) find(name, file string, can func(Format) bool, verb, flag string) (Format, error) {
	wanted := strings.ToLower(name)
	if name == "" {
		wanted, _ = Extension(file)
	}
	for _, f := range r.formats {
		if can(f) && (f.Name == wanted || slices.Contains(f.Extensions, wanted)) {
			return f, nil
		}
	}
	known := strings.Join(r.names(can), ", ")
	if name != "" {
		return Format{}, fmt.Errorf("cannot %s the format %q: %s takes one of %s", verb, name, flag, known)
	}
	return Format{}, fmt.Errorf("cannot tell the format of %s from its name: give %s with one of %s", file, flag, known)
}

// Extension returns a file name's format extension in lower case and the
// compression that follows it: "csv" and "gzip" for "A.CSV.gz".
func Extension(file string) (extension, compression string) {
	file = strings.ToLower(file)
	compression = map[string]string{".gz": "gzip", ".zst": "zstd"}[path.Ext(file)]
	if compression != "" {
		file = strings.TrimSuffix(file, path.Ext(file))
	}
	return strings.TrimPrefix(path.Ext(file), "."), compression
}
