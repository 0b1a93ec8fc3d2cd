//go:build !linux

package local

import "os"

func dropCached(*os.File, int64) {}
