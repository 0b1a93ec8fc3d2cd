//go:build unix

package faults_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/connector/sqlite"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/run"
)

const exitConfig, exitFailed = 3, 4

func encode(t *testing.T, extension string) []byte {
	var file bytes.Buffer
	sink := must(files.NewSink(files.SinkOptions{Formats: formats}, files.ToWriter("in."+extension, &file)))
	check(perform(t.Context(), run.Job{Source: numbered(50, 3, "text"), Sink: sink}))
	return file.Bytes()
}

func TestDamagedFilesGiveAllRowsOrAnError(t *testing.T) {
	watchLeaks(t)
	// Without a checksum over all its bytes, a changed file can hold other values.
	for extension, summed := range map[string]bool{"csv.gz": true, "jsonl.zst": true, "xlsx": true, "parquet": false, "arrow": false} {
		name, whole := "in."+extension, encode(t, extension)
		read := func(file []byte) (string, error) {
			var out strings.Builder
			source := must(files.NewSource(files.SourceOptions{Formats: formats}, files.FromReader(name, bytes.NewReader(file))))
			defer source.Close()
			sink := must(files.NewSink(files.SinkOptions{Formats: formats}, files.ToWriter("out.csv", &out)))
			err := perform(parallel.WithThreads(t.Context(), 1), run.Job{Source: source, Sink: sink})
			return out.String(), err
		}
		want, step := must(read(whole)), 1+len(whole)/200
		if *thorough {
			step = 1
		}
		for at := 0; at < len(whole); at += step {
			if _, err := read(whole[:at]); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%s cut to %d bytes gave the error %v", name, at, err)
			}
			changed := bytes.Clone(whole)
			changed[at] ^= 1 << (at % 8)
			got, err := read(changed)
			short := strings.Count(got, "\n") < strings.Count(want, "\n")
			_, panicked := errors.AsType[*parallel.PanicError](err)
			if panicked || err == nil && (short || summed && got != want) || err != nil && summed && !strings.Contains(err.Error(), name) {
				t.Errorf("%s changed at byte %d gave %d of %d bytes and the error %v", name, at, len(got), len(want), err)
			}
			totals.damaged.Add(2)
		}
	}
}

// expectRefusal checks a command's exit code and message, and that it leaves no file.
func expectRefusal(t *testing.T, dir string, code int, says string, args ...string) *process {
	t.Helper()
	before, p := len(tree(dir)), start(t.Context(), dir, args...)
	if got := p.exitCode(); got != code || !strings.Contains(p.stderr.String(), says) || p.stderr.Len() > 500 {
		t.Errorf("weft %q ended with %d and %.600q, want %d and a short message with %q", args, got, &p.stderr, code, says)
	}
	if left := tree(dir); len(left) != before {
		t.Errorf("weft %q left %q", args, left)
	}
	return p
}

func TestACutFileFailsTheCommand(t *testing.T) {
	for _, extension := range []string{"parquet", "arrow", "arrows", "xlsx", "csv.gz", "jsonl.zst"} {
		p, name, whole := onDisk(t), "in."+extension, encode(t, extension)
		check(os.WriteFile(p.name(name), whole[:len(whole)-3], 0o666))
		expectRefusal(t, p.dir, exitFailed, name, "copy", name, "out.csv", "--rejects", "rejects.jsonl")
		totals.damaged.Add(1)
	}
}

func TestAFullDeviceFailsTheCommand(t *testing.T) {
	const full = "/dev/full"
	if _, err := os.Stat(full); err != nil {
		t.Skip(err)
	}
	p := onDisk(t)
	p.restore(t.Context(), state{"in.csv": "=a,b\n1,2\n", "bad.csv": "=a,b\n1,2\n3\n"})
	for _, extension := range extensions {
		expectRefusal(t, p.dir, exitFailed, "no space left", "copy", "in.csv", full, "--to", extension)
	}
	expectRefusal(t, p.dir, exitFailed, "no space left", "copy", "bad.csv", "out.csv", "--rejects", full)
}

// A limit on the size of files stands in for a disk that fills up.
func TestAFullDiskLeavesEveryKindOfDestinationAsItWas(t *testing.T) {
	for name, destination := range map[string][]string{
		"file":       {"old.jsonl"},
		"dataset":    {"set", "--to", "csv", "--partition", "at:day", "--mode", "replace"},
		"sqlite":     {"sqlite:old.db", "--table", "t", "--mode", "replace"},
		"new sqlite": {"sqlite:new/new.db", "--table", "t"},
	} {
		t.Run(name, func(t *testing.T) {
			p, args := onDisk(t), append([]string{"copy", "in.csv"}, destination...)
			if name != "new sqlite" {
				p.restore(t.Context(), state{"in.csv": "=" + string(numbered(9, 9, "old"))})
				weft(t, p.dir, args...)
			}
			check(os.WriteFile(p.name("in.csv"), []byte(numbered(5_000, 9, kibibyte)), 0o666))
			before := p.files(t.Context())
			t.Setenv(fileLimit, "200000")
			says := "file too large"
			if strings.Contains(name, "sqlite") {
				says = "disk I/O error"
			}
			expectRefusal(t, p.dir, exitFailed, says, args...)
			if changed := p.files(t.Context()).differences(before); changed != nil {
				t.Errorf("it changed %q", changed)
			}
			t.Setenv(fileLimit, "")
			weft(t, p.dir, args...)
			totals.faults.Add(1)
		})
	}
}

func TestAClosedPipeFailsTheRun(t *testing.T) {
	watchLeaks(t)
	reader, writer, err := os.Pipe()
	check(err)
	defer writer.Close()
	check(reader.Close())
	text, table := numbered(20_000, 3, 1), sqlite.OpenFile(onDisk(t).name("a.db")).Table("", "t")
	check(perform(t.Context(), run.Job{Source: text, Sink: table}))
	for _, source := range []batch.Source{text, table} {
		for _, extension := range extensions {
			sink := must(files.NewSink(files.SinkOptions{Formats: formats, Format: extension}, files.ToWriter("pipe", writer)))
			if err := perform(t.Context(), run.Job{Source: source, Sink: sink}); err == nil || !strings.Contains(err.Error(), "broken pipe") {
				t.Errorf("%s gave %v", extension, err)
			}
			totals.faults.Add(1)
		}
	}
}
