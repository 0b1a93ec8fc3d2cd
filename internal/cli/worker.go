package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/backfill/temporal"
)

var temporalFlags = flagGroup{"Temporal, whose own TEMPORAL_* variables and profiles also apply", []flag{
	{name: "temporal", value: "ADDRESS", usage: "the server, as HOST:PORT"},
	{name: "namespace", value: "NAME", usage: "the namespace (default \"default\")"},
	{name: "task-queue", value: "NAME", usage: fmt.Sprintf("where backfills and workers meet (default %q)", temporal.DefaultTaskQueue)},
	{name: "profile", value: "NAME", usage: "the profile in Temporal's configuration file"},
	{name: "api-key", value: "KEY", usage: "an API key; TEMPORAL_API_KEY keeps it out of the process list"},
	{name: "tls", usage: "encrypt, as an API key or any other TLS flag also does"},
	{name: "tls-cert-path", value: "FILE", usage: "the client's certificate"},
	{name: "tls-key-path", value: "FILE", usage: "the client's private key"},
	{name: "tls-ca-path", value: "FILE", usage: "the authority that signed the server's certificate"},
	{name: "tls-server-name", value: "NAME", usage: "the name in the server's certificate"},
	{name: "heartbeat-timeout", value: "DURATION", usage: fmt.Sprintf("how long a worker may be silent before its runs go to another (default %s)", temporal.DefaultHeartbeatTimeout)},
}}

func (values flagValues) connection() temporal.Connection {
	text := func(name string) string { return values.get(name).String() }
	return temporal.Connection{
		Address: text("temporal"), Namespace: text("namespace"), Profile: text("profile"), APIKey: text("api-key"), TLS: values.has("tls"),
		TLSCertPath: text("tls-cert-path"), TLSKeyPath: text("tls-key-path"), TLSCAPath: text("tls-ca-path"), TLSServerName: text("tls-server-name"),
	}
}

func (values flagValues) taskQueue() string {
	return cmp.Or(values.get("task-queue").String(), os.Getenv("TEMPORAL_TASK_QUEUE"), temporal.DefaultTaskQueue)
}

// submit hands the backfill to the workers and follows it. The job's variables
// and files are theirs, so none is looked for here.
func (b *backfiller) submit(ctx context.Context, selection backfill.Selection) (*backfill.Report, error) {
	if b.job.Pool.Parallel > temporal.MaxParallel {
		return nil, usageError("--parallel takes at most %d on Temporal", temporal.MaxParallel)
	}
	client, err := b.flags.connection().Dial(ctx, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	running, err := temporal.Submission{
		Config: b.job.Config, Selection: selection, Pool: b.job.Pool, TaskQueue: b.flags.taskQueue(), HeartbeatTimeout: b.heartbeat,
	}.Start(ctx, client)
	if err != nil {
		return nil, err
	}
	if !b.job.Config.Quiet {
		b.say("started workflow %s", running.WorkflowID)
		if !running.HasWorkers(ctx) {
			b.say("waiting for a worker: none polls the task queue %q yet, and weft worker starts one", b.flags.taskQueue())
		}
	}
	return running.Follow(ctx)
}

func (a *app) workerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "worker --root DIR",
		Short: "Run the partitions of backfills that were submitted to Temporal",
		Long: `Run the partitions of backfills that were submitted with --temporal, until
stopped. A job's variables are looked up in this process's environment. Its
relative paths start at the root, and no local path may leave it.`,
		Example: `  weft worker --root /srv/weft --temporal temporal.internal:7233
  TEMPORAL_PROFILE=prod weft worker --root /srv/weft --task-queue nightly --parallel 8`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	connecting := temporalFlags
	connecting.flags = connecting.flags[:len(connecting.flags)-1] // a backfill sets its own heartbeat timeout
	flags := addFlags(command, flagGroup{"Worker", []flag{
		{name: "root", value: "FILE", usage: "the `DIR` that holds every local file a job may use (required)"},
		{name: "parallel", value: "N", usage: fmt.Sprintf("runs at once (default %d)", backfill.DefaultParallel)},
	}}, runningFlags.only("threads", "quiet"), connecting)
	command.RunE = func(command *cobra.Command, _ []string) error { return a.work(command.Context(), flags) }
	return command
}

func (a *app) work(ctx context.Context, flags flagValues) (err error) {
	worker := temporal.Worker{Builder: a.builder, TaskQueue: flags.taskQueue(), Log: a.logRun(flags.has("quiet"))}
	threads := runtime.GOMAXPROCS(0)
	if err := errors.Join(flags.number("parallel", 1, &worker.Parallel), flags.number("threads", 1, &threads)); err != nil {
		return exitWith(exitUsage, err)
	}
	runtime.GOMAXPROCS(min(threads, maxThreads))
	if !flags.has("root") {
		return usageError("a worker needs --root, the directory that holds every local file a job may use")
	}
	if worker.Builder.Root, err = directory(flags.get("root").String()); err != nil {
		return exitWith(exitConfig, fmt.Errorf("--root: %w", err))
	}
	client, err := flags.connection().Dial(ctx, slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	if err != nil {
		return exitFor(err)
	}
	defer client.Close()
	if !flags.has("quiet") {
		a.say("worker %s takes runs from the task queue %q, under %s", temporal.Identity(), worker.TaskQueue, worker.Builder.Root)
	}
	return exitFor(worker.Run(ctx, client))
}

func directory(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is no directory", path)
	}
	return filepath.Abs(path)
}

// logRun prints failures and notices even when quiet, since they are nowhere else in full.
func (a *app) logRun(quiet bool) func(string, backfill.Result) {
	return func(workflowID string, result backfill.Result) {
		subject := strings.TrimSpace(workflowID + " " + result.Name())
		for _, notice := range result.Notices {
			a.say("%s: notice: %s", subject, notice.Message)
		}
		for line := range strings.Lines(result.Error) {
			a.say("%s: failed: %s", subject, strings.TrimSpace(line))
		}
		if !quiet && result.Error == "" && result.Partitions > 0 {
			a.say("%s: %s", subject, rowsOf(result.Counts))
		}
	}
}
