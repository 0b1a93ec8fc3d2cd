package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"
	"pgregory.net/rapid"

	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/pipeline"
)

// onTerminal returns the program as it is on a terminal of the given width.
func onTerminal(t *testing.T, width int) (*app, *strings.Builder) {
	t.Helper()
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stderr.Close() })
	screen := &strings.Builder{}
	a := &app{console: &console{stdout: &terminalWriter{out: screen}, stderr: stderr, width: width}}
	a.builder = pipeline.Builder{Catalog: newCatalog(), Stdin: strings.NewReader("k,v\n\x1b[2J\u202e,é\n"), Stdout: a.stdout}
	return a, screen
}

func TestTerminalGetsOnlyText(t *testing.T) {
	for flags, want := range map[string]string{
		"--to tsv": "k\tv\n\\x1b[2J\\u202e\té\n", "--to parquet": "", "--to csv.gz": "", "--compression zstd": "",
	} {
		a, screen := onTerminal(t, 80)
		root := a.rootCommand()
		root.SetArgs(strings.Fields("copy - - --from csv " + flags))
		err := root.ExecuteContext(t.Context())
		if refused := err != nil && strings.Contains(err.Error(), "binary"); screen.String() != want || refused != (want == "") {
			t.Errorf("%s: got %q, %v", flags, screen, err)
		}
	}
}

func TestGridFitsAndCutsNoNumber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab 東\n\x1bé")))
		width := rapid.IntRange(25, 120).Draw(t, "width")
		columns := make([]column, rapid.IntRange(1, 12).Draw(t, "columns"))
		for i := range columns {
			columns[i] = column{heading: []string{text.Draw(t, "name")}, cells: []string{text.Draw(t, "text")}}
			if columns[i].right = rapid.Bool().Draw(t, "is a number"); columns[i].right {
				columns[i].uncut, columns[i].cells[0] = true, fmt.Sprint(rapid.Int64().Draw(t, "number"))
			}
		}
		var out strings.Builder
		shown, err := printGrid(&out, columns, width)
		lines := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
		if err != nil || shown == 0 || len(lines) != 3 {
			t.Fatalf("%d columns, %v:\n%s", shown, err, &out)
		}
		for _, line := range lines {
			if runewidth.StringWidth(line) > width {
				t.Errorf("too wide: %q", line)
			}
		}
		for _, c := range columns[:shown] {
			if c.right && !strings.Contains(lines[2], c.cells[0]) {
				t.Errorf("%s is cut in %q", c.cells[0], lines[2])
			}
		}
	})
}

func TestPanicIsAnInternalError(t *testing.T) {
	a, _ := onTerminal(t, 80)
	_, panicked := parallel.Guard(func() (int, error) { panic("out of range") })
	if code := a.fail(nil, exitWith(exitFailed, errors.Join(panicked))); code != exitInternal {
		t.Errorf("the exit code is %d", code)
	}
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	a, _ := onTerminal(t, 80)
	root := a.rootCommand()
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		if command.Example == "" {
			t.Errorf("%s has no example", command.Name())
		}
		for word := range strings.FieldsSeq(command.Example) {
			if name, isFlag := strings.CutPrefix(word, "--"); isFlag && command != root && command.Flag(name) == nil {
				t.Errorf("an example of %s has the unknown flag %s", command.Name(), word)
			}
		}
	}
}
