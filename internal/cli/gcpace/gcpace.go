// Package gcpace paces the garbage collector for the weft command, unless GOGC
// is set. It imports little, so that it takes effect before the libraries start.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// startPercent puts off the first cycle until the heap holds 64 MiB. Until then
	// the heap is buffers that will be needed again, and a cycle frees nothing.
	// No later percent is greater.
	startPercent = 1600
	// runPercent keeps spare memory low. It costs little time, since the collector
	// need not scan pooled buffers.
	runPercent = 40
	// roomyBytes is a size to which the heap may always grow. A job that keeps
	// little and discards much would otherwise collect without pause.
	roomyBytes = 48 << 20
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(startPercent)
	paceAfterNextCycle(startPercent)
}

func paceAfterNextCycle(percent int) {
	runtime.AddCleanup(new(*byte), func(last int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		next := percentFor(int64(live[0].Value.Uint64()))
		if next != last { // setting it stops the world
			debug.SetGCPercent(next)
		}
		paceAfterNextCycle(next)
	}, percent)
}

func percentFor(liveBytes int64) int {
	return int(min(max(100*(roomyBytes-liveBytes)/max(liveBytes, 1), runPercent), startPercent))
}
