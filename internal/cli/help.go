package cli

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft-data/weft/internal/nearest"
)

// Version overrides the version in the build information:
//
//	go build -ldflags '-X github.com/weft-data/weft/internal/cli.Version=v1.0.0' ./cmd/weft
var Version string

func version() string {
	if info, ok := debug.ReadBuildInfo(); Version == "" && ok {
		return info.Main.Version
	}
	return Version
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version",
		Example:           "  weft version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintf(a.stdout, "weft %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return exitWith(exitFailed, err)
		},
	}
}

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
