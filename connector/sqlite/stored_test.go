package sqlite_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft-data/weft/connector/internal/sqltest"
	"github.com/weft-data/weft/connector/sqlite"
)

// testdata/v1.db is never written again: every later version must read and update it.
func TestFormatVersion1(t *testing.T) {
	const (
		columns = "id: int64, ok: bool, small: uint8, big: uint64, single: float32, double: float64, amount: decimal(20,2), zip: string, " +
			"raw: bytes, day: date, clock: time, local: datetime(ns), at: timestamp, took: duration, uid: uuid, extra: json"
		values = `"ok":true,"small":255,"big":18446744073709551615,"single":0.1,"double":"NaN","amount":4400000000000000.07,"zip":"007",` +
			`"raw":"AP8=","day":"2026-03-14","clock":"09:30:00.5","local":"2026-03-14T09:30:00.000000001","at":"2026-03-14T08:30:00Z",` +
			`"took":"PT1.5S","uid":"123e4567-e89b-12d3-a456-426614174000","extra":{"b":[1],"a":"5"}}`
		nulls = `"ok":null,"small":null,"big":null,"single":null,"double":null,"amount":null,"zip":null,` +
			`"raw":null,"day":null,"clock":null,"local":null,"at":null,"took":null,"uid":null,"extra":null}`
	)
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	db := sqltest.DB{T: t, Database: sqlite.OpenFile(filepath.Join(dir, "v1.db"))}
	db.Equal(db.Holds(`{"id":1,`+values, `{"id":2,`+nulls), columns)

	db.Write(`{"id":2,`+values, sqltest.Upsert("id")).Succeeds()
	db.Holds(`{"id":1,`+values, `{"id":2,`+values)
	db.Gives(db.Select("SELECT count(*) AS n FROM (SELECT DISTINCT big, amount, clock, local, at, took, uid, extra FROM t)"), `{"n":1}`)
}
