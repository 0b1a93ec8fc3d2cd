package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// hint ends a message about an unknown name: with the nearest known name or,
// if none is near, with all of them.
func hint(name string, known []string) string {
	if near := Nearest(name, known); near != "" {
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

// Nearest returns the known name that a misspelt one probably means, or "".
func Nearest(name string, known []string) string {
	const longest, shortest = 64, 3
	best, limit := "", max(2, len(name)/3)
	if len(name) > longest || len(name) < shortest {
		return ""
	}
	name = strings.ToLower(name)
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(name, candidate)
		if len(name) > shortest && strings.HasPrefix(candidate, name) {
			distance = min(distance, 2)
		}
		if distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}
