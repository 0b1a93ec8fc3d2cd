package value_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft-data/weft/internal/value"
)

func FuzzAppendQuoted(f *testing.F) {
	for before := range 18 {
		for _, odd := range []string{"", `"`, `\`, "\n", "\x00", "\x1f", " ", "\x7f", "é", "良\r\t"} {
			f.Add(strings.Repeat("a", before) + odd + "bcdefghij"[:before/2])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		// What follows the text in its buffer must not matter.
		for _, after := range []string{"", `"""""""""`} {
			buffer := []byte(text + after)
			quoted := value.AppendQuoted(nil, buffer[:len(text):len(buffer)])
			var back string
			if err := json.Unmarshal(quoted, &back); err != nil || back != text {
				t.Errorf("%q became %s: %v", text, quoted, err)
			}
		}
	})
}
