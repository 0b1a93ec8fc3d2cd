package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"weft": func() { os.Exit(Main(os.Args[1:])) }})
}

// TestScripts runs testdata/script, whose files have these commands beside testscript's own:
//
//	fails CODE ARGS...      weft ARGS exits with CODE
//	show ARGS...            weft copy ARGS, as JSON Lines on standard output
//	prints LINE...          standard output is exactly these lines
//	write FILE TEXT         TEXT, with Go's escapes, becomes FILE
//	late FILE HEAD ROW END  FILE is HEAD, then ROW 200,000 times, then END: past any first chunk
//	ends LINE               standard output's last line is LINE
//	holds DIR NAME...       DIR has exactly these entries, hidden ones included
//	copydir FROM TO         copy a directory
func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", examples)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"fails": fails, "show": show, "prints": prints, "write": write, "late": late, "ends": ends, "holds": holds, "copydir": copyDir,
		},
	})
}

func fails(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("weft", args[1:]...)); ok {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

func show(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("weft", slices.Concat([]string{"copy"}, args, []string{"-", "--to", "jsonl"})...))
}

func prints(ts *testscript.TestScript, _ bool, lines []string) {
	if got, want := ts.ReadFile("stdout"), strings.Join(append(lines, ""), "\n"); got != want {
		ts.Fatalf("got:\n%.2000s\nwant:\n%s", got, want)
	}
}

func ends(ts *testscript.TestScript, _ bool, args []string) {
	if got := ts.ReadFile("stdout"); !strings.HasSuffix("\n"+got, "\n"+args[0]+"\n") {
		ts.Fatalf("the output ends with %q, want %s", got[max(0, len(got)-200):], args[0])
	}
}

func write(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
	ts.Check(err)
	path := ts.MkAbs(args[0])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	ts.Check(os.WriteFile(path, []byte(text), 0o666))
}

func late(ts *testscript.TestScript, _ bool, args []string) {
	write(ts, false, []string{args[0], args[1] + strings.Repeat(args[2]+`\n`, 200_000) + args[3] + `\n`})
}

func holds(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, args[1:]) {
		ts.Fatalf("%s holds %q", args[0], names)
	}
}

func copyDir(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(args[0])))
}
