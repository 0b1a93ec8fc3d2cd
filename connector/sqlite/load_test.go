package sqlite_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/ncruces/go-sqlite3/vfs"

	"github.com/weft-data/weft/connector/internal/sqltest"
	"github.com/weft-data/weft/connector/sqlite"
)

// forgetfulDisk tells only one sync of a failure, as Linux does.
type forgetfulDisk struct {
	vfs.VFSFilename
	failing atomic.Bool
}

func (d *forgetfulDisk) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, flags, err := d.VFSFilename.OpenFilename(name, flags)
	if err == nil && flags&vfs.OPEN_MAIN_DB != 0 {
		file = forgetfulFile{file, file.(syscall.Conn), d}
	}
	return file, flags, err
}

type forgetfulFile struct {
	vfs.File
	syscall.Conn
	disk *forgetfulDisk
}

func (f forgetfulFile) Sync(vfs.SyncFlag) error {
	if f.disk.failing.Swap(false) {
		return errors.New("the pages are lost")
	}
	return nil
}

func TestAFailedEarlySyncFailsTheWrite(t *testing.T) {
	disk, name := &forgetfulDisk{VFSFilename: vfs.Find("os").(vfs.VFSFilename)}, sqltest.Name()
	vfs.Register(name, disk)
	defer vfs.Unregister(name)
	pool := sqltest.Must(sql.Open("sqlite3", "file:"+filepath.ToSlash(t.TempDir())+"/a.db?vfs="+name))
	defer pool.Close()
	db := sqltest.DB{T: t, Database: sqlite.Borrow(pool)}
	db.Write("k,v\n0,old\n", sqltest.Append).Succeeds()
	disk.failing.Store(true)
	db.Write(sqltest.Numbered(1_000, strings.Repeat("x", 10_000)), sqltest.Replace).Fails("the pages are lost")
	db.Holds(`{"k":0,"v":"old"}`)
}
