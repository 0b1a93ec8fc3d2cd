// Command weft moves tables between files, databases and partitioned datasets.
package main

import (
	"os"
	_ "time/tzdata" // so that zones work on machines without a zone database

	"github.com/weft-data/weft/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
