package jsonfmt

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/internal/jsoncol"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

const mendAdvice = `; mend the line so that its "record" is a JSON object by column name, as in "record":{"id":"7","name":"Ada"}`

// typedExtensions mark the sources whose strings are never the text of another value.
var typedExtensions = []string{"json", "jsonl", "ndjson", "parquet", "arrow", "arrows", "feather"}

// unwrapRejects replaces each line of a rejects file by its record. It takes over
// padded and returns another pooled, padded text with the same line breaks.
func unwrapRejects(padded []byte, request batch.Request) []byte {
	defer vector.Free(padded)
	text := padded[:len(padded)-jsoncol.Padding]
	var records []byte
	for at := 0; at < len(text); {
		start := skipSpace(text, at)
		end := lineEnd(text, start)
		records = append(records, text[at:start]...)
		if at = end; start < end {
			records = append(records, recordOf(text[start:end], request)...)
		}
	}
	records = append(records, make([]byte, jsoncol.Padding)...)
	return append(vector.Alloc(len(records))[:0], records...)
}

// recordOf returns a line's record, or else a JSON string of the text that still
// has to be mended.
func recordOf(line []byte, request batch.Request) []byte {
	var reject struct {
		Source string
		Record json.RawMessage
	}
	if json.Unmarshal(line, &reject) != nil || reject.Record == nil {
		return rawRecord(line)
	}
	if mended := inlined(reject.Record); mended[0] == '{' {
		reject.Record = mended
	}
	if extension, _ := format.Extension(reject.Source); slices.Contains(typedExtensions, extension) {
		return reject.Record
	}
	return inlineCells(reject.Record, request)
}

// inlined returns the JSON that a string holds, or else the value itself.
func inlined(value json.RawMessage) json.RawMessage {
	var text string
	var compact bytes.Buffer
	if json.Unmarshal(value, &text) != nil || json.Compact(&compact, []byte(text)) != nil {
		return value
	}
	return compact.Bytes()
}

// inlineCells opens the cells that hold the JSON text of a nested or json column,
// in a record that is all strings and nulls, as those from CSV are.
func inlineCells(record json.RawMessage, request batch.Request) json.RawMessage {
	var cells map[string]*string
	if record[0] != '{' || json.Unmarshal(record, &cells) != nil {
		return record
	}
	var opened []byte
	copied := int64(0)
	tokens := json.NewDecoder(bytes.NewReader(record))
	_, err := tokens.Token()
	for err == nil && tokens.More() {
		key, _ := tokens.Token() // the record was found valid above
		var cell json.RawMessage
		err = tokens.Decode(&cell)
		if d := request.Declarations(nil, []string{key.(string)})[0]; d != nil && (d.Type.Kind.IsNested() || d.Type.Kind == schema.JSON) {
			end := tokens.InputOffset()
			opened = append(append(opened, record[copied:end-int64(len(cell))]...), inlined(cell)...)
			copied = end
		}
	}
	return append(opened, record[copied:]...)
}
