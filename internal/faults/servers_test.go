//go:build unix

package faults_test

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weft-data/weft/format"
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
	for name, job := range map[string]func(direct, flaky place) run.Job{
		"writing": func(_, flaky place) run.Job { return run.Job{Source: lateFraction, Sink: flaky.sink("out.csv")} },
		"reading": func(direct, flaky place) run.Job {
			return run.Job{Source: flaky.source("in.csv", format.ReadOptions{}), Sink: direct.sink("out.csv")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			direct := inMinIO(t)
			direct.restore(t.Context(), state{"in.csv": "=" + string(numbered(10_000, 3, 1)), "out.csv": "=old\n"})
			var flaky place
			s := direct.sweep(t, func(ctx context.Context, _ place) error { return perform(ctx, job(direct, flaky)) })
			t.Setenv("AWS_ENDPOINT_URL_S3", "http://"+proxy(t, s.injector, testenv.MinIO.URL(t).Host))
			t.Setenv("AWS_MAX_ATTEMPTS", "1") // saves the client's pauses
			flaky = openBucket(t, direct.dir)
			s.calls, s.manners, s.remote = []string{"send", "receive"}, []manner{lasting, interrupt}, direct.dir
			s.run(t)
		})
	}
}
