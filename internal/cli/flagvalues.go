package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft-data/weft/document"
)

// flagValue is what the command line gave for one flag.
type flagValue struct {
	flag
	group string
	given []string
	off   bool // a switch was given as false
	used  bool // it has found its place in the configuration
}

func (v *flagValue) String() string { return strings.Join(v.given, ",") }

func (v *flagValue) Type() string {
	if v.value == "" {
		return "bool"
	}
	return v.value
}

func (v *flagValue) Set(text string) error {
	switch {
	case v.value == "" && !document.Of(text).IsBool():
		return errors.New("it takes no value")
	case text == "" && v.name != "null":
		return errors.New("the value is empty") // as an unset shell variable leaves it
	case v.given != nil && !v.repeats && v.given[0] != text:
		return errors.New("it was already given")
	case v.value == "" && !document.Of(text).Bool():
		v.off = true
	case v.given == nil || v.repeats:
		v.given = append(v.given, text)
	}
	return nil
}

// flagValues holds a command's job flags in the order of its help.
type flagValues []*flagValue

func addFlags(command *cobra.Command, groups ...flagGroup) flagValues {
	var values flagValues
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		at := slices.IndexFunc(args, func(arg string) bool { return document.Of(arg).Int() > 0 })
		if at >= 0 && values.get("flatten").String() == "true" {
			return usageError("%s would be a file's name: a depth is written --flatten=%[1]s", args[at])
		}
		return nil
	}
	for _, group := range groups {
		for _, f := range group.flags {
			value := &flagValue{flag: f, group: group.title}
			values = append(values, value)
			added := command.Flags().VarPF(value, f.name, map[string]string{"quiet": "q"}[f.name], f.usage)
			if f.value == "" || f.name == "flatten" {
				added.NoOptDefVal = "true"
			}
			if f.value != "FILE" {
				_ = command.RegisterFlagCompletionFunc(f.name, cobra.FixedCompletions(f.choices, cobra.ShellCompDirectiveNoFileComp)) // the flag was just added
			}
		}
	}
	return values
}

// get returns a flag's value. One that the command lacks was not given.
func (values flagValues) get(name string) *flagValue {
	if at := slices.IndexFunc(values, func(v *flagValue) bool { return v.name == name }); at >= 0 {
		return values[at]
	}
	return &flagValue{}
}

func (values flagValues) has(name string) bool { return values.get(name).given != nil }

// take returns what was given for a flag and marks it as used.
func (values flagValues) take(name string) []string {
	value := values.get(name)
	value.used = true
	return value.given
}

// number reads a flag, if it was given.
func (values flagValues) number(name string, least int, into *int) (err error) {
	const most = 100_000
	if !values.has(name) {
		return nil
	}
	if *into, err = strconv.Atoi(values.get(name).String()); err != nil || *into < least || *into > most {
		return fmt.Errorf("--%s takes a whole number from %d to %d", name, least, most)
	}
	return nil
}

// duration reads a flag, if it was given.
func (values flagValues) duration(name string, into *time.Duration) (err error) {
	if !values.has(name) {
		return nil
	}
	if *into, err = time.ParseDuration(values.get(name).String()); err != nil || *into <= 0 {
		return fmt.Errorf("--%s takes a length of time, such as 90s, 10m or 2h", name)
	}
	return nil
}
