package pipeline

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/partition"
)

// Placeholder stands for the run's partition in a path.
const Placeholder = "{partition}"

// placeholderPattern finds what was meant as one, such as {date}.
var placeholderPattern = regexp.MustCompile(`\{[a-z_]+\}`)

// expandPath fills the placeholder in a component's "path". Where that takes a
// list, each partition of the window adds a path.
func (a *assembly) expandPath(descriptor document.Descriptor, options document.Node) (document.Node, error) {
	option, _ := descriptor.Option("path")
	var all []string
	for _, path := range options.Get("path").Texts() {
		paths, err := expand(path, a.env.Window, option.List)
		if err != nil {
			return options, err
		}
		all = append(all, paths...)
	}
	switch len(all) {
	case 0:
		return options, nil
	case 1:
		return options.With("path", document.Of(all[0])), nil
	}
	return options.With("path", document.Of(all)), nil
}

func expand(path string, window partition.Window, several bool) ([]string, error) {
	switch other := placeholderPattern.FindString(path); {
	case other != "" && len(window) > 0 && !several && !strings.Contains(path, Placeholder):
		return nil, fmt.Errorf("%s would be the same name for every partition: write %s in place of %s", path, Placeholder, other)
	case !strings.Contains(path, Placeholder):
		return []string{path}, nil
	case len(window) == 0:
		return nil, fmt.Errorf("%s needs a partition: give --window", path)
	case len(window) > 1 && !several:
		return nil, fmt.Errorf("%s takes one partition, and the window has %d: weft backfill runs them one by one", path, len(window))
	}
	paths := make([]string, len(window))
	for i, key := range window {
		text := key.String()
		if strings.Trim(text, ".") == "" || strings.ContainsAny(text, "/\\*?[]{}\x00") {
			return nil, fmt.Errorf("the partition %q cannot be part of the path %s", text, path)
		}
		paths[i] = strings.ReplaceAll(path, Placeholder, text)
	}
	return paths, nil
}
