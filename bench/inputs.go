package main

import (
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft-data/weft/bench/shapes"
)

func (l *lab) rows(shape shapes.Shape) int { return l.size.rowsOf(shape) }

// input returns a generated file of the chosen size, in any format.
func (l *lab) input(shape shapes.Shape, extension string) string {
	return l.inputOf(shape, l.rows(shape), extension)
}

// inputOf leaves conversions to the peers, so that no input favours Weft.
func (l *lab) inputOf(shape shapes.Shape, rows int, extension string) string {
	return l.cached(fmt.Sprintf("%s-%d-%d.%s", shape.Name, rows, l.seed, extension), func(path string) {
		tenth := func() string { return l.inputOf(shape, rows/10, extension) }
		switch huge := l.size.isHuge() && rows == l.rows(shape); {
		case extension == "arrow":
			execute(l.pythonPath, l.peersPath, "pyarrow", l.inputOf(shape, rows, "parquet"), path)
		case huge && (extension == "csv" || extension == "jsonl"):
			repeatText(tenth(), path)
		case huge && extension == "parquet":
			l.query(copySQL(fmt.Sprintf("FROM read_parquet(repeat(['%s'], 10))", tenth()), path))
		case huge && extension != "json": // compressed, and its members or frames may follow each other
			l.query(fmt.Sprintf("COPY (FROM '%s') TO '%s' (HEADER false)", l.inputOf(shape, rows/10, "csv"), l.output("rows."+extension)))
			script(`{ cat "$1"; for _ in {2..10}; do cat "$2"; done; } > "$3"`, tenth(), l.output("rows."+extension), path)
		case extension != shape.Format:
			l.query(copySQL(fmt.Sprintf("FROM '%s'", l.inputOf(shape, rows, shape.Format)), path))
		default:
			file, err := os.Create(path)
			check(err)
			check(shape.Write(file, rows, l.seed))
			check(file.Close())
		}
	})
}

// repeatText writes the rows of a CSV or JSON Lines file ten times.
func repeatText(from, to string) {
	script(`first=1; [[ $1 = *.csv ]] && first=2; { cat "$1"; for _ in {2..10}; do tail -n +$first "$1"; done; } > "$2"`, from, to)
}

// manyFiles returns a glob for the rows of orders cut into at most n files of CSV or Parquet.
func (l *lab) manyFiles(n int, extension string) string {
	rows := l.rows(shapes.Orders)
	dir := l.cached(fmt.Sprintf("orders-%d-%d-in-%d-%s", rows, l.seed, n, extension), func(dir string) {
		check(os.Mkdir(dir, 0o777))
		whole, each := l.input(shapes.Orders, extension), fmt.Sprint((rows+n-1)/n)
		if extension == "parquet" {
			execute(l.pythonPath, l.peersPath, "split", whole, dir, each)
			return
		}
		script(`export header=$(head -n 1 "$1"); tail -n +2 "$1" | split -l "$2" -a 4 -d --filter '{ echo "$header"; cat; } > "$FILE.csv"' - "$3/"`, whole, each, dir)
	})
	return filepath.Join(dir, "*."+extension)
}

// cached returns the named input, which build writes if it is missing.
func (l *lab) cached(name string, build func(path string)) string {
	path := filepath.Join(l.dir, "in", name)
	if _, err := os.Stat(path); err != nil {
		log.Print("making ", name)
		unfinished, used := filepath.Join(l.dir, "in", "unfinished-"+name), len(l.used)
		check(os.RemoveAll(unfinished))
		build(unfinished)
		check(os.Rename(unfinished, path))
		l.used = l.used[:used]
	}
	l.used = append(l.used, path)
	return path
}

// warmInputs brings the job's inputs into the page cache.
func (l *lab) warmInputs() {
	for _, input := range slices.Compact(slices.Sorted(slices.Values(l.used))) {
		eachFile(input, func(path string, _ fs.FileInfo) {
			file, err := os.Open(path)
			check(err)
			defer file.Close()
			_, err = io.Copy(io.Discard, file)
			check(err)
		})
	}
}

// dropHugeInputs removes those that the job does not use, since all would not fit on a disk.
func (l *lab) dropHugeInputs() {
	const huge = 1e9
	inputs, err := filepath.Glob(filepath.Join(l.dir, "in", "*"))
	check(err)
	for _, input := range inputs {
		if !slices.Contains(l.used, input) && sizeOf(input) > huge {
			check(os.RemoveAll(input))
		}
	}
}

func sizeOf(path string) (bytes int64) {
	if path != "" {
		eachFile(path, func(_ string, info fs.FileInfo) { bytes += info.Size() })
	}
	return bytes
}

func eachFile(root string, visit func(path string, info fs.FileInfo)) {
	check(filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			visit(path, info)
		}
		return err
	}))
}
