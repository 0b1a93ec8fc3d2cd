package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"

	"github.com/weft-data/weft/connector/sqldb"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// creation is the first write to a database. It fills a staged file, which gets
// its name at the commit. Removing the file after a failure would not do: another
// program may have opened it by then, and would write to a file without a name.
type creation struct {
	sqldb.Session // nil once the staged file is closed
	stage         storage.Stage
	unlock        func()
	move          storage.Move
}

// stagedSettings leaves out what protects a file that others can see. The stage syncs it.
const stagedSettings = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"

// create waits for other writers that are creating the file, and joins one that succeeded.
func create(ctx context.Context, path string) (sqldb.Session, error) {
	c := &creation{unlock: func() {}}
	err := c.claim(ctx, path)
	if !isAbsent(path) {
		_ = c.Close() // it has written nothing
		return openSession(ctx, path, sqldb.Write)
	}
	if err == nil {
		err = c.open(ctx)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot create the file: %w", failed.Err) // the path is one that users never see
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (c *creation) claim(ctx context.Context, path string) (err error) {
	var disk local.FileSystem
	if c.move.Name, err = disk.RealPath(path); err != nil {
		return err
	}
	dir, name := filepath.Split(c.move.Name)
	turn := filepath.Join(dir, ".weft-new-"+name)
	if c.stage, err = disk.Stage(ctx, turn); err != nil {
		return err
	}
	ctx, stop := context.WithTimeoutCause(ctx, busyTimeout, sqlite3.BUSY) // as for a file that exists
	defer stop()
	unlock, err := disk.Lock(ctx, turn, "")
	if err == nil {
		c.unlock = func() {
			unlock()
			_ = os.Remove(turn) // a killed run may have left it
		}
	}
	return err
}

func (c *creation) open(ctx context.Context) (err error) {
	var empty storage.Draft
	if c.move.Path, empty, err = c.stage.Create(); err != nil {
		return err
	}
	if err := empty.Publish(); err != nil {
		return err
	}
	s, err := openSession(ctx, c.move.Path, sqldb.Write)
	if err != nil {
		return err
	}
	c.Session = s
	return s.(*session).run(ctx, stagedSettings)
}

func (c *creation) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	if c.Session == nil {
		return 0, sql.ErrConnDone
	}
	return c.Session.Exec(ctx, statement, args...)
}

func (c *creation) Commit(ctx context.Context) error {
	if err := errors.Join(c.Session.Commit(ctx), c.closeFile()); err != nil {
		return err
	}
	if isAbsent(c.move.Name) {
		// SQLite would play the journal of a deleted namesake into the new file.
		for _, suffix := range []string{"-journal", "-wal"} {
			if err := os.Remove(c.move.Name + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	_, err := c.stage.Publish(ctx, []storage.Move{c.move})
	return err
}

func (c *creation) closeFile() (err error) {
	if c.Session != nil {
		err, c.Session = c.Session.Close(), nil
	}
	return err
}

func (c *creation) Close() error {
	err := c.closeFile()
	if c.unlock(); c.stage != nil {
		err = errors.Join(err, c.stage.Close())
	}
	return err
}
