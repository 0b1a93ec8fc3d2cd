package objstore

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/fsouza/fake-gcs-server/fakestorage"

	"github.com/weft-data/weft/internal/testenv"
	"github.com/weft-data/weft/storage"
)

// Every client here gets a loopback endpoint and dummy credentials from the
// environment, so that none looks for the machine's own.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect returns a bucket of a new name, which the caller still has to create.
func connect(t *testing.T, scheme string) (*Bucket, object) {
	bucket, name, err := New(scheme+"://weft-"+strings.ToLower(rand.Text()), nil)
	must(t, err)
	t.Cleanup(func() { must(t, bucket.Close()) })
	root, err := bucket.locate(t.Context(), name)
	must(t, err)
	return bucket, root
}

func useS3(t *testing.T, endpoint, key, secret string) {
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_ENDPOINT_URL_S3": endpoint, "AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret,
		"AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_REGION": "", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}

func minio(t *testing.T) *Bucket {
	server := testenv.MinIO.URL(t)
	secret, _ := server.User.Password()
	useS3(t, "http://"+server.Host, server.User.Username(), secret)
	bucket, root := connect(t, "s3")
	_, err := clientOf(root.Bucket).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket.url.Host})
	must(t, err)
	return bucket
}

func containerOf(root object) (client *container.Client) {
	root.As(&client)
	return client
}

func azurite(t *testing.T) *Bucket {
	server := testenv.Azurite.URL(t)
	key, _ := server.User.Password()
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", fmt.Sprintf(
		"AccountName=%s;AccountKey=%s;BlobEndpoint=http://%s%s", server.User.Username(), key, server.Host, server.Path))
	bucket, root := connect(t, "azblob")
	_, err := containerOf(root).Create(t.Context(), nil)
	must(t, err)
	return bucket
}

func fakeGCS(t *testing.T) *Bucket {
	server, err := fakestorage.NewServerWithOptions(fakestorage.Options{Scheme: "http", Host: "127.0.0.1", PublicHost: "127.0.0.1", Writer: io.Discard})
	must(t, err)
	t.Cleanup(server.Stop)
	t.Setenv("STORAGE_EMULATOR_HOST", strings.TrimPrefix(server.URL(), "http://"))
	bucket, _ := connect(t, "gs")
	server.CreateBucketWithOpts(fakestorage.CreateBucketOpts{Name: bucket.url.Host})
	return bucket
}

// onEach runs a test on each service. newDir returns a directory that does not exist yet.
func onEach(t *testing.T, test func(t *testing.T, bucket *Bucket, newDir func() string)) {
	for name, start := range map[string]func(*testing.T) *Bucket{"s3": minio, "azblob": azurite, "gs": fakeGCS} {
		t.Run(name, func(t *testing.T) {
			bucket := start(t)
			test(t, bucket, func() string { return storage.Join(bucket.root(), rand.Text()) })
		})
	}
}
