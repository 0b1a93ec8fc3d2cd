// Package bigquery reads Google BigQuery tables and queries, and writes tables.
// Every write goes the same way: into one Parquet file, and from there through a
// load job, so that the table changes all at once or not at all.
package bigquery

import (
	"context"
	"fmt"
	"regexp"
	"sync"
	"time"

	bq "cloud.google.com/go/bigquery"
	"google.golang.org/api/option"
)

// patience bounds each short call, since the client retries an outage for ever.
const patience = 2 * time.Minute

// Dataset is a BigQuery dataset, which must exist. It is safe for concurrent use.
type Dataset struct {
	project, name string
	options       []option.ClientOption

	mu     sync.Mutex
	client *bq.Client
}

var (
	projectName = regexp.MustCompile(`^([a-z0-9.-]+:)?[a-z0-9-]+$`)
	datasetName = regexp.MustCompile(`^\w+$`)
)

// Open returns a dataset of the project that also runs the jobs. It connects at
// first use, by default with Google's application default credentials.
func Open(project, dataset string, options ...option.ClientOption) (*Dataset, error) {
	switch {
	case !projectName.MatchString(project):
		return nil, fmt.Errorf("%q is no project ID, which has only lower-case letters, digits and hyphens", project)
	case !datasetName.MatchString(dataset):
		return nil, fmt.Errorf("%q is no dataset name, which has only letters, digits and underscores", dataset)
	}
	return &Dataset{project: project, name: dataset, options: options}, nil
}

// String returns the dataset as the command line spells it.
func (d *Dataset) String() string { return "bigquery://" + d.project + "/" + d.name }

// Close releases the client.
func (d *Dataset) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	client := d.client
	if d.client = nil; client == nil {
		return nil
	}
	return client.Close()
}

// connection is a client whose jobs run where its dataset lies.
type connection struct {
	client  *bq.Client
	dataset *bq.Dataset
}

func (d *Dataset) connect(ctx context.Context) (connection, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.client == nil {
		// The credentials keep this context, and outlive the call.
		client, err := bq.NewClient(context.WithoutCancel(ctx), d.project, d.options...)
		if err != nil {
			return connection{}, err
		}
		// Outside the US and the EU, a job cannot be looked up without its location.
		metadata, err := briefly(ctx, client.Dataset(d.name).Metadata)
		if err != nil {
			_ = client.Close() // the first error is the one to tell
			return connection{}, err
		}
		client.Location, d.client = metadata.Location, client
	}
	return connection{d.client, d.client.Dataset(d.name)}, nil
}

func briefly[T any](ctx context.Context, call func(context.Context) (T, error)) (T, error) {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	return call(ctx)
}
