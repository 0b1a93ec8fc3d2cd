//go:build unix

package local

import "os"

// lockHeld locks a file that is never renamed.
func lockHeld(file *os.File) error { return lock(file) }
