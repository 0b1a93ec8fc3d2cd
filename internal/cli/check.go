package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/internal/run"
)

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check SRC...",
		Short: "Check a table against a schema, and sum up the failures",
		Long: `Read every row as a copy would, write no table, and sum up the bad rows by column.
A row counts under its first bad column. The exit code is 4 if any row is bad,
or more rows than --max-rejects allows.`,
		Example: `  weft check orders.csv --schema orders.yaml
  weft check 'in/*.csv' --schema orders.yaml --max-rejects 1% --rejects bad.jsonl`,
		Args: arguments(1, -1, "one or more sources"),
	}
	flags := addFlags(command, append(a.inspectingFlags(),
		shapingFlags.only("limit"), contractFlags.only("rejects", "max-rejects"), runningFlags.only("report"))...)
	command.RunE = func(command *cobra.Command, args []string) error {
		// Here alone a limit needs no rejects file, so it goes around the validator.
		limit := flags.get("max-rejects")
		allowed := limit.String()
		if _, err := run.ParseLimit(cmp.Or(allowed, "0")); err != nil {
			return usageError("--max-rejects: %w", err)
		}
		limit.given = nil
		job, err := a.inspect(command.Context(), flags, args, run.Discard{})
		if err != nil {
			return err
		}
		job.MaxRejects = allowed
		report, err := a.execute(command.Context(), job, checkIt)
		printing := a.printFailures(report.Failures)
		if err == nil && allowed == "" && report.RowsRejected > 0 {
			err = fmt.Errorf("%s of %s failed the check", grouped(report.RowsRejected), countOf(report.RowsRead, "row"))
		}
		if err == nil && !job.Quiet {
			a.say("checked %s: %s bad", countOf(report.RowsRead, "row"), grouped(report.RowsRejected))
		}
		if errors.Is(printing, errOutputClosed) {
			printing = nil // the verdict stands whether or not anyone reads the details
		}
		return exitWith(exitFailed, errors.Join(err, printing))
	}
	return command
}

func (a *app) printFailures(failures []run.Failure) error {
	var text strings.Builder
	for _, failure := range failures {
		place := "column " + strconv.Quote(failure.Column)
		if failure.Column == "" {
			place = "unreadable"
		}
		fmt.Fprintf(&text, "%s: %s\n  first: %s\n", safe(place), countOf(failure.Rows, "bad row"), safe(failure.First))
	}
	_, err := fmt.Fprint(a.stdout, text.String())
	return err
}
