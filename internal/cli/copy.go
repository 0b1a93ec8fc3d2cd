package cli

import (
	"github.com/spf13/cobra"
)

const locationsHelp = `A location is a path, a glob or a dataset's directory; - for standard input or
output; s3://, gs:// or azblob://; sqlite:PATH, postgres://, mysql:// or
bigquery://PROJECT/DATASET; or env:NAME for a URL held in a variable.`

func (a *app) copyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:        "copy SRC... DST",
		Short:      "Copy a table, all of it or nothing",
		SuggestFor: []string{"convert", "load", "import", "export"},
		Long: `Copy a table. Several sources are unioned by column name. After any failure the
destination holds what it held before.

` + locationsHelp,
		Example: `  weft copy orders.csv orders.parquet
  weft copy 'logs/*.jsonl.gz' - --where 'status >= 500' --select at,path
  weft copy orders.xlsx clean.parquet --schema orders.yaml --rejects bad.jsonl
  weft copy orders.csv env:WAREHOUSE_URL --table orders --mode upsert --key id
  weft copy events.jsonl events/ --partition at:day --window yesterday`,
		Args: arguments(2, -1, "a source and a destination (- is standard output)"),
	}
	flags := addFlags(command, a.readingFlags(), contractFlags, shapingFlags, databaseFlags, a.writingFlags(), partitionFlags, runningFlags)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, t, last := command.Context(), a.translator(flags), len(args)-1
		sink, err := t.sink(ctx, args[last])
		if err != nil {
			return err
		}
		job, err := t.configure(ctx, args[:last], sink)
		if err != nil {
			return err
		}
		return a.write(ctx, job)
	}
	return command
}

// arguments checks the number of arguments. A negative most sets no limit.
func arguments(least, most int, wanted string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return usageError("%s takes %s", command.Name(), wanted)
		}
		return nil
	}
}
