package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/format"
)

// readingOptions describes how files were saved.
func readingOptions() []document.Option {
	return []document.Option{
		{Name: "delimiter", Doc: "The character between values, or tab. Detected by default."},
		{Name: "quote", Doc: "The character around values, or none."},
		{Name: "escape", Doc: "The character before a quote inside a value. By default quotes are doubled."},
		{Name: "header_row", Doc: "The header's line, N, or its lines, N-M."},
		{Name: "no_header", Type: document.Bool, Doc: "The first row is data."},
		{Name: "skip_footer", Type: document.Count, Doc: "How many rows at the end are no data."},
		{Name: "range", Doc: "The cells to read, as in A5:F15."},
		{Name: "encoding", Doc: "The text's encoding, as in windows-1252. UTF-8 by default."},
		{Name: "decimal", Choices: []string{".", ","}, Doc: "The decimal mark."},
		{Name: "date_format", Doc: "How dates are written, as in %d/%m/%Y."},
		{Name: "nulls", List: true, Doc: "Spellings of null, in any column."},
		{Name: "ragged", Choices: []string{"pad"}, Doc: "Fill short rows with nulls."},
		{Name: "keep_empty_rows", Type: document.Bool, Doc: "Keep rows without values at the end of the file."},
		{Name: "text", Type: document.Bool, Doc: "Infer nothing: undeclared columns are text."},
		{Name: "sheet", Doc: "The sheet's name, or its position from 1."},
		{Name: "records", Doc: "The path of the array of records in a JSON document, as in data.items."},
	}
}

// readOptions gathers the values of [readingOptions].
func readOptions(options document.Node) format.ReadOptions {
	return format.ReadOptions{
		Delimiter:     options.Get("delimiter").Text,
		Quote:         options.Get("quote").Text,
		Escape:        options.Get("escape").Text,
		HeaderRow:     options.Get("header_row").Text,
		NoHeader:      options.Get("no_header").Bool(),
		SkipFooter:    options.Get("skip_footer").Int(),
		Range:         options.Get("range").Text,
		Encoding:      options.Get("encoding").Text,
		Decimal:       options.Get("decimal").Text,
		DateFormat:    options.Get("date_format").Text,
		Nulls:         options.Get("nulls").Texts(),
		PadRagged:     options.Get("ragged").Text == "pad",
		KeepEmptyRows: options.Get("keep_empty_rows").Bool(),
		Text:          options.Get("text").Bool(),
		Sheet:         options.Get("sheet").Text,
		Records:       options.Get("records").Text,
	}
}

// readingFormats names the built-in formats that each of [readingOptions] applies to.
func readingFormats() map[string][]string {
	delimited := []string{"csv", "tsv"}
	grids := []string{"csv", "tsv", "xlsx"}
	texts := []string{"csv", "tsv", "xlsx", "json", "jsonl", "rejects"}
	return map[string][]string{
		"delimiter": delimited, "quote": delimited, "escape": delimited,
		"header_row": grids, "no_header": grids, "skip_footer": grids, "range": grids, "ragged": grids, "keep_empty_rows": {"csv", "tsv", "xlsx", "jsonl"},
		"decimal": {"csv", "tsv", "xlsx", "rejects"}, "date_format": texts, "nulls": texts, "text": texts,
		"encoding": {"csv", "tsv", "json", "jsonl", "rejects"}, "sheet": {"xlsx"}, "records": {"json", "jsonl"},
	}
}

// checkApplies refuses the options that none of the named formats would read.
func checkApplies(options document.Node, formats []string) error {
	var errs []error
	for _, key := range unusedOptions(options, formats) {
		errs = append(errs, document.At(key, fmt.Errorf("applies to %s, not to %s", strings.Join(readingFormats()[key], ", "), formats[0])))
	}
	return errors.Join(errs...)
}

// unusedOptions returns the keys of the reading options that none of the formats reads.
// What a format from outside Weft reads is not known, so it takes them all.
func unusedOptions(options document.Node, formats []string) (keys []string) {
	builtIn := []string{"csv", "tsv", "json", "jsonl", "rejects", "parquet", "arrow", "arrows", "xlsx"}
	readers := readingFormats()
	for _, option := range options.Items {
		applies := func(name string) bool {
			return slices.Contains(readers[option.Key], name) || !slices.Contains(builtIn, name)
		}
		if readers[option.Key] != nil && option.Kind != document.NullKind && !slices.ContainsFunc(formats, applies) {
			keys = append(keys, option.Key)
		}
	}
	return keys
}
