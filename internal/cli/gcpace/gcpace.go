// Package gcpace paces the garbage collector for the weft command, unless GOGC
// is set. It imports little, so that it takes effect before the libraries start.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// startPercent puts off the first cycle until the heap holds 64 MiB. Until then
	// the heap is buffers that will be needed again, and a cycle frees nothing.
	startPercent = 1600
	// runPercent keeps spare memory low. It costs little time, since the collector
	// need not scan pooled buffers.
	runPercent = 40
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(startPercent)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, runPercent)
}
