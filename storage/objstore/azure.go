package objstore

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	blobs "github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"gocloud.dev/blob"
	"gocloud.dev/blob/azureblob"
)

type azure struct{}

// azureFolder marks the blob that stands for a directory in a hierarchical namespace.
const azureFolder = "hdi_isfolder"

func (azure) open(ctx context.Context, location *url.URL) (*blob.Bucket, error) {
	options := &container.ClientOptions{ClientOptions: policy.ClientOptions{PerCallPolicies: []policy.Policy{keepPercent{}}}}
	if connection := os.Getenv("AZURE_STORAGE_CONNECTION_STRING"); connection != "" {
		client, err := container.NewClientFromConnectionString(connection, location.Host, options)
		if err != nil {
			return nil, err
		}
		return azureblob.OpenBucket(ctx, client, nil)
	}
	opener := azureblob.URLOpener{ServiceURLOptions: *azureblob.NewDefaultServiceURLOptions()}
	opener.MakeClient = func(service azureblob.ServiceURL, name azureblob.ContainerName) (*container.Client, error) {
		address, err := url.JoinPath(string(service), string(name))
		if err != nil {
			return nil, err
		}
		return azureClient(address, opener.ServiceURLOptions, options)
	}
	return opener.OpenBucketURL(ctx, location)
}

func azureClient(address string, service azureblob.ServiceURLOptions, options *container.ClientOptions) (*container.Client, error) {
	if key := os.Getenv("AZURE_STORAGE_KEY"); key != "" {
		credential, err := azblob.NewSharedKeyCredential(service.AccountName, key)
		if err != nil {
			return nil, err
		}
		return container.NewClientWithSharedKeyCredential(address, credential, options)
	}
	if service.SASToken != "" {
		return container.NewClientWithNoCredential(address, options)
	}
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, err
	}
	return container.NewClient(address, credential, options)
}

// keepPercent undoes gocloud.dev's private spelling of "%" in a blob's name.
// Hive directories are full of them, and other tools must see the same names.
type keepPercent struct{}

func (keepPercent) Do(request *policy.Request) (*http.Response, error) {
	const spelled = "__0x25__"
	address := request.Raw().URL
	address.RawPath = strings.ReplaceAll(address.EscapedPath(), spelled, "%25")
	address.Path = strings.ReplaceAll(address.Path, spelled, "%")
	address.RawQuery = strings.ReplaceAll(address.RawQuery, spelled, "%25")
	return request.Next()
}

func (azure) version(attributes *blob.Attributes) string { return attributes.ETag }

func ifMatch(version string) *azblob.AccessConditions {
	return &azblob.AccessConditions{ModifiedAccessConditions: &blobs.ModifiedAccessConditions{IfMatch: new(azcore.ETag(version))}}
}

func (azure) read(request asFunc, version string) {
	if options := (*azblob.DownloadStreamOptions)(nil); request(&options) {
		options.AccessConditions = ifMatch(version)
	}
}

func (azure) write(_ *blob.Bucket, request asFunc, version string) {
	if options := (*azblob.UploadStreamOptions)(nil); version != "" && request(&options) {
		options.AccessConditions = ifMatch(version)
	}
}
