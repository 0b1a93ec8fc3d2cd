package objstore

import (
	"context"
	"net/url"
	"os"
	"strconv"

	gcs "cloud.google.com/go/storage"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"gocloud.dev/gcp"
)

type google struct{}

// open finds the credentials itself, because gocloud.dev reports their absence
// on standard output, where the data goes.
func (google) open(ctx context.Context, location *url.URL) (*blob.Bucket, error) {
	opener := gcsblob.URLOpener{Client: gcp.NewAnonymousHTTPClient(gcp.DefaultTransport())}
	anonymous, _ := strconv.ParseBool(location.Query().Get("anonymous")) // the opener reports a bad value
	if !anonymous && os.Getenv("STORAGE_EMULATOR_HOST") == "" {
		credentials, err := gcp.DefaultCredentials(ctx)
		if err != nil {
			return nil, err
		}
		opener.TokenSource = gcp.CredentialsTokenSource(credentials)
		if opener.Client, err = gcp.NewHTTPClient(gcp.DefaultTransport(), opener.TokenSource); err != nil {
			return nil, err
		}
	}
	return opener.OpenBucketURL(ctx, location)
}

func (google) version(attributes *blob.Attributes) string {
	var native gcs.ObjectAttrs
	attributes.As(&native)
	return strconv.FormatInt(native.Generation, 10)
}

// read asks for the stored bytes, which the service would otherwise unzip.
func (google) read(request asFunc, version string) {
	generation, err := strconv.ParseInt(version, 10, 64)
	if handle := (**gcs.ObjectHandle)(nil); err == nil && request(&handle) {
		*handle = (*handle).Generation(generation).ReadCompressed(true)
	}
}

func (google) write(_ *blob.Bucket, request asFunc, version string) {
	generation, err := strconv.ParseInt(version, 10, 64)
	if handle := (**gcs.ObjectHandle)(nil); err == nil && request(&handle) {
		*handle = (*handle).If(gcs.Conditions{GenerationMatch: generation})
	}
}
