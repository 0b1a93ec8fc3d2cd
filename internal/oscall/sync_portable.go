//go:build !linux || purego

package oscall

import "os"

func syncFile(file *os.File) error { return file.Sync() }
