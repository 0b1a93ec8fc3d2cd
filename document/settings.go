package document

import "fmt"

// Setting is a value in a document, with its option's type and its place.
type Setting struct {
	Node
	Type Type
	Path string
}

// Settings returns every value that a valid mapping gives, at any depth.
func (d Descriptor) Settings(mapping Node) []Setting { return d.appendSettings(nil, mapping, "") }

func (d Descriptor) appendSettings(settings []Setting, mapping Node, path string) []Setting {
	for _, option := range d.Options {
		for i, value := range mapping.Get(option.Name).List() {
			setting := Setting{value, option.Type, join(path, option.Name)}
			if option.List {
				setting.Path += fmt.Sprintf("[%d]", i)
			}
			inner := option.Fields
			for _, variant := range option.Variants {
				if variant.Type == value.Get("type").Text {
					inner = variant
				}
			}
			settings = inner.appendSettings(append(settings, setting), value, setting.Path)
		}
	}
	return settings
}
