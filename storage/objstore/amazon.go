package objstore

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"
)

type amazon struct{}

func (amazon) open(ctx context.Context, location *url.URL) (*blob.Bucket, error) {
	endpoint := cmp.Or(location.Query().Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
	compatible := endpoint != "" && !strings.Contains(endpoint, ".amazonaws.com")
	opener := &s3blob.URLOpener{}
	configured, err := opener.OpenBucketURL(ctx, location)
	if err != nil {
		return nil, err
	}
	defer configured.Close()
	client := s3.New(clientOf(configured).Options(), func(o *s3.Options) {
		o.Logger = logging.Nop{} // it would warn on standard error of each ranged read
		o.Region = cmp.Or(o.Region, "us-east-1")
		if compatible && !location.Query().Has("use_path_style") {
			o.UsePathStyle = true // few other stores have a host name for each bucket
		}
	})
	return s3blob.OpenBucket(ctx, client, location.Host, &opener.Options)
}

func clientOf(bucket *blob.Bucket) (client *s3.Client) {
	bucket.As(&client)
	return client
}

func (amazon) version(attributes *blob.Attributes) string { return attributes.ETag }

func (amazon) read(request asFunc, version string) {
	if input := (*s3.GetObjectInput)(nil); request(&input) {
		input.IfMatch = &version
	}
}

func (amazon) write(bucket *blob.Bucket, request asFunc, version string) {
	if input := (*transfermanager.UploadObjectInput)(nil); version != "" && request(&input) {
		input.IfMatch = &version
	}
	if manager := (*transfermanager.Client)(nil); request(&manager) {
		client := clientOf(bucket)
		*manager = *transfermanager.New(client, func(o *transfermanager.Options) {
			o.RequestChecksumCalculation = client.Options().RequestChecksumCalculation
			o.PartSizeBytes, o.Concurrency = partBytes, partsAtOnce
			// Without time of its own, a cancelled upload cannot remove its parts.
			o.FailTimeout = 10 * time.Second
		})
	}
}
