//go:build unix

package faults_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// content writes a file without holding it: a child's peak memory starts at its parent's.
type content func(io.Writer)

// repeated is head, n pieces in which each # stands for the piece's number, and tail.
func repeated(head, piece string, n int, tail string) content {
	return func(w io.Writer) {
		fmt.Fprint(w, head)
		for i := range n {
			fmt.Fprint(w, strings.ReplaceAll(piece, "#", fmt.Sprint(i)))
		}
		fmt.Fprint(w, tail)
	}
}

func save(t *testing.T, files map[string]content) (dir string) {
	dir = t.TempDir()
	for name, write := range files {
		file := must(os.Create(filepath.Join(dir, name)))
		w := bufio.NewWriter(file)
		write(w)
		check(errors.Join(w.Flush(), file.Close()))
	}
	return dir
}

func (p *process) expectModestMemory(t *testing.T) {
	const mostMiB = 700
	peak := p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" { // which counts bytes
		peak >>= 10
	}
	t.Logf("%v of CPU time, at most %d MiB", p.ProcessState.UserTime()+p.ProcessState.SystemTime(), peak)
	build, _ := debug.ReadBuildInfo()
	if peak > mostMiB && !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Errorf("it took over %d MiB", mostMiB)
	}
}

// workbook puts a sheet in the place of a sound workbook's.
func workbook(t *testing.T, sheet content) content {
	sound := encode(t, "xlsx")
	return func(w io.Writer) {
		archive := zip.NewWriter(w)
		for _, part := range must(zip.NewReader(bytes.NewReader(sound), int64(len(sound)))).File {
			if strings.HasPrefix(part.Name, "xl/worksheets/") {
				sheet(must(archive.CreateHeader(&zip.FileHeader{Name: part.Name})))
			} else {
				check(archive.Copy(part))
			}
		}
		check(archive.Close())
	}
}

var kibibyte = strings.Repeat("x", 1<<10)

func TestLimitsRefuseInModestMemory(t *testing.T) {
	hugeWorkbook := func(w io.Writer) {
		archive := zip.NewWriter(w)
		must(archive.CreateRaw(&zip.FileHeader{Name: "xl/sheet.xml", UncompressedSize64: 2<<30 + 1}))
		check(archive.Close())
	}
	for name, c := range map[string]struct {
		content
		says string
	}{
		"record.csv":    {repeated("a,b\n1,", kibibyte, 65<<10, "\n"), "64 MiB"},
		"record.jsonl":  {repeated(`{"a":"`, kibibyte, 65<<10, `"}`), "64 MiB"},
		"record.json":   {repeated(`[{"a":"`, kibibyte, 65<<10, `"}]`), "64 MiB"},
		"record.xlsx":   {workbook(t, repeated(`<worksheet><sheetData><row><c t="str"><v>`, kibibyte, 66<<10, "</v></c></row></sheetData></worksheet>")), "64 MiB"},
		"columns.csv":   {repeated("", "c#,", 16_384, "last\n"), "16384"},
		"columns.jsonl": {repeated("", `{"k#":1}`+"\n", 100_000, ""), "16384"},
		"columns.json":  {repeated("[", `{"k#":1},`, 100_000, "{}]"), "16384"},
		"deep.jsonl":    {repeated("", `{"a":`, 100_000, ""), "100 deep"},
		"huge.xlsx":     {hugeWorkbook, "2 GiB"},
		"huge.yaml":     {repeated("version: ", kibibyte, 4<<10, ""), "4 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			code, args := exitFailed, []string{"copy", name, "out.parquet"}
			if filepath.Ext(name) == ".yaml" {
				code, args = exitConfig, []string{"run", name}
			}
			expectRefusal(t, save(t, map[string]content{name: c.content}), code, c.says, args...).expectModestMemory(t)
		})
	}
}

// Each of these takes gigabytes if a cost grows with rows times columns, or with each quote.
func TestAwkwardShapesTakeModestMemory(t *testing.T) {
	for name, files := range map[string]map[string]content{
		"a key to each record":  {"in.jsonl": repeated("", strings.Repeat(`{"k#":1}`+"\n", 3), 5_000, "")},
		"a key to each element": {"in.jsonl": repeated("", `{"a":[`+strings.Repeat(`{"k#":1},`, 100)+"{}]}\n", 1_000, "")},
		"quotes in a long cell": {"in.csv": repeated("a,b\n1,\"", strings.Repeat(`""`, 512), 40<<10, "\"\n")},
		"narrow beside wide": {
			"in1.csv": repeated("", "c#,", 2_000, "last\n"),
			"in2.csv": repeated("c0\n", "1\n", 150_000, ""),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t.Context(), save(t, files), "copy", "in*", "out.parquet")
			if code := p.exitCode(); code != 0 {
				t.Fatalf("it ended with %d: %s", code, &p.stderr)
			}
			p.expectModestMemory(t)
		})
	}
}
