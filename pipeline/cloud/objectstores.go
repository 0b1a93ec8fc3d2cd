package cloud

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/objstore"
)

func registerObjectStores(catalog *pipeline.Catalog) error {
	return catalog.Storages.Register(
		objectStore("s3", "Amazon S3, or a store that speaks its protocol.",
			document.Option{Name: "region", Doc: "The bucket's region. By default the AWS configuration says."},
			document.Option{Name: "endpoint", Type: document.URL, Doc: "The URL of a store other than Amazon's."}),
		objectStore("gs", "Google Cloud Storage."),
		objectStore("azblob", "Azure Blob Storage."),
	)
}

// objectStore takes the settings that its URLs take as a query.
func objectStore(scheme, doc string, settings ...document.Option) pipeline.Entry[pipeline.Storage] {
	bucket := document.Option{Name: "bucket", Doc: "The bucket or container of paths that are no URLs."}
	build := func(_ context.Context, env *pipeline.Env, options document.Node) (pipeline.Storage, error) {
		query := url.Values{}
		for _, setting := range settings {
			if options.Has(setting.Name) {
				query.Set(setting.Name, options.Get(setting.Name).Text)
			}
		}
		return func(_ context.Context, path string) (storage.FileSystem, string, error) {
			_, place, isURL := strings.Cut(path, "://")
			if !isURL && !options.Has(bucket.Name) {
				return nil, "", fmt.Errorf("%s is no URL, so its storage needs a bucket", path)
			}
			if !isURL {
				place = storage.Join(options.Get(bucket.Name).Text, strings.TrimPrefix(path, "/"))
			}
			opened, name, err := objstore.New(scheme+"://"+place, query)
			if err != nil {
				return nil, "", err
			}
			env.Own(opened)
			return opened, name, nil
		}, nil
	}
	return pipeline.Entry[pipeline.Storage]{
		Type: scheme, Doc: doc, Options: append([]document.Option{bucket}, settings...),
		Build: build,
	}
}
