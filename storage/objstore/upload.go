package objstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// S3 takes 10,000 parts, so an object there holds at most 156 GiB.
const (
	partBytes     = 16 << 20
	partsAtOnce   = 3
	uploadsAtOnce = 16 // of files that have one part
)

// Create implements [storage.FileSystem]. The upload runs as the draft is
// written, and a discarded one leaves nothing.
func (b *Bucket) Create(ctx context.Context, name string) (storage.Draft, error) {
	return b.upload(ctx, name, blob.WriterOptions{BufferSize: partBytes}, "")
}

func (b *Bucket) upload(ctx context.Context, name string, options blob.WriterOptions, replaces string) (storage.Draft, error) {
	o, err := b.locate(ctx, name)
	if err != nil {
		return nil, err
	}
	if o.key == "" || strings.HasSuffix(o.key, "/") {
		return nil, fmt.Errorf("%s is a directory", name)
	}
	options.ContentType, options.MaxConcurrency = "application/octet-stream", partsAtOnce
	options.BeforeWrite = func(request asFunc) error {
		b.provider.write(o.Bucket, request, replaces)
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	writer, err := o.NewWriter(ctx, o.key, &options)
	if err != nil {
		cancel()
		return nil, describe("write", name, err)
	}
	return &draft{name: name, writer: writer, cancel: cancel}, nil
}

type draft struct {
	name   string
	writer *blob.Writer // nil once it is closed
	cancel context.CancelFunc
}

func (d *draft) Write(p []byte) (int, error) {
	n, err := d.writer.Write(p)
	return n, describe("write", d.name, err)
}

func (d *draft) Publish() error {
	defer d.cancel()
	writer := d.writer
	d.writer = nil
	return describe("write", d.name, writer.Close())
}

// Discard cancels first, since closing a live upload would publish it.
func (d *draft) Discard() error {
	if d.cancel(); d.writer != nil {
		_ = d.Publish() // it reports the cancellation
	}
	return nil
}

// Stage implements [storage.Store]. Files wait in the machine's temporary
// directory, so the bucket never holds a leftover.
func (b *Bucket) Stage(_ context.Context, dir string) (storage.Stage, error) {
	scratch, err := local.NewScratch(os.TempDir(), "a temporary file for "+dir)
	if err != nil {
		return nil, err
	}
	return stage{scratch, b}, nil
}

type stage struct {
	*local.Scratch
	bucket *Bucket
}

// Publish counts every upload that it began: one whose answer is lost may have succeeded.
func (s stage) Publish(ctx context.Context, moves []storage.Move) (int, error) {
	begun := 0
	large := make(chan struct{}, 2) // each holds several parts in memory
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(uploadsAtOnce)
	for i, move := range moves {
		if working.Err() != nil {
			break
		}
		if begun++; i > 0 {
			group.Go(func() error { return s.put(working, move, large) })
		} else if err := s.put(ctx, move, large); err != nil {
			return 1, err
		}
	}
	err := group.Wait()
	if begun < len(moves) {
		err = cmp.Or(err, context.Cause(ctx))
	}
	return begun, err
}

func (s stage) put(ctx context.Context, move storage.Move, large chan struct{}) error {
	file, err := os.Open(move.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	stat, err := file.Stat()
	if err != nil {
		return err
	}
	if stat.Size() > partBytes/4 {
		large <- struct{}{}
		defer func() { <-large }()
	}
	options := blob.WriterOptions{BufferSize: int(min(stat.Size()+1, partBytes)), IfNotExist: move.Replaces == ""}
	draft, err := s.bucket.upload(ctx, move.Name, options, move.Replaces)
	if err != nil {
		return err
	}
	if _, err := io.Copy(draft, file); err != nil {
		return errors.Join(err, draft.Discard())
	}
	return draft.Publish()
}
