//go:build unix

package faults_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/mysql"
	"github.com/weft-data/weft/connector/postgres"
	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/testenv"
	"github.com/weft-data/weft/storage/objstore"
)

// proxy returns a loopback address that leads to a server. A fault drops the connection.
func proxy(t *testing.T, in *injector, server string) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	var running sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	relay := func(call string, to, from net.Conn) {
		defer to.Close()
		defer context.AfterFunc(t.Context(), func() { from.Close() })()
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil || in.meet(call, server) != nil {
				return
			}
			if _, err := to.Write(buffer[:n]); err != nil {
				return
			}
		}
	}
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			upstream := must(net.Dial("tcp", server))
			running.Go(func() { relay("send", upstream, client) })
			running.Go(func() { relay("receive", client, upstream) })
		}
	})
	return listener.Addr().String()
}

func newName() string { return "weft" + strings.ToLower(rand.Text()[:12]) }

// inMinIO returns a new bucket. Every client gets its endpoint and credentials
// from the environment, so that none looks for the machine's own.
func inMinIO(t *testing.T) place {
	server, name := testenv.MinIO.URL(t), newName()
	secret, _ := server.User.Password()
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": "http://" + server.Host, "AWS_ENDPOINT_URL_S3": "http://" + server.Host, "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": server.User.Username(), "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	client := s3.NewFromConfig(must(config.LoadDefaultConfig(t.Context())), func(o *s3.Options) { o.UsePathStyle = true })
	must(client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name}))
	return openBucket(t, "s3://"+name+"/dir")
}

func openBucket(t *testing.T, location string) place {
	bucket, dir, err := objstore.New(location, nil)
	check(err)
	t.Cleanup(func() { check(bucket.Close()) })
	return place{bucket, dir}
}

func TestFaultsInAnObjectStore(t *testing.T) {
	t.Run("file", func(t *testing.T) {
		p := inMinIO(t)
		p.restore(t.Context(), state{"in.csv": "=" + string(lateFraction)})
		s := p.sweep(t, copyFile("in.csv", "out.parquet", false))
		s.manners = []manner{once, interrupt}
		s.run(t)
	})
	t.Run("dataset", func(t *testing.T) {
		s := datasetWrites["widen"].sweep(t, inMinIO(t), "parquet")
		s.manners, s.slow = []manner{once}, true
		s.run(t)
	})
}

func TestAnObjectStoreGoesAway(t *testing.T) {
	direct := inMinIO(t)
	direct.restore(t.Context(), state{"out.csv": "=old\n"})
	var flaky place
	s := direct.sweep(t, func(ctx context.Context, _ place) error {
		return perform(ctx, run.Job{Source: lateFraction, Sink: flaky.sink("out.csv")})
	})
	t.Setenv("AWS_ENDPOINT_URL_S3", "http://"+proxy(t, s.injector, testenv.MinIO.URL(t).Host))
	flaky = openBucket(t, direct.dir)
	// Only the answers get lost, since each fault costs the client's pauses between its attempts.
	s.calls, s.manners, s.remote = []string{"receive"}, []manner{lasting, interrupt}, true
	s.run(t)
}

// database is a server, with Weft's way to it and the driver's.
type database struct {
	server  testenv.Server
	open    func(string) (*sqldb.Database, error)
	connect func(*url.URL) (*sql.DB, error)
}

var databases = []database{
	{testenv.Postgres, postgres.Open, func(u *url.URL) (*sql.DB, error) { return sql.Open("pgx", u.String()) }},
	{testenv.MariaDB, mysql.Open, func(u *url.URL) (*sql.DB, error) {
		return sql.Open("mysql", u.User.String()+"@tcp("+u.Host+")"+u.Path)
	}},
}

// newTable returns the name of a table that is dropped after the test.
func (d database) newTable(t *testing.T) string {
	name, pool := newName(), must(d.connect(d.server.URL(t)))
	t.Cleanup(func() {
		_, err := pool.Exec("DROP TABLE IF EXISTS " + name)
		check(errors.Join(err, pool.Close()))
	})
	return name
}

func TestADatabaseGoesAway(t *testing.T) {
	scopes := map[string]batch.Scope{
		"replace": {Mode: batch.Replace},
		"upsert":  {Mode: batch.Upsert, Keys: []string{"k"}},
		"window":  batchtest.ScopeOf(t, "at:day", "", "2026-03-01..2026-03-02"),
	}
	for _, d := range databases {
		for name, scope := range scopes {
			if *thorough || name == "window" {
				t.Run(string(d.server)+" "+name, func(t *testing.T) { d.sweep(t, scope).run(t) })
			}
		}
	}
}

func (d database) sweep(t *testing.T, scope batch.Scope) sweep {
	watchLeaks(t)
	in, name, location := &injector{}, d.newTable(t), d.server.URL(t)
	direct := must(d.open(location.String())).Table("", name)
	location.Host = proxy(t, in, location.Host)
	flaky := must(d.open(location.String())).Table("", name)
	return sweep{
		injector: in, calls: []string{"send", "receive"}, manners: []manner{lasting, interrupt}, remote: true, slow: true,
		reset: func() {
			check(perform(t.Context(), run.Job{Source: numbered(6, 3, 1), Sink: direct, Scope: batch.Scope{Mode: batch.Replace, Keys: scope.Keys}}))
		},
		write: func(ctx context.Context) error {
			return perform(ctx, run.Job{Source: numbered(9, 3, 2), Sink: flaky, Scope: scope})
		},
		observe: func() state {
			_, rows := batchtest.Read(t, direct, batch.Request{})
			return state{name: strings.Join(slices.Sorted(slices.Values(rows)), "\n")}
		},
	}
}
