// Package config reads and checks pipeline files. It builds nothing.
//
// A [KeyValueReader] turns bytes into one mapping, a [Loader] applies one to a
// file, and a [Validator] turns the mapping into a [Config].
package config

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/storage"
)

// KeyValueReader reads one mapping with string keys. It knows no schema.
type KeyValueReader interface {
	Read(io.Reader) (document.Node, error)
}

// YAMLReader reads YAML. It refuses duplicate keys, several documents, a root
// that is no mapping, keys that are no strings, custom tags and alias bombs.
type YAMLReader struct{}

// Read implements [KeyValueReader].
func (YAMLReader) Read(in io.Reader) (document.Node, error) { return document.ReadYAML(in) }

// JSONReader reads JSON by the rules of [YAMLReader].
type JSONReader struct{}

// Read implements [KeyValueReader].
func (JSONReader) Read(in io.Reader) (document.Node, error) { return document.ReadJSON(in) }

// Loader reads documents from files.
type Loader struct {
	Files storage.FileSystem
	// Reader, if nil, is a JSONReader for names that end in .json and a
	// YAMLReader for all others.
	Reader KeyValueReader
}

// Load returns the mapping in the named file.
func (l Loader) Load(ctx context.Context, name string) (document.Node, error) {
	file, err := l.Files.Open(ctx, name)
	if err != nil {
		return document.Node{}, err
	}
	defer file.Close()
	root, err := l.reader(name).Read(file)
	if mistakes, ok := errors.AsType[*document.Error](err); ok {
		mistakes.File = name
	}
	return root, err
}

func (l Loader) reader(name string) KeyValueReader {
	switch {
	case l.Reader != nil:
		return l.Reader
	case strings.EqualFold(path.Ext(name), ".json"):
		return JSONReader{}
	}
	return YAMLReader{}
}
