package document_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weft-data/weft/document"
)

type reader func(io.Reader) (document.Node, error)

func asJSON(t *testing.T, read reader, text string) string {
	t.Helper()
	root, err := read(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	out, err := json.Marshal(root)
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestScalarsKeepTheirSpelling(t *testing.T) {
	for typed, want := range map[string]string{
		"010": `"010"`, "0x1F": `"0x1F"`, "1_000": `"1_000"`, "+49": `"+49"`, ".5": `".5"`, ".inf": `".inf"`,
		"no": `"no"`, "NO": `"NO"`, "TRUE": `"TRUE"`, "2026-03-14": `"2026-03-14"`, "12:30": `"12:30"`,
		"10": "10", "1.50": "1.50", "4400000000000000.07": "4400000000000000.07", "true": "true",
		`"10"`: `"10"`, "!!str 10": `"10"`, "~": "null", "": "null",
	} {
		want = `{"v":` + want + "}"
		got := asJSON(t, document.ReadYAML, "v: "+typed)
		if got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
		if again := asJSON(t, document.ReadJSON, got); again != want {
			t.Errorf("%s: through JSON got %s, want %s", typed, again, want)
		}
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const want = `{"a":"é","b":[1]}`
	for _, c := range []struct {
		read reader
		text string
	}{
		{document.ReadYAML, "a: é\nb:\n  - 1\n"},
		{document.ReadYAML, "---\na: é\nb: [1]\n---\n"},
		{document.ReadYAML, "{\n\t\"a\": \"é\",\n\t\"b\": [1]\n}"},
		{document.ReadJSON, "{\n\t\"a\": \"\\u00e9\",\n\t\"b\": [1]\n}\n"},
	} {
		windows := strings.ReplaceAll(c.text, "\n", "\r\n")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{c.text, windows, "\uFEFF" + windows, wide} {
			if got := asJSON(t, c.read, saved); got != want {
				t.Errorf("%q: got %s", saved, got)
			}
		}
	}
}

func TestAliasesAndMerges(t *testing.T) {
	got := asJSON(t, document.ReadYAML, "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nc: *a")
	if want := `{"a":{"x":1,"y":2},"b":{"y":3,"x":1},"c":{"x":1,"y":2}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for _, c := range []struct {
		read       reader
		text, want string
	}{
		{document.ReadYAML, "", "empty"},
		{document.ReadYAML, "# only a comment", "empty"},
		{document.ReadYAML, "a:\n  b: 1\n  b: 2", `line 3: duplicate key "b": it is already on line 2`},
		{document.ReadYAML, "a: 1\n---\nb: 1", "line 2: a second document"},
		{document.ReadYAML, "- a", "must be a mapping"},
		{document.ReadYAML, "2026: a", "the key 2026 is not a string"},
		{document.ReadYAML, "a: {{b}: 1}", "a key must be a string"},
		{document.ReadYAML, "a: !env HOME", "the tag !env"},
		{document.ReadYAML, "!x a: b", "not a string"},
		{document.ReadYAML, bomb, "aliases expand"},
		{document.ReadYAML, "a: &a [*a]", "nested more than 100"},
		{document.ReadYAML, "a: 1\nb: \"C:\\data\"", "line 2: found unknown escape"},
		{document.ReadYAML, "a:\n\tb: 1", "tab"},
		{document.ReadYAML, "a: 1\nb:\u00a02\nc: 3", "line 2: a non-breaking space"},
		{document.ReadYAML, "a: %d.%m", "in quotes"},
		{document.ReadYAML, "a: >=\nb: 1", "in quotes"},
		{document.ReadYAML, "a: >\nb: 1", "in quotes"},
		{document.ReadYAML, "a: *.csv", "in quotes"},
		{document.ReadYAML, "a: {b: in/{partition}.csv}", "in quotes"},
		{document.ReadYAML, "a: caf\xe9 x", "UTF-8"},
		{document.ReadYAML, "a: " + strings.Repeat("x", 4<<20), "4 MiB"},
		{document.ReadYAML, "a: [" + strings.Repeat("1,", 1<<20) + "]", "limit of 500000 values"},
		{document.ReadYAML, "a:\n" + strings.Repeat("-\n", 1<<20), "limit of 500000 values"},
		{document.ReadJSON, `{"a": [` + strings.Repeat("1,", 1<<19) + "1]}", "limit of 500000 values"},
		{document.ReadJSON, " ", "empty"},
		{document.ReadJSON, "{\"a\": 1,\n\"a\": 2}", `line 2: duplicate key "a"`},
		{document.ReadJSON, "{} {}", "a second document"},
		{document.ReadJSON, "[]", "must be a mapping"},
		{document.ReadJSON, `{"a": [1`, "unexpected"},
		{document.ReadJSON, "{\"a\": \"\xe9\"}", "UTF-8"},
		{document.ReadJSON, `{"a":` + strings.Repeat("[", 200), "nested more than 100"},
	} {
		_, err := c.read(strings.NewReader(c.text))
		if _, ok := errors.AsType[*document.Error](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestMistakesAreListedOnceAndWithinMeasure(t *testing.T) {
	_, err := document.ReadYAML(strings.NewReader("a: &a !t x\nb: [*a, *a]"))
	if want := "line 1: the tag !t is not allowed: if it is text, put it in quotes"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	root := document.Node{Kind: document.MappingKind}
	for i := range 5000 {
		root.Items = append(root.Items, document.Node{Key: fmt.Sprint("k", i), Line: i + 1})
	}
	problems := document.Descriptor{}.Validate(root)
	if last := problems[len(problems)-1]; len(problems) != 1001 || !strings.Contains(last.Message, "too many mistakes") {
		t.Errorf("got %d problems, and the last is %v", len(problems), last)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a: &a [1, {b: 010}]\nc: {<<: {d: *a}}")
	f.Add(`{"a": [null, true, 1e3, "x"]}`)
	f.Add("a: !!int\nb: !!bool x\nc: !!float ' 1'")
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []reader{document.ReadYAML, document.ReadJSON} {
			if _, err := read(strings.NewReader(text)); err != nil {
				continue
			}
			once := asJSON(t, read, text)
			if twice := asJSON(t, document.ReadJSON, once); twice != once {
				t.Errorf("%s became %s", once, twice)
			}
		}
	})
}
