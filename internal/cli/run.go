package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/storage/local"
)

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a pipeline file",
		Long:  "Run a pipeline file, in YAML or JSON. A flag overrides the file's own setting.",
		Example: `  weft run nightly.yaml
  weft run nightly.yaml --window 2026-03-14 --dry-run`,
		Args:              arguments(1, 1, "one pipeline file"),
		ValidArgsFunction: pipelineFiles,
	}
	flags := addFlags(command, contractFlags.only("widen", "rejects", "max-rejects"), a.writingFlags().only("mode"),
		partitionFlags.only("window", "allow-empty"), runningFlags)
	command.RunE = func(command *cobra.Command, args []string) error {
		job, err := a.load(command.Context(), args[0], flags)
		if err != nil {
			return err
		}
		return a.write(command.Context(), job)
	}
	return command
}

var pipelineFiles = cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)

// load reads a pipeline file, lets flags override it, and validates the result.
func (a *app) load(ctx context.Context, path string, flags flagValues) (*config.Config, error) {
	root, err := config.Loader{Files: local.FileSystem{Base: a.builder.Root}}.Load(ctx, path)
	if err != nil {
		return nil, exitWith(exitConfig, err)
	}
	t := a.translator(flags)
	sink := t.component("sink", root.Get("sink").Get("type").Text, t.validator.Sinks)
	if sink.descriptor.Type != "" {
		sink.Node = root.Get("sink")
		sink.move("mode", "widen", "allow-empty")
		root = root.With("sink", sink.Node)
	}
	job, err := t.validate(path, t.withSettings(root))
	if err != nil {
		return nil, errors.Join(err, a.builder.CheckSchemaFiles(ctx, root))
	}
	return job, t.refuseUnused(sink)
}

func (a *app) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate FILE",
		Short: "Check a pipeline file without running it",
		Long: `List every mistake in a pipeline file and in the schema files that it names. No
source or destination is touched. An unset environment variable is only pointed
out, so that a file can be checked where its secrets are not.`,
		Example:           "  weft validate nightly.yaml",
		Args:              arguments(1, 1, "one pipeline file"),
		ValidArgsFunction: pipelineFiles,
		RunE: func(command *cobra.Command, args []string) error {
			job, err := a.load(command.Context(), args[0], nil)
			if err == nil {
				err = a.builder.Verify(command.Context(), job)
			}
			if err != nil {
				return exitWith(exitConfig, err)
			}
			if unset := a.builder.Preflight(job); unset != nil {
				for line := range strings.SplitSeq(unset.Error(), "\n") {
					a.say("notice: %s", line)
				}
			}
			a.say("%s is valid", args[0])
			return nil
		},
	}
}
