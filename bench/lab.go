package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// lab is the working directory with its tools and inputs.
type lab struct {
	dir    string
	seed   uint64
	runs   int
	alone  bool
	matrix matrix

	size size     // of the job at hand
	used []string // its inputs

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

// output returns a path in the directory that is emptied before each comparison.
func (l *lab) output(name string) string { return filepath.Join(l.dir, "out", name) }

func (l *lab) query(sql string) string {
	return execute(l.duckdbPath, "-list", "-noheader", "-c", "SET TimeZone = 'UTC'; "+sql)
}
