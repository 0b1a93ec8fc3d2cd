package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft-data/weft/internal/nearest"
)

// addHelp gives cobra's own commands examples, and lists flags by purpose.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  weft help copy"
			command.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			command.Example = "  source <(weft completion bash)\n  weft completion fish > ~/.config/fish/completions/weft.fish"
			command.RunE = func(*cobra.Command, []string) error { return usageError("name a shell: bash, zsh, fish or powershell") }
		}
	}
	plain := root.UsageFunc()
	root.SetUsageFunc(func(command *cobra.Command) error {
		if command.HasSubCommands() {
			return plain(command)
		}
		text := "Usage:\n  " + command.UseLine() + "\n"
		if command.HasExample() {
			text += "\nExamples:\n" + command.Example + "\n"
		}
		_, err := fmt.Fprint(command.OutOrStderr(), text+flagUsages(command.Flags()))
		return err
	})
}

func flagUsages(flags *pflag.FlagSet) string {
	const helpWidth = 100
	var titles []string
	groups := map[string]*pflag.FlagSet{}
	flags.SortFlags = false
	flags.VisitAll(func(f *pflag.Flag) {
		title := "Other"
		if own, ok := f.Value.(*flagValue); ok {
			title = own.group
		}
		if groups[title] == nil {
			titles, groups[title] = append(titles, title), &pflag.FlagSet{}
		}
		groups[title].AddFlag(f)
	})
	var text strings.Builder
	for _, title := range titles {
		fmt.Fprintf(&text, "\n%s:\n%s", title, groups[title].FlagUsagesWrapped(helpWidth))
	}
	// pflag spells an optional value as if it could follow a space.
	return strings.Replace(text.String(), " DEPTH[=true]", "[=DEPTH]     ", 1)
}

// suggestFlag adds the nearest flag to the error about an unknown one.
func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name := unknown.GetSpecifiedName()
	if advice := flagAdvice(command, name); advice != "" {
		return fmt.Errorf("%w; %s", err, advice)
	}
	if slices.ContainsFunc(command.Root().Commands(), func(other *cobra.Command) bool { return other.Flag(name) != nil }) {
		return fmt.Errorf("--%s does not apply to %s", name, command.CommandPath())
	}
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if near := nearest.Name(name, names); near != "" {
		return fmt.Errorf("%w; did you mean --%s?", err, near)
	}
	return err
}

// flagAdvice answers the flags that other tools have taught people.
func flagAdvice(command *cobra.Command, typed string) string {
	for _, known := range []struct{ typed, needs, advice string }{
		{"o out output dest destination", "to", "the destination is the last argument"},
		{"i in input source", "from", "the source is the first argument"},
		{"f format input-format output-format", "to", "--from and --to name the formats"},
		{"f format input-format", "from", "--from names the format"},
		{"d sep separator", "delimiter", "did you mean --delimiter?"},
		{"skip skip-rows skiprows", "header-row", "--header-row names the header's line"},
		{"columns fields", "select", "did you mean --select?"},
		{"filter", "where", "did you mean --where?"},
		{"sql", "query", "did you mean --query?"},
		{"timezone", "tz", "did you mean --tz?"},
		{"force overwrite replace append upsert", "mode", "--mode takes append, replace or upsert"},
		{"n rows", "limit", "did you mean --limit?"},
		{"limit lines 1 2 3 4 5 6 7 8 9", "rows", "-n says how many rows, as in -n 5"},
		{"from to start end since until date", "window", "--window names the partitions, as in 2026-03-01..2026-03-31"},
	} {
		if command.Flag(known.needs) != nil && slices.Contains(strings.Fields(known.typed), typed) {
			return known.advice
		}
	}
	return ""
}
