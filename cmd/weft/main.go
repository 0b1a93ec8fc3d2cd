// Command weft moves tables between files, databases and partitioned datasets.
package main

import (
	"os"
	_ "time/tzdata" // so that zones work on machines without a zone database

	"github.com/weft-data/weft/internal/cli"
	_ "github.com/weft-data/weft/internal/cli/gcpace" // from the start, since the libraries allocate as they load
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
