package objstore

import (
	"context"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"gocloud.dev/blob"

	"github.com/weft-data/weft/storage"
)

// lease is how long a claim lasts unless it is renewed.
var lease = 30 * time.Second

const wholeDir = "all"

// Lock implements [storage.Store]. A writer stores an empty object as its claim
// and then lists all claims. Listings are consistent, so of two rivals at least
// one sees the other, withdraws and tries again. Ages are by the store's clock.
func (b *Bucket) Lock(ctx context.Context, dir, part string) (func(), error) {
	const longestPause = 2 * time.Second
	c := claim{bucket: b, prefix: storage.Join(dir, storage.PrivateDir, "lock."), part: wholeDir}
	if part != "" {
		c.part = fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(part)))
	}
	c.id = c.part + "." + rand.Text()
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, longestPause) {
		won, err := c.try(ctx)
		if won {
			return c.keep(ctx), nil
		}
		if c.withdraw(ctx, c.id); err != nil {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(mathrand.N(pause)):
		}
	}
}

type claim struct {
	bucket           *Bucket
	prefix, part, id string
}

func (c claim) store(ctx context.Context) error {
	draft, err := c.bucket.upload(ctx, c.prefix+c.id, blob.WriterOptions{BufferSize: 1}, "")
	if err != nil {
		return err
	}
	return draft.Publish()
}

// withdraw ignores a failure, after which the claim lapses.
func (c claim) withdraw(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = c.bucket.Remove(ctx, c.prefix+id)
}

func (c claim) try(ctx context.Context) (bool, error) {
	if err := c.store(ctx); err != nil {
		return false, err
	}
	var claims []*blob.ListObject
	for found, err := range c.bucket.objects(ctx, c.prefix, "") {
		if err != nil {
			return false, err
		}
		claims = append(claims, found)
	}
	own := slices.IndexFunc(claims, func(found *blob.ListObject) bool { return found.Key == c.id })
	if own < 0 {
		return false, fmt.Errorf("cannot lock: the store does not list %s, which was just written", c.prefix+c.id)
	}
	for i, other := range claims {
		switch part, _, _ := strings.Cut(other.Key, "."); {
		case claims[own].ModTime.Sub(other.ModTime) > lease:
			c.withdraw(ctx, other.Key)
		case i != own && (part == c.part || part == wholeDir || c.part == wholeDir):
			return false, nil
		}
	}
	return true, nil
}

// keep renews the claim until the function that it returns is called.
func (c claim) keep(ctx context.Context) (release func()) {
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(lease / 5):
				_ = c.store(ctx) // should the claim lapse, conditional uploads still protect the files
			}
		}
	})
	return func() {
		close(done)
		renewing.Wait()
		c.withdraw(ctx, c.id)
	}
}
