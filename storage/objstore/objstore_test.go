package objstore

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob/s3blob"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/dataset"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/storagetest"
)

func TestStore(t *testing.T) {
	onEach(t, func(t *testing.T, bucket *Bucket, newDir func() string) {
		storagetest.TestStore(t, func(*testing.T) (storage.Store, string) { return bucket, newDir() })
	})
}

func TestDatasets(t *testing.T) {
	onEach(t, func(t *testing.T, bucket *Bucket, newDir func() string) {
		batchtest.TestDestination(t, func(t *testing.T) batch.Destination {
			t.Parallel()
			d, err := dataset.New(bucket, newDir(), dataset.Options{Formats: builtin.Registry()})
			must(t, err)
			return d
		})
	})
}

func TestClaims(t *testing.T) {
	bucket := fakeGCS(t)
	defer func(usual time.Duration) { lease = usual }(lease)
	lease = 100 * time.Millisecond
	dir := bucket.root() + "d"
	killed := claim{bucket: bucket, prefix: dir + "/_weft/lock.", id: wholeDir + ".killed"}
	must(t, killed.store(t.Context()))
	first, err := bucket.Lock(t.Context(), dir, "a")
	must(t, err)
	second, err := bucket.Lock(t.Context(), dir, "b")
	must(t, err)
	first()
	second()
	if _, err := bucket.Stat(t.Context(), dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a claim is left: %v", err)
	}
}

func TestCancelledUploadLeavesNoParts(t *testing.T) {
	bucket := minio(t)
	ctx, cancel := context.WithCancel(t.Context())
	draft, err := bucket.Create(ctx, bucket.root()+"large")
	must(t, err)
	_, err = draft.Write(make([]byte, 2*partBytes+1))
	cancel()
	must(t, errors.Join(err, draft.Discard()))
	uploads, err := clientOf(bucket.opened).ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: &bucket.url.Host, Prefix: new("large")})
	must(t, err)
	if _, err := bucket.Stat(t.Context(), bucket.root()+"large"); len(uploads.Uploads) > 0 || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%d uploads are left, and the object: %v", len(uploads.Uploads), err)
	}
}

func TestAzureNamesKeepPercentSigns(t *testing.T) {
	bucket := azurite(t)
	draft, err := bucket.Create(t.Context(), bucket.root()+"p=%44/a")
	must(t, err)
	must(t, draft.Publish())
	page, err := containerOf(object{Bucket: bucket.opened}).NewListBlobsFlatPager(nil).NextPage(t.Context())
	must(t, err)
	if name := *page.Segment.BlobItems[0].Name; name != "p=%44/a" {
		t.Errorf("other tools see %s", name)
	}
}

func TestMissingBucket(t *testing.T) {
	onEach(t, func(t *testing.T, existing *Bucket, _ func() string) {
		bucket, _ := connect(t, existing.url.Scheme)
		if _, err := bucket.Stat(t.Context(), bucket.root()+"a.csv"); err == nil || !strings.Contains(err.Error(), "bucket") || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	})
}

func TestPassingFaultsAreTemporary(t *testing.T) {
	const hangUp = 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(path.Base(r.URL.Path))
		if status == hangUp {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(status)
	}))
	defer server.Close()
	useS3(t, server.URL, "key", "secret")
	bucket, root := connect(t, "s3")
	impatient := s3.New(clientOf(root.Bucket).Options(), func(o *s3.Options) { o.Retryer = aws.NopRetryer{} })
	var err error
	bucket.opened, err = s3blob.OpenBucket(t.Context(), impatient, bucket.url.Host, nil)
	must(t, errors.Join(err, root.Close()))
	for status, want := range map[int]bool{hangUp: true, 503: true, 429: true, 403: false, 400: false} {
		_, err := bucket.Stat(t.Context(), bucket.root()+strconv.Itoa(status))
		var marked interface{ Temporary() bool }
		if !errors.As(err, &marked) || marked.Temporary() != want || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("status %d gave %v", status, err)
		}
	}
}

func TestNew(t *testing.T) {
	bucket, name, err := New("s3://b/day?/*.csv?region=eu-west-1", nil)
	if err != nil || name != "s3://b/day?/*.csv" || bucket.url.String() != "s3://b?region=eu-west-1" {
		t.Errorf("got %v and %s, %v", bucket, name, err)
	}
	for _, location := range []string{"s3://", "ftp://b/k", "s3://key:hunter2@b/k"} {
		if _, _, err := New(location, nil); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", location, err)
		}
	}
}
