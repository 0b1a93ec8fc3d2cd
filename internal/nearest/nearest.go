// Package nearest finds the name that a misspelt one probably means.
package nearest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Name returns the known name that is nearest to name, ignoring case, or "" if none is near.
func Name(name string, known []string) (best string) {
	const longest, shortest, mostEdits = 64, 3, 3
	name = strings.ToLower(name)
	limit := min(max(2, len(name)/3), mostEdits)
	if len(name) < shortest || len(name) > longest {
		limit = 0
	}
	for _, candidate := range known {
		if distance, near := edits(name, strings.ToLower(candidate), limit); near {
			best, limit = candidate, distance-1
		}
	}
	return best
}

// edits counts a name that was cut short as two edits away, however much is missing.
func edits(name, candidate string, limit int) (distance int, near bool) {
	const shortestPrefix = 4
	switch missing := len(candidate) - len(name); {
	case name == candidate:
	case len(name) >= shortestPrefix && strings.HasPrefix(candidate, name):
		distance = min(missing, 2)
	case limit <= 0 || max(missing, -missing) > limit:
		return 0, false
	default:
		distance = levenshtein.ComputeDistance(name, candidate)
	}
	return distance, distance <= limit
}
