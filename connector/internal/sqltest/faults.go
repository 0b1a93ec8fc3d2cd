package sqltest

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
)

var faultCases = map[string]func(DB){
	"concurrent writes leave one copy": func(db DB) {
		const text = "k,at\n1,2026-03-01\n2,2026-03-01\n"
		for _, scope := range []batch.Scope{daily("2026-03-01"), Replace, Upsert("k")} {
			db.Exec("DROP TABLE IF EXISTS t") // they also race to create it
			var writers sync.WaitGroup
			for range 4 {
				writers.Go(func() {
					if err := errors.Join(db.Write(text, scope).Err, db.Write(text, scope).Err); err != nil {
						db.Error(err)
					}
				})
			}
			writers.Wait()
			db.Equal(db.Value("SELECT count(*) FROM t"), "2")
		}
	},
	"overlapping replacements": func(db DB) {
		db.Write(days, Append).Succeeds()
		first, second := db.begin("at,v\n2026-03-02T01:00:00Z,20\n"), db.begin("at,v\n2026-03-02T02:00:00Z,21\n")
		if err := errors.Join(second.Commit(db.Context()), first.Commit(db.Context())); err != nil {
			db.Fatal(err)
		}
		db.Values(1, 20, 3)
	},
	"cancelling a wait for the lock": func(db DB) {
		db.Write("v\n1\n", Append).Succeeds()
		columns := db.Read(db.Table("", "t")).Schema
		holder := Must(db.Table("", "t").Begin(db.Context(), columns, Replace))
		ctx, cancel := context.WithTimeout(db.Context(), 100*time.Millisecond)
		defer cancel()
		if _, err := db.Table("", "t").Begin(ctx, columns, Replace); !errors.Is(err, context.DeadlineExceeded) {
			db.Errorf("the second writer got %v", err)
		}
		_ = holder.Abort(db.Context())
		db.Values(1)
	},
	"a connection cut midway": func(db DB) {
		if db.Via == nil {
			return
		}
		large := Numbered(2_000, strings.Repeat("x", 2000))
		db.Write("k,v\n0,old\n", Append).Succeeds()
		flaky := db.Via(db.cutAfter(1 << 20))
		for _, scope := range []batch.Scope{Append, Replace, Upsert("k")} {
			if err := db.Run(run.Job{Source: large, Sink: flaky.Table("", "t"), Scope: scope}).Err; !IsTemporary(err) {
				db.Fatalf("the write gave %v, want a temporary error", err)
			}
			db.Holds(`{"k":0,"v":"old"}`)
		}
		db.Write(large, Replace).Succeeds()
		if err := db.Read(flaky.Table("", "t")).Err; !IsTemporary(err) {
			db.Fatalf("the reading gave %v, want a temporary error", err)
		}
	},
}

// begin starts to replace the second of March.
func (db DB) begin(text Text) batch.Tx {
	stream := Must(text.Open(db.Context(), batch.Request{Settled: true}))
	defer stream.Close()
	tx := Must(db.Table("", "t").Begin(db.Context(), stream.Schema(), daily("2026-03-02")))
	db.Cleanup(func() { _ = tx.Abort(db.Context()) })
	for rows, err := range stream.Batches() {
		if err = errors.Join(err, tx.Write(db.Context(), partition.Key{}, rows)); err != nil {
			db.Fatal(err)
		}
	}
	return tx
}

// cutAfter returns the address of a proxy to the server, which drops each
// connection once it has carried that many bytes either way.
func (db DB) cutAfter(bytes int64) string {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	var running sync.WaitGroup
	db.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	relay := func(to, from net.Conn) {
		_, _ = io.CopyN(to, from, bytes)
		to.Close()
		from.Close()
	}
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server := Must(net.Dial("tcp", db.Address))
			running.Go(func() { relay(server, client) })
			running.Go(func() { relay(client, server) })
		}
	})
	return listener.Addr().String()
}
