package cli

import (
	"github.com/spf13/cobra"

	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/schemafile"
)

func (a *app) schemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:        "schema SRC...",
		Short:      "Print a table's columns as a schema file",
		SuggestFor: []string{"describe", "infer", "info"},
		Long: `Print a table's columns as a schema file, for --schema. Every row counts towards
the types, and a comment says why a column is text.`,
		Example: `  weft schema orders.csv > orders.yaml
  weft schema 'logs/*.jsonl' --json
  weft schema sqlite:shop.db --table orders`,
		Args: arguments(1, -1, "one or more sources"),
	}
	flags := addFlags(command, a.inspectingFlags()...)
	asJSON := command.Flags().Bool("json", false, "print names, types and nullability as JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		job, err := a.inspect(command.Context(), flags, args, run.Discard{})
		if err != nil {
			return err
		}
		report, err := a.execute(command.Context(), job, planIt)
		if err != nil {
			return err
		}
		write := schemafile.Write
		if *asJSON {
			write = schemafile.WriteJSON
		}
		return exitWith(exitFailed, write(a.stdout, report.Schema))
	}
	return command
}
