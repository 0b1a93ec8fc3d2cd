package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft-data/weft/internal/nearest"
)

// hint ends a message about an unknown name: with the nearest known name or,
// if none is near, with all of them.
func hint(name string, known []string) string {
	if near := nearest.Name(name, known); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	if len(known) == 0 {
		return ""
	}
	if len(known) == 1 {
		return "; expected " + known[0]
	}
	if slices.Contains(known, ",") {
		return fmt.Sprintf("; expected one of %q", known)
	}
	return "; expected one of " + strings.Join(known, ", ")
}
