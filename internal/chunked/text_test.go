package chunked_test

import (
	"io"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/internal/chunked"
)

func TestOnlyBadBytesArriveInvalid(t *testing.T) {
	const bad = "\xFF\xFF\xFF"
	for _, c := range []struct{ name, encoding, mark, raw, want string }{
		{"plain", "", "", "a\xE9\uFFFD", "a\xE9\uFFFD"},
		{"a mark overrides the name", "latin1", "\uFEFF", "é\uFFFD", "é\uFFFD"},
		{"little-endian", "", "\xFF\xFE", "a\x00\xFD\xFF\x3D\xD8\x00\xDE", "a\uFFFD😀"},
		{"big-endian", "", "\xFE\xFF", "\xFF\xFD\x00a", "\uFFFDa"},
		{"named", "utf-16le", "", "\xFD\xFFa\x00", "\uFFFDa"},
		{"a lone surrogate beside U+FFFD", "", "\xFF\xFE", "\x3D\xD8\xFD\xFF\x3D\xD8a\x00", bad + "\uFFFD" + bad + "a"},
		{"U+FFFD's bytes across two characters", "utf-16le", "", "\x00\xFD\xFF\xD8a\x00", "\uFD00" + bad + "a"},
		{"gb18030", "gb18030", "", "\x84\x31\xA4\x37a\xFF", "\uFFFDa" + bad},
		{"unassigned", "windows-1252", "", "\xE9\x81", "é" + bad},
	} {
		const repeats = 1500 // so that each case straddles the decoder's buffers
		named, err := chunked.Encoding(c.encoding)
		if err != nil {
			t.Fatal(err)
		}
		text, err := chunked.OpenText(t.Context(), batchtest.Input("in", []byte(c.mark+strings.Repeat(c.raw, repeats))), named)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(text); err != nil || string(got) != strings.Repeat(c.want, repeats) {
			t.Errorf("%s: got %.40q, %v; want %q", c.name, got, err, c.want)
		}
		text.Close()
	}
}
