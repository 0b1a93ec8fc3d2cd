// Package objstore is the storage.Store of Amazon S3, Google Cloud Storage and
// Azure Blob Storage. Its names are URLs, such as s3://bucket/orders.csv.
package objstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"gocloud.dev/blob"

	"github.com/weft-data/weft/storage"
)

// provider is what gocloud.dev leaves to each service.
type provider interface {
	open(ctx context.Context, bucket *url.URL) (*blob.Bucket, error)
	version(*blob.Attributes) string
	// read and write adjust a request. A version makes it conditional.
	read(request asFunc, version string)
	write(bucket *blob.Bucket, request asFunc, version string)
}

// asFunc is how gocloud.dev exposes a service's own types.
type asFunc = func(any) bool

var providers = map[string]provider{"s3": amazon{}, "gs": google{}, "azblob": azure{}}

// Bucket is one bucket or container. It connects when it is first used, with the
// credentials that the service's own tools would find.
type Bucket struct {
	url      url.URL // with gocloud.dev's options as its query
	provider provider

	mu     sync.Mutex
	opened *blob.Bucket
}

// options is the end of a location such as s3://b/k?region=eu-west-1. Any other
// question mark is a wildcard.
var options = regexp.MustCompile(`\?(\w+=.*)$`)

// New returns the bucket of a URL, and the URL without its options, which are
// gocloud.dev's and override the defaults. It does no I/O. Close the bucket when
// it is no longer needed.
func New(location string, defaults url.Values) (bucket *Bucket, name string, err error) {
	b := &Bucket{}
	name = location
	query := url.Values{}
	maps.Copy(query, defaults)
	if found := options.FindStringSubmatch(location); found != nil {
		name = strings.TrimSuffix(location, found[0])
		given, err := url.ParseQuery(found[1])
		if err != nil {
			return nil, "", fmt.Errorf("the options of %s: %w", name, err)
		}
		maps.Copy(query, given)
	}
	b.url.RawQuery = query.Encode()
	scheme, path, _ := strings.Cut(name, "://")
	b.url.Scheme, b.provider = scheme, providers[scheme]
	b.url.Host, _, _ = strings.Cut(path, "/")
	switch {
	case strings.Contains(b.url.Host, "@"):
		return nil, "", fmt.Errorf("%s:// takes its credentials from the environment, not from the URL", scheme)
	case b.provider == nil || b.url.Host == "":
		return nil, "", fmt.Errorf("%s names no bucket: write s3://BUCKET/PATH, gs://BUCKET/PATH or azblob://CONTAINER/PATH", name)
	}
	return b, name, nil
}

// Close frees the connection, if one was made.
func (b *Bucket) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	opened := b.opened
	if b.opened = nil; opened == nil {
		return nil
	}
	return opened.Close()
}

func (b *Bucket) root() string { return b.url.Scheme + "://" + b.url.Host + "/" }

// object is a name's place in the bucket.
type object struct {
	*blob.Bucket
	key string
}

func (b *Bucket) locate(ctx context.Context, name string) (object, error) {
	key, inside := strings.CutPrefix(name, b.root())
	if name+"/" == b.root() {
		key, inside = "", true
	}
	if !inside {
		return object{}, fmt.Errorf("%s is not in %s", name, b.root())
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.opened == nil {
		location := b.url
		opened, err := b.provider.open(context.WithoutCancel(ctx), &location)
		if err != nil {
			return object{}, fmt.Errorf("cannot open %s: %w", b.root(), err)
		}
		b.opened = opened
	}
	return object{b.opened, key}, nil
}

// Stat implements [storage.FileSystem]. A prefix of other objects is a directory.
func (b *Bucket) Stat(ctx context.Context, name string) (storage.Info, error) {
	o, err := b.locate(ctx, name)
	if err != nil {
		return storage.Info{}, err
	}
	info := storage.Info{Name: name, ID: name}
	if o.key != "" && !strings.HasSuffix(o.key, "/") {
		attributes, err := o.Attributes(ctx, o.key)
		switch err = describe("stat", name, err); {
		case err == nil && attributes.Metadata[azureFolder] != "true":
			info.Size, info.Modified, info.Version = attributes.Size, attributes.ModTime, b.provider.version(attributes)
			return info, nil
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return storage.Info{}, err
		}
	}
	for _, err := range b.objects(ctx, storage.Join(name), "/") {
		info.Dir = true
		return info, err
	}
	return storage.Info{}, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
}

// objects yields what starts with a prefix, with Key cut to what follows it.
func (b *Bucket) objects(ctx context.Context, prefix, delimiter string) iter.Seq2[*blob.ListObject, error] {
	return func(yield func(*blob.ListObject, error) bool) {
		o, err := b.locate(ctx, prefix)
		if err != nil {
			yield(nil, err)
			return
		}
		for listing := o.List(&blob.ListOptions{Prefix: o.key, Delimiter: delimiter}); ; {
			found, err := listing.Next(ctx)
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut-off answer
				return
			}
			if err = describe("list", prefix, err); errors.Is(err, fs.ErrNotExist) {
				err = fmt.Errorf("the bucket %s does not exist", b.root())
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if found.Key = strings.TrimPrefix(found.Key, o.key); !yield(found, nil) {
				return
			}
		}
	}
}

// List implements [storage.Store].
func (b *Bucket) List(ctx context.Context, dir string) iter.Seq2[storage.Entry, error] {
	return func(yield func(storage.Entry, error) bool) {
		for found, err := range b.objects(ctx, storage.Join(dir), "/") {
			if err != nil {
				yield(storage.Entry{}, err)
				return
			}
			// Consoles mark a folder with an object of the folder's own name.
			name := strings.TrimSuffix(found.Key, "/")
			if name != "" && !yield(storage.Entry{Name: name, Dir: found.IsDir}, nil) {
				return
			}
		}
	}
}

// Glob implements [storage.FileSystem]. As in a shell, a wildcard skips hidden files.
func (b *Bucket) Glob(ctx context.Context, pattern string) ([]storage.Info, error) {
	wildcard := strings.IndexAny(pattern+"*", `*?[{\`)
	if wildcard < len(b.root()) || !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%s: %w", pattern, doublestar.ErrBadPattern)
	}
	prefix, rest := pattern[:wildcard], pattern[wildcard:]
	delimiter := "/"
	if strings.Contains(rest, "/") || strings.Contains(rest, "**") {
		delimiter = ""
	}
	var matches []storage.Info
	for found, err := range b.objects(ctx, prefix, delimiter) {
		if err != nil {
			return nil, err
		}
		name := prefix + found.Key
		hidden := strings.Count(name, "/.") > strings.Count(pattern, "/.")
		if !hidden && !strings.HasSuffix(name, "/") && doublestar.MatchUnvalidated(pattern, name) {
			matches = append(matches, storage.Info{Name: name, ID: name, Size: found.Size, Modified: found.ModTime})
		}
	}
	slices.SortFunc(matches, func(x, y storage.Info) int { return strings.Compare(x.Name, y.Name) })
	return matches, nil
}

// Remove implements [storage.FileSystem].
func (b *Bucket) Remove(ctx context.Context, name string) error {
	o, err := b.locate(ctx, name)
	if err != nil {
		return err
	}
	return describe("remove", name, o.Delete(ctx, o.key))
}
