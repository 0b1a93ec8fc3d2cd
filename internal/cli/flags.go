package cli

import "slices"

// flag describes a flag that becomes part of a job's configuration.
type flag struct {
	name string
	// value names the flag's value in the help. A flag without one is a switch.
	value   string
	usage   string
	repeats bool
	choices []string // for completion
}

// flagGroup is the flags of one purpose.
type flagGroup struct {
	title string
	flags []flag
}

// only returns the group with just the named flags.
func (g flagGroup) only(names ...string) flagGroup {
	g.flags = slices.DeleteFunc(slices.Clone(g.flags), func(f flag) bool { return !slices.Contains(names, f.name) })
	return g
}

func (a *app) readingFlags() flagGroup {
	return flagGroup{"Reading", []flag{
		{name: "from", value: "FORMAT", usage: "the format, if the extension does not say", choices: a.builder.Catalog.Formats.Readable()},
		{name: "delimiter", value: "CHAR", usage: "the character between values, or tab", choices: delimiters},
		{name: "quote", value: "CHAR", usage: "the character around values, or none", choices: []string{"none"}},
		{name: "escape", value: "CHAR", usage: "the character before a quote inside a value"},
		{name: "header-row", value: "N[-M]", usage: "the line, or lines, of the header"},
		{name: "no-header", usage: "the first row is data"},
		{name: "skip-footer", value: "N", usage: "leave out the last N rows"},
		{name: "range", value: "A5:F15", usage: "read only these cells"},
		{name: "encoding", value: "NAME", usage: "the text's encoding, if it is not UTF-8",
			choices: []string{"utf-8", "utf-16le", "utf-16be", "windows-1250", "windows-1251", "windows-1252", "iso-8859-15", "shift_jis", "gbk"}},
		{name: "decimal", value: "CHAR", usage: "the decimal mark: . or ,", choices: []string{".", ","}},
		{name: "date-format", value: "LAYOUT", usage: "how dates are written, as in %d/%m/%Y", choices: []string{"%d/%m/%Y", "%m/%d/%Y"}},
		{name: "null", value: "TEXT", repeats: true, usage: "a spelling of null in any column (repeatable)"},
		{name: "ragged", value: "pad", usage: "fill short rows with nulls", choices: []string{"pad"}},
		{name: "keep-empty-rows", usage: "keep rows without values at the end of the file"},
		{name: "text", usage: "infer nothing: undeclared columns are text"},
		{name: "sheet", value: "NAME", usage: "the sheet's name, or its position from 1"},
		{name: "records", value: "PATH", usage: "the array of records in a JSON document, as in data.items"},
	}}
}

func (a *app) writingFlags() flagGroup {
	return flagGroup{"Writing", []flag{
		{name: "to", value: "FORMAT", usage: "the format, if the extension does not say", choices: a.builder.Catalog.Formats.Writable()},
		{name: "mode", value: "MODE", usage: "append, replace or upsert", choices: []string{"append", "replace", "upsert"}},
		{name: "key", value: "A,B", repeats: true, usage: "the columns that identify a row"},
		{name: "compression", value: "CODEC", usage: "zstd, gzip, snappy, lz4 or none", choices: []string{"zstd", "gzip", "snappy", "lz4", "none"}},
		{name: "to-delimiter", value: "CHAR", usage: "the character to write between values, or tab", choices: delimiters},
		{name: "to-sheet", value: "NAME", usage: "the name of the sheet to write"},
	}}
}

var (
	delimiters = []string{",", ";", "tab", "|"}

	contractFlags = flagGroup{"Contract", []flag{
		{name: "schema", value: "FILE", usage: "hold the rows to a schema file"},
		{name: "type", value: "COLUMN=TYPE", repeats: true, usage: "declare one column's type (repeatable)"},
		{name: "conform", value: "MODE", usage: "strict, or reconcile to convert exact values of another kind", choices: []string{"strict", "reconcile"}},
		{name: "extra", value: "drop|keep", usage: "what becomes of columns that the schema or table lacks", choices: []string{"drop", "keep"}},
		{name: "widen", usage: "change the destination's types where no value is lost"},
		{name: "rejects", value: "FILE", usage: "set bad rows aside in a JSON Lines file and go on"},
		{name: "max-rejects", value: "N|P%", usage: "fail when more rows than this are bad"},
	}}
	shapingFlags = flagGroup{"Shaping, in this order, with the contract after --rename", []flag{
		{name: "flatten", value: "DEPTH", usage: "turn the fields of structs into columns"},
		{name: "snake-case", usage: "spell column names in snake case"},
		{name: "rename", value: "OLD=NEW", repeats: true, usage: "rename a column (repeatable)"},
		{name: "where", value: "EXPR", repeats: true, usage: "keep the rows for which EXPR is true"},
		{name: "select", value: "A,B.C", repeats: true, usage: "keep these columns"},
		{name: "limit", value: "N", usage: "stop after N rows"},
	}}
	databaseFlags = flagGroup{"Databases", []flag{
		{name: "table", value: "[SCHEMA.]NAME", usage: "the table to read or write"},
		{name: "to-table", value: "[SCHEMA.]NAME", usage: "the table to write, if it is another one"},
		{name: "query", value: "SQL", usage: "read the result of a query"},
	}}
	partitionFlags = flagGroup{"Partitions", []flag{
		{name: "partition", value: "COLUMN[:PERIOD]", usage: "partition by value, or by hour, day, month or year"},
		{name: "window", value: "W", usage: "only these partitions: a key, FIRST..LAST, yesterday or last:N", choices: []string{"yesterday", "last:"}},
		{name: "tz", value: "ZONE", usage: "the zone in which instants fall into days (default UTC)"},
		{name: "allow-empty", usage: "let rows be replaced by none"},
	}}
	runningFlags = flagGroup{"Running", []flag{
		{name: "threads", value: "N", usage: "how many cores to use (default all)"},
		{name: "dry-run", usage: "show the schema and what would be replaced, and write nothing"},
		{name: "report", value: "FILE", usage: "write the counts and notices as JSON, also after a failure"},
		{name: "quiet", usage: "print no progress, notices or summary"},
	}}
)

// inspectingFlags are the flags of the commands that read and do not write.
func (a *app) inspectingFlags() []flagGroup {
	return []flagGroup{
		a.readingFlags(), contractFlags.only("schema", "type", "conform", "extra"),
		shapingFlags.only("flatten", "snake-case", "rename", "where", "select"),
		databaseFlags.only("table", "query"), partitionFlags.only("partition", "window", "tz"), runningFlags.only("threads", "quiet"),
	}
}
