// Package oscall holds the two system calls on which a local write's atomicity
// rests, as variables, so that tests can make them fail.
package oscall

import "os"

// Only tests assign to these.
var (
	Sync   = syncFile
	Rename = os.Rename
)
