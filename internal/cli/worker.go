package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/backfill/temporal"
)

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
	flags := addFlags(command, flagGroup{"Worker", []flag{
		{name: "root", value: "FILE", usage: "the `DIR` that holds every local file a job may use (required)"},
		{name: "parallel", value: "N", usage: fmt.Sprintf("runs at once (default %d)", backfill.DefaultParallel)},
	}}, runningFlags.only("threads", "quiet"), temporalFlags)
	command.RunE = func(command *cobra.Command, _ []string) error { return a.work(command.Context(), flags) }
	return command
}

func (a *app) work(ctx context.Context, flags flagValues) (err error) {
	worker := temporal.Worker{Builder: a.builder, TaskQueue: flags.taskQueue(), Log: a.logRun(flags.has("quiet"))}
	var threads int
	if err := errors.Join(flags.number("parallel", 1, &worker.Parallel), flags.number("threads", 1, &threads)); err != nil {
		return exitWith(exitUsage, err)
	}
	useThreads(threads)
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
