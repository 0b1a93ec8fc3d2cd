//go:build !unix

package main

import "os"

func peakMiB(*os.ProcessState) int64 { return 0 }
