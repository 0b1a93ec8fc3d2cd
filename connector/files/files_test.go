package files_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"go.uber.org/goleak"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage/local"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var formats = builtin.Registry()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func at(name string) files.Location { return files.At(local.FileSystem{}, name) }

func source(t *testing.T, locations ...files.Location) *files.Source {
	s := must(files.NewSource(files.SourceOptions{Formats: formats}, locations...))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func copyFiles(t *testing.T, mode batch.Mode, to string, from ...files.Location) (run.Report, error) {
	s := source(t, from...)
	sink := must(files.NewSink(files.SinkOptions{Formats: formats, Source: s}, at(to)))
	return run.Run(t.Context(), run.Job{Source: s, Sink: sink, Scope: batch.Scope{Mode: mode}})
}

// save writes CSV text to a file of any format.
func save(t *testing.T, name, csv string) {
	if strings.HasSuffix(name, ".csv") {
		must(0, os.WriteFile(name, []byte(csv), 0o666))
		return
	}
	must(copyFiles(t, "", name, files.FromReader("text.csv", strings.NewReader(csv))))
}

func expectRows(t *testing.T, s batch.Source, want ...string) {
	t.Helper()
	if _, got := batchtest.Read(t, s, batch.Request{}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSinkConformance(t *testing.T) {
	for _, name := range []string{"t.csv", "t.tsv.zst", "t.json", "t.jsonl.gz", "t.parquet", "t.arrow", "t.arrows"} {
		t.Run(name, func(t *testing.T) {
			batchtest.TestSink(t, func(t *testing.T) (batch.Sink, func() batch.Source) {
				location := files.At(local.FileSystem{Base: t.TempDir()}, name)
				return must(files.NewSink(files.SinkOptions{Formats: formats}, location)), func() batch.Source {
					options := files.SourceOptions{}
					options.KeepEmptyRows = name == "t.jsonl.gz" // no rows are no bytes
					s := must(files.NewSource(options, location))
					t.Cleanup(func() { _ = s.Close() })
					return s
				}
			})
		})
	}
}

func TestUnionAcrossFormats(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.parquet", "n,v\n1,x\n")
	save(t, "b.arrow", "extra,n\ntrue,2.5\n")
	save(t, "c.csv", "v,n\n1.50,3\n")
	save(t, "d.parquet", "v\n5\n")
	expectRows(t, source(t, at("[abc].*")),
		`{"n":1.0,"v":"x","extra":null}`, `{"n":2.5,"v":null,"extra":true}`, `{"n":3.0,"v":"1.50","extra":null}`)
	expectRows(t, source(t, at("*.parquet")), `{"n":1,"v":"x"}`, `{"n":null,"v":5}`)
	if report := must(copyFiles(t, "", "o.jsonl", at("*.parquet"))); len(report.Notices) != 1 || report.Notices[0].Column != "v" {
		t.Errorf("the notices are %v", report.Notices)
	}
}

func TestAColumnWithoutValuesTakesItsTypeFromOtherFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.csv", "k,v,none\na,,\n")
	save(t, "b.parquet", "k,v\nb,1\n")
	save(t, "c.csv", "k,v,none\nc,,\n")
	expectRows(t, source(t, at("*")), `{"k":"a","v":null,"none":null}`, `{"k":"b","v":1,"none":null}`, `{"k":"c","v":null,"none":null}`)
	if report := must(copyFiles(t, "", "o.jsonl", at("[abc].*"))); len(report.Notices) > 0 {
		t.Errorf("the notices are %v", report.Notices)
	}
}

func TestNullWordsAloneAreNullsBesideATypedFile(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "b.parquet", "k,v\nb,1\n")
	if err := os.WriteFile("a.csv", []byte("k,v,note\nx,NA,NA\ny,\"\",N/A\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	expectRows(t, source(t, at("*")), `{"k":"x","v":null,"note":"NA"}`, `{"k":"y","v":null,"note":"N/A"}`, `{"k":"b","v":1,"note":null}`)
}

func TestAUnionIsFilteredInItsOwnTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a.parquet", "x\n10\n20\n")
	save(t, "b.csv", "x\nabc\n")
	filter := []batch.Processor{must(process.NewFilter("x < '5'"))}
	if report := must(run.Run(t.Context(), run.Job{Source: source(t, at("*")), Processors: filter, Sink: run.Discard{}})); report.RowsWritten != 2 {
		t.Errorf("%d rows passed, want the texts 10 and 20", report.RowsWritten)
	}
}

func TestAContractSeesTheRowsThatAFilterDrops(t *testing.T) {
	t.Chdir(t.TempDir())
	contract := process.NewConform(schema.Schema{}, []schema.Field{{Name: "n", Type: schema.Int8.Type()}})
	for _, name := range []string{"a.csv", "a.parquet"} {
		save(t, name, "id,n\n1,5\n2,300\n")
		for _, condition := range []string{"id > 9", "id = 1", "n < 10"} {
			steps := []batch.Processor{contract, must(process.NewFilter(condition))}
			if _, err := run.Run(t.Context(), run.Job{Source: source(t, at(name)), Processors: steps, Sink: run.Discard{}}); !strings.Contains(fmt.Sprint(err), `"300"`) {
				t.Errorf("%s where %s: got %v", name, condition, err)
			}
		}
	}
}

func TestAnExistingPathIsNoGlob(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "a[1].csv", "k\nliteral\n")
	save(t, "a1.csv", "k\nmatched\n")
	expectRows(t, source(t, at("a[1].csv")), `{"k":"literal"}`)
	for _, name := range []string{"none.csv", "none*.csv"} {
		if _, err := copyFiles(t, "", "o.csv", at(name)); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.csv", "b.csv", "c.csv"} {
		save(t, name, "k\n"+name+"\n")
	}
	must(0, os.Link("a.csv", "twin.csv"))
	for _, c := range []struct {
		mode     batch.Mode
		from, to string
	}{{batch.Replace, "a.csv", "./a.csv"}, {"", "a.csv", "twin.csv"}, {"", "[ab].csv", "c.csv"}, {batch.Append, "a.csv", "c.csv"}} {
		if _, err := copyFiles(t, c.mode, c.to, at(c.from)); !errors.Is(err, files.ErrRefused) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
	expectRows(t, source(t, at("c.csv")), `{"k":"c.csv"}`)
	must(copyFiles(t, batch.Replace, "c.csv", at("[ab].csv")))
	expectRows(t, source(t, at("c.csv")), `{"k":"a.csv"}`, `{"k":"b.csv"}`)
}

func TestCompressionMustAgreeWithTheName(t *testing.T) {
	for _, c := range [][2]string{{"o.csv", "gzip"}, {"o.csv.gz", "none"}, {"o.csv.gz", "snappy"}, {"o.parquet.gz", ""}} {
		if _, err := files.NewSink(files.SinkOptions{Formats: formats, WriteOptions: format.WriteOptions{Compression: c[1]}}, at(c[0])); err == nil {
			t.Errorf("%q is accepted", c)
		}
	}
}

func TestACutOffArchiveIsNoShortTable(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.csv.gz", "a.jsonl.zst"} {
		save(t, name, "k\n"+strings.Repeat("1\n22\n", 100))
		whole := must(os.ReadFile(name))
		for size := range len(whole) {
			if _, err := copyFiles(t, "", "o.csv", files.FromReader(name, bytes.NewReader(whole[:size]))); err == nil || !strings.Contains(err.Error(), name) {
				t.Fatalf("%s cut to %d of %d bytes: got %v", name, size, len(whole), err)
			}
		}
	}
}

func TestADamagedArchiveIsNoOtherTable(t *testing.T) {
	t.Chdir(t.TempDir())
	r, text := rand.New(rand.NewPCG(1, 1)), []byte("k\n")
	for range 2000 {
		text = fmt.Appendln(text, r.IntN(300))
	}
	for _, name := range []string{"a.csv.gz", "a.csv.zst"} {
		save(t, name, string(text))
		for range 300 {
			changed := must(os.ReadFile(name))
			changed[r.IntN(len(changed))] ^= 1 << r.IntN(8)
			var out bytes.Buffer
			sink := must(files.NewSink(files.SinkOptions{Format: "csv"}, files.ToWriter("out", &out)))
			_, err := run.Run(t.Context(), run.Job{Source: source(t, files.FromReader(name, bytes.NewReader(changed))), Sink: sink})
			if err == nil && !bytes.Equal(out.Bytes(), text) || err != nil && !strings.Contains(err.Error(), name) {
				t.Fatalf("%s gave %d of %d bytes and the error %v", name, out.Len(), len(text), err)
			}
		}
	}
}

func TestAStreamIsReadAgainAfterALateTypeChange(t *testing.T) {
	t.Chdir(t.TempDir())
	const rows = 700_000 // several blocks of the spool
	text := "k,v\n" + strings.Repeat("a,1\n", rows) + "z,0.5\n"
	report := must(copyFiles(t, "", "o.parquet", files.FromReader("pipe.csv", iotest.HalfReader(strings.NewReader(text)))))
	again := must(copyFiles(t, "", "o.csv", files.FromReader("pipe.parquet", bytes.NewReader(must(os.ReadFile("o.parquet"))))))
	if report.Schema.String() != "k: string, v: float64" || again.RowsWritten != rows+1 {
		t.Errorf("got %+v, then %+v", report, again)
	}
}

func TestABrokenStreamIsNoShortTable(t *testing.T) {
	t.Chdir(t.TempDir())
	broken := io.MultiReader(strings.NewReader("k\n1\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := copyFiles(t, "", "o.csv", files.FromReader("body.csv", broken)); err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Errorf("got %v", err)
	}
}

// idle is a stream that has nothing to say until it is closed.
type idle struct {
	reached context.CancelFunc
	closed  chan struct{}
}

func (i idle) Read([]byte) (int, error) {
	i.reached()
	<-i.closed
	return 0, io.EOF
}

func TestAnIdleStreamDoesNotHoldUpAnInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	pipe := idle{cancel, make(chan struct{})}
	defer close(pipe.closed)
	_, err := run.Run(ctx, run.Job{Source: source(t, files.FromReader("pipe.csv", pipe)), Sink: run.Discard{}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
