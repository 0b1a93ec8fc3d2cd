//go:build unix

package faults_test

import (
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/weft-data/weft/storage"
)

const killedRows, killedDays = 20_000, 10

const exitInterrupted = 130

// victim is a write that is killed or interrupted again and again, each time with other values.
type victim struct {
	destination []string
	flags       []string // of the write alone
	partitioned bool     // each day, and not the whole, is old or new
	afterKill   func()
}

func TestKills(t *testing.T) {
	replace := []string{"--mode", "replace"}
	byDay := []string{"--mode", "replace", "--partition", "at:day"}
	upsert := []string{"--mode", "upsert", "--key", "k"}
	for name, v := range map[string]victim{
		"file":           {destination: []string{"out.parquet"}},
		"dataset":        {destination: []string{"set"}, flags: byDay, partitioned: true},
		"dataset upsert": {destination: []string{"set"}, flags: slices.Concat(upsert, byDay[2:]), partitioned: true},
		"sqlite":         {destination: []string{"sqlite:out.db", "--table", "t"}, flags: replace},
		"sqlite by day":  {destination: []string{"sqlite:out.db", "--table", "t"}, flags: byDay},
		"sqlite upsert":  {destination: []string{"sqlite:out.db", "--table", "t"}, flags: upsert},
	} {
		t.Run(name, v.run)
	}
	for _, d := range databases {
		for name, flags := range map[string][]string{"replace": replace, "by day": byDay, "upsert": upsert} {
			t.Run(string(d.server)+" "+name, func(t *testing.T) {
				table, _ := d.newTable(t)
				victim{destination: []string{d.server.Address(t), "--table", table}, flags: flags}.run(t)
			})
		}
	}
	t.Run("object", func(t *testing.T) { victim{destination: []string{inMinIO(t).name("out.csv")}}.run(t) })
	t.Run("object dataset", func(t *testing.T) {
		bucket := inMinIO(t)
		claims := place{bucket.store, bucket.name("set/" + storage.PrivateDir)}
		lapse := func() { claims.restore(t.Context(), state{}) } // saves waiting for the lease to end
		victim{destination: []string{bucket.name("set/")}, flags: byDay, partitioned: true, afterKill: lapse}.run(t)
	})
}

func (v victim) run(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(t.Name()))), 1))
	args := slices.Concat([]string{"copy", "in.csv"}, v.destination, v.flags)
	prepare := func(version int) state {
		text := string(numbered(killedRows, killedDays, version))
		check(os.WriteFile(filepath.Join(dir, "in.csv"), []byte(text), 0o666))
		return v.split(text)
	}
	readBack := slices.Concat([]string{"copy", v.destination[0], "-"}, v.destination[1:])
	observe := func() state { return v.split(weft(t, dir, readBack...)) }

	held, began := prepare(0), time.Now()
	weft(t, dir, args...)
	span, tidy, version := time.Since(began), tree(dir), 0
	strike := func(signal syscall.Signal, total *atomic.Int64, times int) {
		for struck := 0; struck < times; {
			version++
			next := prepare(version)
			if v.signalAfter(t, signal, time.Duration(random.Int64N(int64(span))), dir, args) {
				struck++
				total.Add(1)
				span += span / 16
			} else {
				span -= span / 4 // follows the length of a run, whatever the machine's load
			}
			if left := tree(dir); signal == syscall.SIGINT && !slices.Equal(left, tidy) {
				t.Fatalf("Ctrl-C left %q, want %q", left, tidy)
			}
			left := observe()
			if torn := left.differences(held, next); torn != nil {
				t.Fatalf("after the signal %q these are neither old nor new: %q", signal, torn)
			}
			held = left
		}
	}
	interruptions, kills := 1, 2
	if *thorough {
		interruptions, kills = 10, 25
	}
	strike(syscall.SIGINT, &totals.interruptions, interruptions)
	strike(syscall.SIGKILL, &totals.kills, kills)
	want := prepare(-1)
	if weft(t, dir, args...); !maps.Equal(observe(), want) {
		t.Error("the rerun did not write every row")
	}
	if left := tree(dir); !slices.Equal(left, tidy) {
		t.Errorf("the rerun left %q, want %q", left, tidy)
	}
}

// signalAfter reports whether the signal ended the process.
func (v victim) signalAfter(t *testing.T, signal syscall.Signal, delay time.Duration, dir string, args []string) bool {
	p := start(t.Context(), dir, args...)
	defer time.AfterFunc(delay, func() { _ = p.Process.Signal(signal) }).Stop() // it may have ended
	code := p.exitCode()
	if code > 0 && (code != exitInterrupted || !strings.Contains(p.stderr.String(), "interrupted")) {
		t.Fatalf("the run ended with %d: %s", code, &p.stderr)
	}
	if v.afterKill != nil && signal == syscall.SIGKILL {
		v.afterKill()
	}
	return code != 0
}

// split sorts CSV rows into the units that are replaced at once.
func (v victim) split(text string) state {
	units := map[string][]string{}
	for line := range strings.Lines(text) {
		unit := "all"
		if v.partitioned {
			unit = strings.Split(line, ",")[1]
		}
		units[unit] = append(units[unit], line)
	}
	s := state{}
	for unit, lines := range units {
		slices.Sort(lines)
		s[unit] = strings.Join(lines, "")
	}
	return s
}

// tree lists all that a directory holds.
func tree(dir string) (paths []string) {
	check(filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		paths = append(paths, strings.TrimPrefix(path, dir))
		return err
	}))
	return paths
}
