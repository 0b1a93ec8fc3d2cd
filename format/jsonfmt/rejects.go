package jsonfmt

import (
	"bytes"
	"encoding/json"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/chunked"
	"github.com/weft-data/weft/internal/jsoncol"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

const mendAdvice = `; mend the line so that its "record" is a JSON object by column name, as in "record":{"id":"7","name":"Ada"}`

// commaMark ends up in each line of a rejects file whose source may have decimal commas.
var commaMark = []byte(`"decimal_comma":true`)

// isReject reports whether a line is one that a rejects file would have.
func isReject(line []byte) bool {
	var reject struct{ Error, Record json.RawMessage }
	return bytes.HasPrefix(line, []byte(`{"source":`)) && json.Unmarshal(line, &reject) == nil && reject.Error != nil && reject.Record != nil
}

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
		Column string
		Record json.RawMessage
	}
	if json.Unmarshal(line, &reject) != nil || reject.Record == nil {
		return chunked.RawRecord(line)
	}
	if mended := inlined(reject.Record); mended[0] == '{' {
		reject.Record = mended
	}
	return inlineCells(reject.Record, reject.Column, request)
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

// inlineCells opens the strings that hold the JSON text of a nested column. In a
// json column a string is a value, unless it is the mended cell that failed.
func inlineCells(record json.RawMessage, failed string, request batch.Request) json.RawMessage {
	if record[0] != '{' {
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
		if d := request.Declarations(nil, []string{key.(string)})[0]; d != nil && (d.Type.Kind.IsNested() || d.Type.Kind == schema.JSON && key == failed) {
			end := tokens.InputOffset()
			opened = append(append(opened, record[copied:end-int64(len(cell))]...), inlined(cell)...)
			copied = end
		}
	}
	return append(opened, record[copied:]...)
}
