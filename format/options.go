package format

// ReadOptions says how an input was saved. Zero values mean "detect it", and a
// format ignores the options that it has no use for.
type ReadOptions struct {
	Delimiter string // one character, or "tab"
	Quote     string // one character, or "none"
	Escape    string // one character; by default a quote is escaped by doubling
	// HeaderRow is the header's line, "N", or its lines, "N-M", counted from 1.
	HeaderRow     string
	NoHeader      bool
	SkipFooter    int
	Range         string   // cells, as in "A5:F15"
	Encoding      string   // as in "windows-1252"; a byte order mark overrides it
	Decimal       string   // "." or ","
	DateFormat    string   // a strftime layout
	Nulls         []string // spellings of null, in any column
	PadRagged     bool     // fill short rows with nulls
	KeepEmptyRows bool
	Text          bool   // infer nothing: undeclared columns are text
	Sheet         string // a name, or a position counted from 1
	Records       string // the path of the array of records in a JSON document
	// ChunkBytes is how much text one worker parses at a time. It changes no result.
	ChunkBytes int
}

// WriteOptions says how to encode an output.
type WriteOptions struct {
	// Compression names a codec inside the format, as Parquet and Arrow have.
	Compression string
	Delimiter   string
	Sheet       string
	// Metadata goes into the file, in formats that have a place for it.
	Metadata map[string]string
}
