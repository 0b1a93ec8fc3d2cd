package schemafile

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

// Write prints a schema as a schema file: one line for each column, with its
// remark as a comment.
func Write(w io.Writer, s schema.Schema) error {
	var text strings.Builder
	text.WriteString("columns:")
	if s.Len() == 0 {
		text.WriteString(" []")
	}
	for _, field := range s.Fields() {
		if _, err := schema.ParseType(field.Type.String()); err != nil {
			fmt.Fprintf(&text, "\n  # %s has the type %s, which cannot be declared", scalar(field.Name), comment(field.Type.String()))
			continue
		}
		fmt.Fprintf(&text, "\n  - {%s}", strings.Join(entries(field), ", "))
		if field.Remark != "" {
			fmt.Fprintf(&text, "  # %s", comment(field.Remark))
		}
	}
	_, err := fmt.Fprintln(w, text.String())
	return err
}

func entries(field schema.Field) []string {
	list := []string{"name: " + scalar(field.Name), "type: " + scalar(field.Type.String())}
	add := func(given bool, key, text string) {
		if given {
			list = append(list, key+": "+text)
		}
	}
	add(field.NotNull, "nullable", "false")
	add(field.Format != "", "format", scalar(field.Format))
	add(field.Zone != "", "tz", scalar(field.Zone))
	add(field.Truncate, "truncate", "true")
	if field.Default != nil {
		add(true, "default", string(value.AppendJSON(nil, field.Default)))
	}
	add(field.Description != "", "description", scalar(field.Description))
	return list
}

// scalar leaves a word bare if any YAML reader takes it as that word. Every escape
// that Go's quoting produces is YAML's too.
func scalar(text string) string {
	first, _ := utf8.DecodeRuneInString(text)
	isWord := unicode.IsLetter(first) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if isWord && !strings.EqualFold(text, "null") && !document.Of(text).IsBool() {
		return text
	}
	return strconv.Quote(text)
}

// comment keeps text from the input on its one line.
func comment(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// WriteJSON prints each column's name, type and nullability as one JSON object,
// which is a schema file too.
func WriteJSON(w io.Writer, s schema.Schema) error {
	type column struct {
		Name     string `json:"name"`
		Type     string `json:"type"`
		Nullable bool   `json:"nullable"`
	}
	columns := make([]column, s.Len())
	for i, field := range s.Fields() {
		columns[i] = column{field.Name, field.Type.String(), !field.NotNull}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string]any{"columns": columns})
}
