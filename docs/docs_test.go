// Package docs_test holds the manual to the product: its commands run, its Go
// snippets are lines of compiled code, and its links lead somewhere.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft-data/weft/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"weft": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

// sources returns the text of the repository's files with an extension, by path from its root.
func sources(t *testing.T, extension string) map[string]string {
	root, found := os.DirFS(".."), map[string]string{}
	must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata" || name == "dist"):
			err = fs.SkipDir
		case path.Ext(name) == extension:
			var text []byte
			text, err = fs.ReadFile(root, name)
			found[name] = string(text)
		}
		return err
	}))
	return found
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fence matches a code block. One under the line <!-- not run: REASON --> is left alone.
var fence = regexp.MustCompile("(?ms)^(<!-- not run: [^\n]+ -->\n)?```(\\w*)\n(.*?)^```$")

func blocks(page string, languages ...string) (found []string) {
	for _, match := range fence.FindAllStringSubmatch(page, -1) {
		if match[1] == "" && slices.Contains(languages, match[2]) {
			found = append(found, match[3])
		}
	}
	return found
}

// workspace returns a directory that holds a copy of examples/.
func workspace(t *testing.T) string {
	root := t.TempDir()
	must(t, os.CopyFS(filepath.Join(root, "examples"), os.DirFS("../examples")))
	return root
}

// namedFile matches a YAML block whose first line is a comment with a file's name.
var namedFile = regexp.MustCompile(`^# (\S+\.yaml)\n`)

func writeNamedFiles(t *testing.T, page, dir string) {
	for _, block := range blocks(page, "yaml") {
		if name := namedFile.FindStringSubmatch(block); name != nil {
			must(t, os.WriteFile(filepath.Join(dir, name[1]), []byte(block), 0o666))
		}
	}
}

// statements returns Go text line by line, without comments and alignment.
func statements(text string) (lines []string) {
	for line := range strings.Lines(text) {
		code, _, _ := strings.Cut(" "+strings.Join(strings.Fields(line), " "), " //")
		if code = strings.TrimSpace(code); code != "" {
			lines = append(lines, code)
		}
	}
	return lines
}

// inOrder reports whether code has all of a snippet's lines. It may have others
// between them, such as the checks of errors.
func inOrder(snippet, code []string) bool {
	for _, line := range snippet {
		at := slices.Index(code, line)
		if at < 0 {
			return false
		}
		code = code[at+1:]
	}
	return true
}

func TestSnippetsAreCompiledCode(t *testing.T) {
	var files [][]string
	for _, text := range sources(t, ".go") {
		files = append(files, statements(text))
	}
	for name, page := range sources(t, ".md") {
		for _, block := range blocks(page, "go") {
			snippet := statements(block)
			if !slices.ContainsFunc(files, func(code []string) bool { return inOrder(snippet, code) }) {
				t.Errorf("%s: no Go file has these lines; put them in snippets_test.go:\n%s", name, block)
			}
		}
	}
}

// anchors returns the fragments that GitHub gives a page's headings.
func anchors(page string) (found []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(fence.ReplaceAllString(page, ""), -1) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return found
}

func TestLinksResolve(t *testing.T) {
	code, link := regexp.MustCompile("`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	pages := sources(t, ".md")
	for name, page := range pages {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(fence.ReplaceAllString(page, ""), ""), -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			if _, err := os.Stat(filepath.Join("..", target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, target)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", name, anchor, target)
			}
		}
	}
}
