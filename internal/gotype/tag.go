package gotype

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Tag is what a field's weft tag says.
type Tag struct {
	Name               string
	Type, Format, Zone string
	Default            any // a string, or nil
	Truncate           bool
	Optional           bool // the input may lack the column
}

func parseTag(text, fieldName string) (tag Tag, err error) {
	tag.Name, text = splitName(text, fieldName)
	for _, option := range splitOptions(text) {
		switch key, value, valued := strings.Cut(option, "="); {
		case option == "truncate":
			tag.Truncate = true
		case option == "optional":
			tag.Optional = true
		case value != "" && key == "type":
			tag.Type = value
		case valued && key == "format":
			tag.Format = value
		case valued && key == "tz":
			tag.Zone = value
		case valued && key == "default":
			tag.Default, tag.Optional = value, true
		default:
			return tag, fmt.Errorf("the tag option %q is not one of type=, format=, tz=, default=, truncate, optional", option)
		}
	}
	return tag, nil
}

// splitName takes the name up to the first comma or, in single quotes, as it stands.
func splitName(tag, fieldName string) (name, options string) {
	if quoted, ok := strings.CutPrefix(tag, "'"); ok {
		if name, options, ok = strings.Cut(quoted+",", "',"); ok {
			return name, strings.TrimSuffix(options, ",")
		}
	}
	name, options, _ = strings.Cut(tag, ",")
	return cmp.Or(name, fieldName), options
}

// splitOptions keeps the commas inside a value, as in decimal(12,2) or "%b %d, %Y".
func splitOptions(text string) []string {
	var options []string
	for piece := range strings.SplitSeq(text, ",") {
		key, _, _ := strings.Cut(strings.TrimSpace(piece), "=")
		known := slices.Contains([]string{"type", "format", "tz", "default", "truncate", "optional"}, key)
		if last := len(options) - 1; !known && last >= 0 && takesCommas(options[last]) {
			options[last] += "," + piece
		} else if piece != "" {
			options = append(options, strings.TrimLeft(piece, " "))
		}
	}
	return options
}

func takesCommas(option string) bool {
	key, _, _ := strings.Cut(option, "=")
	return key == "type" || key == "format" || key == "default"
}
