package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

func (a *app) partitionsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "partitions DATASET",
		Short: "List partitions, their row counts and the gaps between them",
		Long: `List the partitions of a dataset or a table with their row counts, and the
periods that are missing between them. A table needs --partition.`,
		Example: `  weft partitions events/
  weft partitions sqlite:shop.db --table orders --partition at:month`,
		Args: arguments(1, 1, "one dataset or database"),
	}
	flags := addFlags(command, databaseFlags.only("table"), partitionFlags.only("partition", "tz"), runningFlags.only("quiet"))
	command.RunE = func(command *cobra.Command, args []string) error {
		t := a.translator(flags)
		if end, err := t.end("source", args[0], func(path string) bool { return t.isDirectory(command.Context(), path) }); err == nil && end.Get("type").Text == "file" {
			return exitWith(exitFailed, errors.New(args[0]+" is no dataset's directory and no database"))
		}
		job, err := a.inspect(command.Context(), flags, args, run.Discard{})
		if err != nil {
			return err
		}
		var list listing
		if _, err := a.execute(command.Context(), job, list.read); err != nil {
			return err
		}
		return exitWith(exitFailed, a.printListing(list, job.Quiet))
	}
	return command
}

type listing struct {
	scheme     partition.Scheme
	partitions []batch.Partition
}

func (l *listing) read(ctx context.Context, p *pipeline.Pipeline) (report pipeline.Report, err error) {
	destination, ok := p.Source.(batch.Destination)
	if !ok {
		return report, usageError("this source has no partitions")
	}
	if l.scheme = p.Scope.Scheme; l.scheme.IsZero() {
		if l.scheme, err = destination.Scheme(ctx); err != nil {
			return report, err
		}
	}
	if l.scheme.IsZero() {
		return report, errors.New("no partitioning is on record there: give --partition")
	}
	l.partitions, err = destination.Partitions(ctx, l.scheme)
	return report, err
}

func (a *app) printListing(l listing, quiet bool) error {
	names, counts := column{heading: []string{"partition"}}, column{heading: []string{"rows"}, right: true}
	add := func(name, count string) {
		names.cells, counts.cells = append(names.cells, name), append(counts.cells, count)
	}
	keys := make([]partition.Key, len(l.partitions))
	for i, stored := range l.partitions {
		keys[i] = stored.Key
	}
	gaps := l.scheme.Gaps(keys)
	var rows int64
	ahead := gaps
	for _, stored := range l.partitions {
		for ; len(ahead) > 0 && ahead[0].First.Compare(stored.Key) < 0; ahead = ahead[1:] {
			add(ahead[0].String(), "missing")
		}
		add(stored.Key.String(), strconv.FormatInt(stored.Rows, 10))
		rows += stored.Rows
	}
	_, err := printGrid(a.stdout, []column{names, counts}, 0)
	if err == nil && !quiet {
		a.say("%s by %s, %s, %s", countOf(int64(len(keys)), "partition"), l.scheme, countOf(rows, "row"), countOf(int64(len(gaps)), "gap"))
	}
	return err
}
