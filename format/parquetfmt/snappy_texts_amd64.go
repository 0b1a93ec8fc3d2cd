//go:build !purego

package parquetfmt

import (
	"unsafe"

	"github.com/weft-data/weft/internal/vector"
)

// On text with many short matches, a general Snappy encoder spends its time on
// mispredicted branches. A search without branches instead waits for each of its
// loads, so four lanes search the quarters of a block in turn.
const (
	laneBytes     = 64 << 10
	laneTableBits = 14
	// The search compares laneReach bytes at two places in a row, and a match then
	// grows backwards by up to laneLead. Places count from the end of the first laneLead bytes.
	laneReach = 32
	laneLead  = 8
	// leastLaneBytes keeps a lane's history long enough to find most matches.
	leastLaneBytes = 24 << 10
	// A trial is this many steps of each lane.
	trialSteps = 256
	// More matches than this in the first trial mean so few keys that the nearest
	// place is seldom a good one. The library's key is longer.
	mostFirstMatches = trialSteps * len(lanes{}) * 3 / 5
	// Text that a step takes this much of is made of words, which a longer key tells apart.
	wordyStepBytes = 6
)

// mostBytesPerMatch is what each trial must reach as the tables fill. Where
// matches are rarer or longer, the library is faster or finds more.
var mostBytesPerMatch = [...]int{28, 20, 14}

type match struct{ at, from, size uint16 } //nolint:unused // the assembly reads it

type lane struct {
	text    [laneBytes]byte
	seen    [1 << laneTableBits]uint16   // the last place of each hash
	matches [laneBytes / leastCopy]match //nolint:unused // the assembly fills it
	at      int
	filled  int        // bytes of matches
	_       [1072]byte // keeps the lanes in different sets of the cache
}

type lanes [4]lane

// snappyTexts is [snappyPart] for plain byte arrays.
func snappyTexts(room, values []byte) []byte {
	const parts = len(lanes{})
	if len(values) < parts*leastLaneBytes {
		return snappyPart(room, values)
	}
	buffer := vector.Alloc(int(unsafe.Sizeof(lanes{})))
	defer vector.Free(buffer)
	l, out := &vector.View[lanes](buffer)[0], room[:0]
	for blocks := (len(values)-1)/(parts*laneBytes) + 1; blocks > 0; blocks-- {
		size := len(values) / blocks / parts
		if !l.search(values, size) {
			break
		}
		for i := range l {
			written, read := encodeMatches(&out[:cap(out)][len(out)], &l[i], &copyElementsBySize)
			out = appendSnappyPart(out[:len(out)+written], values[read:size])
			values = values[size:]
		}
	}
	return appendSnappyPart(out, values)
}

func appendSnappyPart(out, src []byte) []byte {
	return append(out, snappyPart(out[len(out):cap(out)], src)...)
}

// search gives each lane size bytes of text, and finds matches until one of them
// is at its end. It gives up on text that suits the library better.
func (l *lanes) search(text []byte, size int) bool {
	for i := range l {
		copy(l[i].text[:], text[i*size:][:size])
	}
	l.rewind()
	limit, keyBytes := size-laneLead-laneReach-1, leastCopy
	var read, found, lastRead int
	for trial, most := range mostBytesPerMatch {
		ended := findMatches(l, limit, trialSteps, scatterOfFirst(keyBytes))
		readBefore, foundBefore := read, found
		read, found = l.progress()
		if lastRead = read - readBefore; ended || lastRead > most*(found-foundBefore) || trial == 0 && found > mostFirstMatches {
			return false
		}
	}
	if lastRead >= wordyStepBytes*trialSteps*len(l) {
		l.rewind()
		keyBytes++
	}
	return findMatches(l, limit, size, scatterOfFirst(keyBytes))
}

func (l *lanes) rewind() {
	for i := range l {
		clear(l[i].seen[:])
		l[i].at, l[i].filled = 1, 0
	}
}

// scatterOfFirst returns a multiplier that hashes only the first bytes of a word.
func scatterOfFirst(bytes int) uint64 { return uint64(scatter) << (64 - 8*bytes) }

func (l *lanes) progress() (read, found int) {
	for i := range l {
		read, found = read+l[i].at, found+l[i].filled/int(unsafe.Sizeof(match{}))
	}
	return read, found
}

// findMatches takes steps in every lane, and stops early when one reaches limit.
//
//go:noescape
func findMatches(l *lanes, limit, steps int, multiplier uint64) (ended bool)

// encodeMatches writes a lane's elements up to the end of its last match. It may
// touch laneReach bytes more of dst.
//
//go:noescape
func encodeMatches(dst *byte, l *lane, copies *copyElementTable) (written, read int)
