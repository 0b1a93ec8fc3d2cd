package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"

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
}}

// submissionFlags are for the backfill alone, and not for its workers.
var submissionFlags = flagGroup{temporalFlags.title, []flag{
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
