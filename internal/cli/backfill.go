package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/backfill/temporal"
	"github.com/weft-data/weft/schemafile"
)

var backfillFlags = flagGroup{"Backfill", []flag{
	{name: "window", value: "W", repeats: true, usage: "the partitions: a key, FIRST..LAST, yesterday or last:N (repeatable)", choices: []string{"yesterday", "last:"}},
	{name: "missing", usage: "run only the partitions that the destination lacks"},
	{name: "chunk", value: "N", usage: "partitions in one run (default 1)"},
	{name: "parallel", value: "N", usage: fmt.Sprintf("runs at once (default %d, or %d on Temporal)", backfill.DefaultParallel, temporal.DefaultParallel)},
	{name: "retries", value: "N", usage: fmt.Sprintf("repeats of a run after a passing fault (default %d)", backfill.DefaultRetries)},
	{name: "timeout", value: "DURATION", usage: "the longest that one attempt may take, as in 10m"},
}}

func (a *app) backfillCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backfill FILE --window W",
		Short: "Run a pipeline file once for each partition of a window",
		Long: `Run a pipeline file once for each partition of a window, several at a time. A
partition that fails stops no other: the end lists the failures and prints the
command that reruns them. With --temporal, workers on other machines do the runs.`,
		Example: `  weft backfill events.yaml --window 2025-01-01..2025-12-31
  weft backfill events.yaml --window 2025 --missing --parallel 8
  weft backfill events.yaml --window last:90 --temporal temporal.internal:7233`,
		Args:              arguments(1, 1, "one pipeline file"),
		ValidArgsFunction: pipelineFiles,
	}
	own := addFlags(command, backfillFlags)
	settings := addFlags(command, contractFlags.only("widen", "rejects", "max-rejects"), a.writingFlags().only("mode"),
		partitionFlags.only("allow-empty"), runningFlags)
	remote := addFlags(command, temporalFlags, submissionFlags)
	command.RunE = func(command *cobra.Command, args []string) error {
		b := &backfiller{app: a, file: args[0], flags: slices.Concat(own, settings, remote)}
		if err := b.configure(command.Context(), settings, remote); err != nil {
			return err
		}
		return b.run(command.Context())
	}
	return command
}

// backfiller is one backfill command.
type backfiller struct {
	*app
	file      string
	flags     flagValues
	job       backfill.Job
	selection backfill.Selection
	heartbeat time.Duration
}

func (b *backfiller) configure(ctx context.Context, settings, remote flagValues) error {
	var pool backfill.Pool
	if err := errors.Join(
		b.flags.number("chunk", 1, &pool.Chunk), b.flags.number("parallel", 1, &pool.Parallel), b.flags.number("retries", 0, &pool.Retries),
		b.flags.duration("timeout", &pool.Timeout), b.flags.duration("heartbeat-timeout", &b.heartbeat),
	); err != nil {
		return exitWith(exitUsage, err)
	}
	if b.flags.has("retries") && pool.Retries == 0 {
		pool.Retries = backfill.NoRetries
	}
	for _, value := range remote {
		if value.given != nil && !remote.has("temporal") {
			return usageError("--%s needs --temporal", value.name)
		}
	}
	job, err := b.load(ctx, b.file, settings)
	if err != nil {
		return err
	}
	if !job.Quiet {
		pool.Progress = b.showResult
	}
	b.job = backfill.Job{Builder: b.builder, Config: job, Pool: pool}
	b.selection = backfill.Selection{Windows: b.flags.get("window").given, Now: time.Now(), Missing: b.flags.has("missing")}
	if b.selection.Windows == nil && job.Window != "" {
		b.selection.Windows = []string{job.Window}
	}
	switch {
	case b.selection.Windows == nil:
		return usageError("a backfill needs --window, as in --window 2026-01-01..2026-03-31")
	case job.DryRun && remote.has("temporal"):
		return usageError("a dry run is made here, so it takes no --temporal")
	case !job.Scheme.IsZero():
		_, err = job.Scheme.ParseWindows(b.selection.Windows, b.selection.Now)
	}
	return exitWith(exitUsage, err)
}

func (b *backfiller) run(ctx context.Context) error {
	useThreads(b.job.Config.Threads)
	if b.job.Config.DryRun {
		return exitFor(b.dryRun(ctx))
	}
	file, err := b.createReport(ctx)
	if err != nil {
		return exitWith(exitFailed, err)
	}
	runner, start := b.job.Run, time.Now()
	if b.flags.has("temporal") {
		runner = b.submit
	}
	report, err := runner(ctx, b.selection)
	if report != nil {
		err = b.conclude(ctx, report, err, time.Since(start))
	}
	return exitFor(errors.Join(err, b.publish(file, report, err)))
}

func exitFor(err error) error {
	if errors.Is(err, backfill.ErrConfig) {
		return exitWith(exitConfig, err)
	}
	return exitWith(exitFailed, err)
}

// dryRun prints a schema file, with the rest of the plan as comments.
func (b *backfiller) dryRun(ctx context.Context) error {
	plan, err := b.job.Plan(ctx, b.selection)
	if err != nil {
		return err
	}
	by, window, err := plan.Parse()
	if err != nil {
		return err
	}
	runs := slices.Collect(b.job.Pool.Units(by.Scheme, window))
	text := fmt.Sprintf("# Dry run: nothing was written. The backfill would write %s in %s", countOf(int64(len(window)), "partition"), countOf(int64(len(runs)), "run"))
	if len(window) == 0 {
		_, err := fmt.Fprintln(b.stdout, text+".")
		return err
	}
	if _, err := fmt.Fprintf(b.stdout, "%s: %s.\n", text, safe(strings.Join(plan.Pending, ", "))); err != nil {
		return err
	}
	preview, err := b.job.Preview(ctx, plan)
	if err != nil {
		return err
	}
	return schemafile.Write(b.stdout, preview.Schema)
}
