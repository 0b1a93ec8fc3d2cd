//go:build !nocloud

package cli

import (
	"bytes"
	"encoding/json"
	goflag "flag"
	"os"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/schemafile"
)

var update = goflag.Bool("update", false, "rewrite the published JSON Schemas")

func TestPublishedJSONSchemas(t *testing.T) {
	for _, published := range []struct {
		path, title string
		descriptor  document.Descriptor
	}{
		{"../../docs/pipeline.schema.json", "Weft pipeline", newCatalog().Validator().Descriptor()},
		{"../../docs/columns.schema.json", "Weft schema file", schemafile.Descriptor()},
	} {
		want := published.descriptor.JSONSchema(published.title)
		if *update {
			if err := os.WriteFile(published.path, want, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(published.path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date (%v): run go test ./internal/cli -run Published -update", published.path, err)
		}
		if bytes.Contains(want, []byte(`"description": ""`)) {
			t.Errorf("an option in %s has no Doc", published.path)
		}
		compareJudges(t, want, withoutChecks(published.descriptor))
	}
}

// compareJudges gives the JSON Schema and the validator a document with every
// option of every type, and each of many changes to it.
func compareJudges(t *testing.T, text []byte, descriptor document.Descriptor) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("weft.json", decode(t, text)); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("weft.json")
	if err != nil {
		t.Fatal(err)
	}
	verdicts := map[bool]int{}
	for _, sample := range variations(descriptor) {
		text, err := json.Marshal(sample)
		if err != nil {
			t.Fatal(err)
		}
		problems, refusal := descriptor.Validate(sample), compiled.Validate(decode(t, text))
		if verdicts[refusal == nil]++; (problems == nil) != (refusal == nil) {
			t.Fatalf("%s\nthe validator says %v\nthe JSON Schema says %v", text, problems, refusal)
		}
	}
	if verdicts[true] < 10 || verdicts[false] < 10 {
		t.Errorf("too few samples on one side: %v", verdicts)
	}
}

func decode(t *testing.T, text []byte) any {
	t.Helper()
	decoded, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// withoutChecks leaves what a JSON Schema can express.
func withoutChecks(d document.Descriptor) document.Descriptor {
	d.Check, d.Options = nil, slices.Clone(d.Options)
	for i := range d.Options {
		option := &d.Options[i]
		option.Check, option.Fields, option.Variants = nil, withoutChecks(option.Fields), slices.Clone(option.Variants)
		for v, variant := range option.Variants {
			option.Variants[v] = withoutChecks(variant)
		}
	}
	return d
}

// variations starts with the smallest valid mapping, and then changes one key at a time.
func variations(d document.Descriptor) []document.Node {
	least := document.Node{Kind: document.MappingKind}
	if d.Type != "" {
		least = least.With("type", document.Of(d.Type))
	}
	for _, option := range d.Options {
		if option.Required || slices.ContainsFunc(d.OneOf, func(group []string) bool { return group[0] == option.Name }) {
			least = least.With(option.Name, values(option)[0])
		}
	}
	samples := []document.Node{least, least.With("unheard_of", document.Of(1))}
	for i := range least.Items {
		samples = append(samples, document.Node{Kind: document.MappingKind, Items: slices.Delete(slices.Clone(least.Items), i, i+1)})
	}
	for _, option := range d.Options {
		for _, value := range values(option) {
			samples = append(samples, least.With(option.Name, value))
		}
	}
	return samples
}

// values starts with a valid value for the option.
func values(option document.Option) []document.Node {
	var list []document.Node
	for _, variant := range option.Variants {
		list = append(list, variations(variant)...)
	}
	switch option.Type {
	case document.Mapping:
		list = variations(option.Fields)
	case document.Count:
		list = append(list, document.Of(0))
	case document.TextMap, document.ScalarMap:
		list = append(list, document.Node{}.With("a", document.Of(1)), document.Node{}.With("a", document.Node{}))
	}
	list = append(list, document.Of(option.Choices).Items...)
	list = append(list, document.Of("word"), document.Of("a b"), document.Of("no"), document.Of(true), document.Of(-1),
		document.Node{}.With("a", document.Of([]string{"b"})))
	if option.List {
		for i, item := range list {
			list[i], list = document.Of([]document.Node{item}), append(list, item)
		}
	}
	return append(list, document.Of([]string{}), document.Of([]string{"a"}))
}
