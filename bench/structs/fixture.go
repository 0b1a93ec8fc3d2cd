package main

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"reflect"

	"github.com/weft-data/weft"
	"github.com/weft-data/weft/batch"
)

var errDiffer = errors.New("the rows differ")

// fixture is a table that every result must equal. Results are checked row by row,
// since the largest tables fit in memory only once.
type fixture[T any] struct {
	*race
	rows  int
	check func(iter.Seq2[T, error]) error
}

// holding checks results against rows in memory.
func holding[T any](r *race, rows []T) fixture[T] {
	return fixture[T]{r, len(rows), func(got iter.Seq2[T, error]) error {
		rest := rows
		for row, err := range got {
			if err != nil {
				return err
			}
			if len(rest) == 0 || !reflect.DeepEqual(row, rest[0]) {
				return errDiffer
			}
			rest = rest[1:]
		}
		if len(rest) > 0 {
			return errDiffer
		}
		return nil
	}}
}

// save has a peer write a file.
func (r *race) save(name string, write func(io.Writer) error) string {
	path := filepath.Join(r.dir, name)
	file, err := os.Create(path)
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	r.err = errors.Join(r.err, err)
	return path
}

// read compares two readers of a file, which return tables of any representation.
func (f fixture[T]) read(name, path string, own func(string) (any, error), peer string, rival func(string) (any, error)) {
	if !f.wants(name) {
		return
	}
	f.err = warm(path)
	f.run(task{
		name: name, peer: peer, rows: f.rows,
		weft:  func() (any, error) { return own(path) },
		rival: func() (any, error) { return rival(path) },
		check: func(made any) error {
			if structs, ok := made.([]T); ok {
				return f.check(each(structs))
			}
			return f.check(weft.ScanSource[T](ctx, batch.FromTable(made)))
		},
	})
}

// warm brings a file into the page cache, from which the last task may have pushed it.
func warm(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, file)
	return err
}

func each[T any](rows []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}

// write compares Weft's writing of a table with a peer's, in the format of the file like.
// The table is loaded only for the task.
func (f fixture[T]) write[D any](name, like string, load func() (D, error), peer string, rival func(io.Writer, D) error) {
	if !f.wants(name) {
		return
	}
	data, loadErr := load()
	output, err := roomFor(like)
	if f.err = errors.Join(loadErr, err); f.err != nil {
		return
	}
	format := filepath.Ext(like)[1:]
	room := output.Cap()
	into := func(write func(io.Writer, D) error) contestant {
		return func() (any, error) {
			output.Reset()
			return nil, write(output, data)
		}
	}
	f.run(task{
		name: name, peer: peer, rows: f.rows,
		weft:  into(func(w io.Writer, data D) error { return weft.WriteTo(ctx, w, data, weft.To(format)) }),
		rival: into(rival),
		check: func(any) error {
			if output.Cap() > room {
				return errors.New("the output outgrew its buffer, which is not the contestant's cost")
			}
			return f.check(weft.ScanFrom[T](ctx, output, weft.From(format)))
		},
	})
}

// roomFor returns a buffer for a file of that size and half as much again. It is written once,
// or the first contestant would pay for its pages.
func roomFor(path string) (*bytes.Buffer, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return bytes.NewBuffer(bytes.Repeat([]byte{1}, int(info.Size()*3/2))), nil
}

func given[D any](data D) func() (D, error) { return func() (D, error) { return data, nil } }
