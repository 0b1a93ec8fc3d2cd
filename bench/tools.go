package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// weft runs `weft copy ARGS... OUTPUT`.
func (l *lab) weft(extension string, args ...string) contender {
	return l.weftAs("Weft", extension, args...)
}

func (l *lab) weftAs(name, extension string, args ...string) contender {
	c := l.writing(name, extension)
	c.command = slices.Concat([]string{l.weftPath, "copy"}, args, []string{c.output})
	return c
}

// duckdb writes the result of a query.
func (l *lab) duckdb(extension, query string) contender {
	c := l.writing("DuckDB", extension)
	c.command = []string{l.duckdbPath, "-c", copySQL(query, c.output)}
	return c
}

// python runs Polars or pyarrow through peers.py.
func (l *lab) python(name, extension, input string, args ...string) contender {
	c := l.writing(name, extension)
	c.command, c.selfTimed = append([]string{l.pythonPath, l.peersPath, strings.ToLower(name), input, c.output}, args...), true
	return c
}

func (l *lab) writing(name, extension string) contender {
	c := contender{name: name, output: l.output(strings.ReplaceAll(name, " ", "-") + "." + extension)}
	switch c.table = "'" + c.output + "'"; extension {
	case "arrow": // DuckDB cannot read it
		c.table = "'" + c.output + ".parquet'"
		c.convert = func() { execute(l.pythonPath, l.peersPath, "pyarrow", c.output, c.output+".parquet") }
	case "jsonl": // times stay text until they are cast, since a guessed layout fails on one without a fraction
		c.table = "read_json('" + c.output + "', timestampformat = 'never')"
	case "xlsx":
		c.table = ""
	}
	return c
}

// converters returns Weft and every peer that can convert input to the format.
func (l *lab) converters(input, extension string) []contender {
	tools := []contender{l.weft(extension, input)}
	from := filepath.Ext(input)
	if from != ".arrow" && strings.HasPrefix(extension, "json") {
		tools[0].typedLike = "'" + input + "'" // DuckDB reads ISO times in JSON as text
	}
	if from != ".arrow" && extension != "arrow" {
		tools = append(tools, l.duckdb(extension, "FROM '"+input+"'"))
	}
	if from == ".json" || extension == "json" {
		return tools // the others do not stream an array of records
	}
	tools = append(tools, l.python("Polars", extension, input))
	if extension != "jsonl" && !strings.Contains(input, "*") {
		tools = append(tools, l.python("pyarrow", extension, input))
	}
	return tools
}

func copySQL(query, output string) string {
	options := "FORMAT csv" // DuckDB takes the compression from the name
	switch filepath.Ext(output) {
	case ".parquet":
		options = "FORMAT parquet, COMPRESSION snappy"
	case ".jsonl":
		options = "FORMAT json"
	case ".json":
		options = "FORMAT json, ARRAY true"
	}
	return fmt.Sprintf("COPY (%s) TO '%s' (%s)", query, output, options)
}

// shell returns a command that runs a script with the given arguments as $1, $2 and so on.
func shell(script string, args ...string) []string {
	return append([]string{"bash", "-c", "set -o pipefail; " + script, "bash"}, args...)
}

// script runs what [shell] returns.
func script(text string, args ...string) {
	command := shell(text, args...)
	execute(command[0], command[1:]...)
}
