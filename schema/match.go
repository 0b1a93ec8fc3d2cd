package schema

import (
	"slices"
	"strings"
)

// Match pairs columns by name. For each name in want it returns a position in
// have, or -1. Names match exactly, or else ignoring case and outer spaces
// where exactly one name on each side is left with that spelling.
func Match(want, have []string) []int {
	if found, ok := matchFew(want, have); ok {
		return found
	}
	exact := make(map[string]int, len(have))
	for i := len(have) - 1; i >= 0; i-- {
		exact[have[i]] = i
	}
	found := make([]int, len(want))
	taken := make([]bool, len(have))
	unmatched := map[string][]int{}
	for i, name := range want {
		if at, ok := exact[name]; ok {
			found[i], taken[at] = at, true
			continue
		}
		found[i] = -1
		unmatched[fold(name)] = append(unmatched[fold(name)], i)
	}
	if len(unmatched) == 0 {
		return found
	}
	spare := map[string][]int{}
	for i, name := range have {
		if !taken[i] {
			spare[fold(name)] = append(spare[fold(name)], i)
		}
	}
	for name, wanted := range unmatched {
		if len(wanted) == 1 && len(spare[name]) == 1 {
			found[wanted[0]] = spare[name][0]
		}
	}
	return found
}

// matchFew needs no maps, for a few names that all match exactly.
func matchFew(want, have []string) (found []int, ok bool) {
	const few = 32
	if len(have) > few {
		return nil, false
	}
	found = make([]int, len(want))
	for i, name := range want {
		found[i] = slices.Index(have, name)
	}
	return found, !slices.Contains(found, -1)
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
