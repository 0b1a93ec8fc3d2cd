// Gocopy copies one file to another as any Go program would, so that the library can be timed.
package main

import (
	"context"
	"log"
	"os"

	"github.com/weft-data/weft"
)

func main() {
	if err := weft.Copy(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}
