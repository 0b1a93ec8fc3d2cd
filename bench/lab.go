package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/weft-data/weft/bench/shapes"
)

// lab is the working directory with its tools and inputs.
type lab struct {
	dir       string
	megabytes int
	fixedRows int
	seed      uint64
	alone     bool

	weftPath, pythonPath, duckdbPath, peersPath string
}

// setUp builds Weft and installs the peers that are missing.
func (l *lab) setUp() {
	var err error
	l.dir, err = filepath.Abs(l.dir)
	check(err)
	l.peersPath, err = filepath.Abs("bench/peers.py")
	check(err)
	check(os.MkdirAll(filepath.Join(l.dir, "in"), 0o777))
	l.weftPath = filepath.Join(l.dir, "weft")
	execute("go", "build", "-o", l.weftPath, "./cmd/weft")
	l.pythonPath = l.install("python", "polars", "pyarrow")
	l.duckdbPath = l.install("duckdb", "duckdb-cli")
	log.Printf("DuckDB %s, %s", strings.Fields(execute(l.duckdbPath, "--version"))[0], execute(l.pythonPath, l.peersPath, "versions"))
}

func (l *lab) install(program string, packages ...string) string {
	prefix := filepath.Join(l.dir, program)
	path := filepath.Join(prefix, "bin", program)
	if _, err := os.Stat(path); err != nil {
		log.Printf("installing %s with micromamba", strings.Join(packages, " and "))
		execute("micromamba", append([]string{"create", "-y", "-q", "-p", prefix, "-c", "conda-forge"}, packages...)...)
	}
	return path
}

// execute runs a program and returns what it printed.
func execute(program string, args ...string) string {
	command := exec.Command(program, args...)
	var errors strings.Builder
	command.Stderr = &errors
	out, err := command.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", command, err, &errors)
	}
	return strings.TrimSpace(string(out))
}

func (l *lab) rows(shape shapes.Shape) int {
	if l.fixedRows > 0 {
		return l.fixedRows
	}
	return l.megabytes * 1_000_000 / shape.RowBytes
}

// input returns a generated file of the chosen size, in any format.
func (l *lab) input(shape shapes.Shape, extension string) string {
	return l.inputOf(shape, l.rows(shape), extension)
}

// inputOf leaves conversions to the peers, so that no input favours Weft.
func (l *lab) inputOf(shape shapes.Shape, rows int, extension string) string {
	return l.cached(fmt.Sprintf("%s-%d-%d.%s", shape.Name, rows, l.seed, extension), func(path string) {
		switch extension {
		case shape.Format:
			file, err := os.Create(path)
			check(err)
			check(shape.Write(file, rows, l.seed))
			check(file.Close())
		case "arrow":
			execute(l.pythonPath, l.peersPath, "pyarrow", l.inputOf(shape, rows, "parquet"), path)
		default:
			l.query(copySQL(fmt.Sprintf("FROM '%s'", l.inputOf(shape, rows, shape.Format)), path))
		}
	})
}

// cached returns the named input, which build writes if it is missing.
func (l *lab) cached(name string, build func(path string)) string {
	path := filepath.Join(l.dir, "in", name)
	if _, err := os.Stat(path); err != nil {
		log.Print("making ", name)
		unfinished := filepath.Join(l.dir, "in", "unfinished-"+name)
		check(os.RemoveAll(unfinished))
		build(unfinished)
		check(os.Rename(unfinished, path))
	}
	return path
}

// output returns a path in the directory that is emptied before each comparison.
func (l *lab) output(name string) string { return filepath.Join(l.dir, "out", name) }

func (l *lab) query(sql string) string {
	return execute(l.duckdbPath, "-list", "-noheader", "-c", "SET TimeZone = 'UTC'; "+sql)
}
