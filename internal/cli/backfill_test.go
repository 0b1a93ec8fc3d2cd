//go:build unix && !nocloud

package cli

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/backfill/temporal"
	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/internal/testenv"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
	"github.com/weft-data/weft/schema"
)

// site is a PostgreSQL schema with 60 days of events, a MinIO bucket and a task queue.
type site struct {
	*testing.T
	name, dir, temporal string
	db                  *sql.DB
}

const sixtyDays = "2026-01-01..2026-03-01"

func newSite(t *testing.T) *site {
	s := &site{T: t, name: "weft" + strings.ToLower(rand.Text()), dir: t.TempDir(), temporal: testenv.Temporal.Address(t)}
	postgres, minio := testenv.Postgres.URL(t), testenv.MinIO.URL(t)
	postgres.RawQuery += "&options=-csearch_path%3D" + s.name
	secret, _ := minio.User.Password()
	for name, value := range map[string]string{
		"EVENTS_URL": postgres.String(), "TEMPORAL_ADDRESS": s.temporal, "TEMPORAL_TASK_QUEUE": s.name,
		"AWS_ENDPOINT_URL": "http://" + minio.Host, "AWS_ENDPOINT_URL_S3": "http://" + minio.Host, "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": minio.User.Username(), "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	settings, err := awsconfig.LoadDefaultConfig(t.Context())
	s.must(err)
	_, err = s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = true }).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &s.name})
	s.must(err)
	s.db, err = sql.Open("pgx", postgres.String())
	s.must(err)
	t.Cleanup(func() {
		defer s.db.Close()
		s.exec("DROP SCHEMA " + s.name + " CASCADE")
	})
	// The scale of amount grows with the days, so their schema has to be settled.
	s.exec("CREATE SCHEMA " + s.name + `; CREATE TABLE events AS
		SELECT id, timestamptz '2026-01-01 00:00Z' + id * interval '15 min' AS at, round(id / 7.0, id / 2000) AS amount, nullif(md5(id::text), md5('9')) AS note
		FROM generate_series(0, 60 * 96 - 1) AS id`)
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) exec(statement string) {
	s.Helper()
	_, err := s.db.Exec(statement)
	s.must(err)
}

func (s *site) job(file, source, sink string) {
	text := fmt.Sprintf("version: 1\npartition: {column: at, every: day}\nsource: {type: sql, connection_url_env: EVENTS_URL, %s}\nsink: {%s}\n", source, sink)
	s.must(os.WriteFile(filepath.Join(s.dir, file), []byte(text), 0o666))
}

func (s *site) start(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(s.Context(), "weft", args...)}
	p.Dir, p.Stderr = s.dir, &p.stderr
	if args[0] == "backfill" && strings.Contains(fmt.Sprint(args), "--temporal") {
		p.Env = append(os.Environ(), "EVENTS_URL=") // only workers need it
	}
	s.must(p.Start())
	s.Cleanup(func() { _ = p.Wait() })
	return p
}

func (s *site) expect(p *process, code int) {
	s.Helper()
	if _ = p.Wait(); p.ProcessState.ExitCode() != code {
		s.Fatalf("%v ended with %v, want %d:\n%s", p.Args, p.ProcessState, code, &p.stderr)
	}
}

func (s *site) print(args ...string) string {
	s.Helper()
	command := exec.Command("weft", args...)
	command.Dir, command.Stderr = s.dir, s.Output()
	out, err := command.Output()
	s.must(err)
	return string(out)
}

// expectAsOneRun compares a destination, row for row, with a single local run over the window.
func (s *site) expectAsOneRun(window string, rows int, destination ...string) {
	s.Helper()
	single := s.TempDir()
	const query = "SELECT * FROM events WHERE at >= :window_start AND at < :window_end ORDER BY id"
	s.print("copy", "env:EVENTS_URL", single, "--query", query, "--partition", "at:day", "--window", window, "-q")
	got, want := s.print(append([]string{"copy", "-q"}, append(destination, "-")...)...), s.print("copy", "-q", single, "-")
	if got != want || strings.Count(got, "\n") != 1+rows {
		s.Errorf("got %d lines:\n%.500s\nwant %d:\n%.500s", strings.Count(got, "\n"), got, strings.Count(want, "\n"), want)
	}
}

// gatedJob writes job.yaml, whose runs from 31 January on wait in the database
// until open is called. await returns once so many of them do.
func (s *site) gatedJob() (await func(runs int), open func()) {
	lock := mathrand.Int32()
	s.job("job.yaml", fmt.Sprintf(`query: "SELECT events.* FROM events,
		(SELECT CASE WHEN :window_start >= timestamptz '2026-01-31 00:00Z' THEN pg_advisory_xact_lock_shared(%d)::text END OFFSET 0) AS gate
		WHERE at >= :window_start AND at < :window_end ORDER BY id"`, lock), "type: dataset, path: 's3://"+s.name+"/events'")
	gate, err := s.db.BeginTx(s.Context(), nil)
	s.must(err)
	_, err = gate.Exec("SELECT pg_advisory_xact_lock($1)", lock)
	s.must(err)
	return func(runs int) {
		for waiting, deadline := 0, time.Now().Add(2*time.Minute); waiting < runs; time.Sleep(20 * time.Millisecond) {
			s.must(s.db.QueryRow("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND objid = $1 AND NOT granted", lock).Scan(&waiting))
			if time.Now().After(deadline) {
				s.Fatalf("%d runs reached the gate, want %d", waiting, runs)
			}
		}
	}, func() { s.must(gate.Rollback()) }
}

func TestBackfillSurvivesAKilledWorker(t *testing.T) {
	s := newSite(t)
	await, open := s.gatedJob()
	doomed, survivor := s.start("worker", "--root", t.TempDir(), "--parallel", "2"), s.start("worker", "--root", t.TempDir(), "--parallel", "2")
	submitted := s.start("backfill", "job.yaml", "--window", sixtyDays, "--temporal", s.temporal, "--heartbeat-timeout", "4s")
	await(4) // so each worker is in the middle of two runs
	s.must(doomed.Process.Kill())
	open()
	s.expect(submitted, 0)
	if said := submitted.stderr.String(); !strings.Contains(said, "[60/60]") || !strings.Contains(said, "wrote 5,760 rows to 60 partitions") {
		t.Errorf("the command said:\n%s", said)
	}
	s.expectAsOneRun(sixtyDays, 5760, "s3://"+s.name+"/events")
	s.must(survivor.Process.Signal(syscall.SIGTERM))
	s.expect(survivor, 0)
}

func TestInterruptedBackfillResumes(t *testing.T) {
	s := newSite(t)
	await, open := s.gatedJob()
	stopped := s.start("backfill", "job.yaml", "--window", sixtyDays)
	await(backfill.DefaultParallel)
	s.must(stopped.Process.Signal(os.Interrupt))
	s.expect(stopped, exitInterrupted)
	if said := stopped.stderr.String(); !strings.Contains(said, "\n  weft backfill job.yaml --window 2026-01-31..2026-03-01\n") {
		t.Errorf("the command said:\n%s", said)
	}
	open()
	s.expect(s.start("backfill", "job.yaml", "--window", sixtyDays, "--missing"), 0)
	s.expectAsOneRun(sixtyDays, 5760, "s3://"+s.name+"/events")
}

func TestAPasswordIsNeverSubmitted(t *testing.T) {
	s := newSite(t)
	s.job("job.yaml", "table_name: events", fmt.Sprintf("type: sql, table_name: copied, url: %q", os.Getenv("EVENTS_URL")))
	s.expect(s.start("backfill", "job.yaml", "--window", sixtyDays, "--temporal", s.temporal), exitConfig)
}

// zombie makes the first attempt at a sink deaf to its context, and holds its
// commit back until that of the retry begins.
type zombie struct {
	attempts  atomic.Int32
	retrying  chan struct{}
	committed chan error
}

type zombieSink struct {
	batch.Sink
	*zombie
}

func (z zombieSink) Begin(ctx context.Context, columns schema.Schema, scope batch.Scope) (batch.Tx, error) {
	tx, err := z.Sink.Begin(context.WithoutCancel(ctx), columns, scope)
	return zombieTx{tx, z.zombie}, err
}

type zombieTx struct {
	batch.Tx
	*zombie
}

func (z zombieTx) Write(ctx context.Context, key partition.Key, rows batch.Batch) error {
	return z.Tx.Write(context.WithoutCancel(ctx), key, rows)
}

func (z zombieTx) Commit(ctx context.Context) error {
	switch z.attempts.Add(1) {
	case 1:
		<-z.retrying
		err := z.Tx.Commit(context.WithoutCancel(ctx))
		z.committed <- err
		return err
	case 2:
		close(z.retrying)
	}
	return z.Tx.Commit(ctx)
}

func (z *zombie) haunt(catalog *pipeline.Catalog, typ string) error {
	entry, _ := catalog.Sinks.Lookup(typ)
	build := entry.Build
	entry.Type, entry.Build = "zombie_"+typ, func(ctx context.Context, env *pipeline.Env, options document.Node) (batch.Sink, error) {
		sink, err := build(ctx, env, options)
		return zombieSink{sink, z}, err
	}
	return catalog.Sinks.Register(entry)
}

func TestAnAttemptThatOutlivesItsTimeoutCommitsBesideItsRetry(t *testing.T) {
	const day = "2026-01-02"
	s := newSite(t)
	client, err := temporal.Connection{Address: s.temporal}.Dial(t.Context(), slog.New(slog.DiscardHandler))
	s.must(err)
	defer client.Close()
	builder, running := pipeline.Builder{Catalog: newCatalog(), Root: s.dir}, map[string]*temporal.Running{}
	zombies := map[string]*zombie{}
	for typ, options := range map[string]string{"dataset": "path: 's3://" + s.name + "/events'", "sql": "connection_url_env: EVENTS_URL, table_name: copied"} {
		zombies[typ] = &zombie{retrying: make(chan struct{}), committed: make(chan error, 1)}
		s.must(zombies[typ].haunt(builder.Catalog, typ))
		s.job("job.yaml", "table_name: events", "type: zombie_"+typ+", "+options)
		job, err := builder.Load(t.Context(), "job.yaml")
		s.must(err)
		running[typ], err = temporal.Submission{
			Config: job, Selection: backfill.Selection{Windows: []string{day}}, TaskQueue: s.name, Pool: backfill.Pool{Timeout: 2 * time.Second, Retries: 10},
		}.Start(t.Context(), client)
		s.must(err)
	}
	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	working.Go(func() {
		if err := (temporal.Worker{Builder: builder, TaskQueue: s.name}).Run(ctx, client); err != nil {
			t.Error(err)
		}
	})
	for typ, workflow := range running {
		report, err := workflow.Follow(ctx)
		s.must(err)
		s.must(report.Err())
		s.must(<-zombies[typ].committed)
		if report.RowsWritten != 96 {
			t.Errorf("%s: counted %d rows", typ, report.RowsWritten)
		}
	}
	s.expectAsOneRun(day, 96, "s3://"+s.name+"/events")
	s.expectAsOneRun(day, 96, "env:EVENTS_URL", "--query", "SELECT * FROM copied ORDER BY id")
}
