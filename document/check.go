package document

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft-data/weft/internal/nearest"
)

// Validate returns everything that keeps a mapping from fitting the descriptor.
func (d Descriptor) Validate(mapping Node) []Problem {
	var c checker
	c.mapping(d, mapping, "")
	return c.problems
}

type checker struct{ problemList }

func (c *checker) fail(at Node, path, format string, args ...any) {
	c.add(at.Line, path, format, args...)
}

func (c *checker) expect(ok bool, at Node, path, wanted string) bool {
	if !ok {
		advice := ""
		if at.Kind == NullKind {
			advice = " (the word null needs quotes)"
		}
		c.fail(at, path, "expected %s, found %s%s", wanted, at.describe(), advice)
	}
	return ok
}

func (c *checker) mapping(d Descriptor, node Node, path string) {
	meant := c.unknownKeys(d, node, path)
	sound := true
	for _, item := range node.Items {
		if option, known := d.Option(item.Key); known && (item.Kind != NullKind || option.Required) {
			before := c.found
			c.option(option, item, join(path, item.Key))
			sound = sound && (c.found == before || option.Type == Component)
		}
	}
	groups := slices.Clone(d.OneOf)
	for _, option := range d.Options {
		if option.Required && node.index(option.Name) < 0 {
			groups = append(groups, []string{option.Name})
		}
	}
	for _, group := range groups {
		sound = c.exactlyOne(group, node, path, meant) && sound
	}
	if sound && d.Check != nil && !c.full() {
		c.report(d.Check(node), node, path)
	}
}

// unknownKeys reports them, and returns the names that they probably stand for.
func (c *checker) unknownKeys(d Descriptor, node Node, path string) map[string]bool {
	var names []string
	for _, option := range d.Options {
		names = append(names, option.Name)
	}
	meant := map[string]bool{}
	for _, item := range node.Items {
		if !c.full() && !slices.Contains(names, item.Key) && (item.Key != "type" || d.Type == "") {
			c.fail(item, join(path, item.Key), "unknown key%s", hint(item.Key, names))
			meant[nearest.Name(item.Key, names)] = true
		}
	}
	return meant
}

func (c *checker) exactlyOne(group []string, node Node, path string, meant map[string]bool) bool {
	given := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !node.Has(name) })
	switch {
	case len(given) > 1:
		c.fail(node, path, "give only one of %s", strings.Join(given, " and "))
	case len(given) == 1 || slices.ContainsFunc(group, func(name string) bool { return meant[name] }):
		// A misspelt key is one mistake, not an unknown key and a missing one.
	case len(group) == 1:
		c.fail(node, path, "the key %q is missing", group[0])
	default:
		c.fail(node, path, "give %s", strings.Join(group, " or "))
	}
	return len(given) == 1
}

func (c *checker) report(err error, node Node, path string) {
	switch err := err.(type) { //nolint:errorlint // A wrapped error is one message.
	case nil:
	case interface{ Unwrap() []error }:
		for _, each := range err.Unwrap() {
			c.report(each, node, path)
		}
	case keyError:
		if node.index(err.key) >= 0 {
			node = node.Get(err.key)
		}
		c.report(err.error, node, join(path, err.key))
	default:
		c.fail(node, path, "%v", err)
	}
}

// At lets a Check blame one key of a mapping for an error, which may be nil.
// A Check reports several errors through [errors.Join].
func At(key string, err error) error {
	if err == nil {
		return nil
	}
	return keyError{err, key}
}

type keyError struct {
	error
	key string
}

func (c *checker) option(option Option, node Node, path string) {
	switch {
	case option.List && node.Kind == ListKind:
		if option.Required && len(node.Items) == 0 {
			c.fail(node, path, "the list is empty")
		}
		for i, item := range node.Items {
			c.value(option, item, fmt.Sprintf("%s[%d]", path, i))
		}
	case option.List && option.Type >= TextMap:
		c.expect(false, node, path, "a list")
	default:
		c.value(option, node, path)
	}
}

const variablePattern = `^[A-Za-z_][A-Za-z0-9_.-]*$`

func (c *checker) value(option Option, node Node, path string) {
	if c.full() {
		return
	}
	before := c.found
	switch option.Type {
	case Text, URL:
		if c.expect(node.IsScalar(), node, path, "text") && option.Choices != nil && !slices.Contains(option.Choices, node.Text) {
			c.fail(node, path, "%q is not allowed%s", node.Text, hint(node.Text, option.Choices))
		}
		if mistake := pathMistake(node); option.Type == URL && mistake != "" {
			c.fail(node, path, "%s", mistake)
		}
	case Bool:
		c.expect(node.IsBool(), node, path, "true or false")
	case Count:
		if count, err := strconv.Atoi(node.Text); err != nil || count < 0 {
			c.fail(node, path, "expected a whole number, 0 or more")
		}
	case Variable:
		// The value is not shown: the usual mistake is to give the secret itself.
		if ok, _ := regexp.MatchString(variablePattern, node.Text); !ok || node.Kind != StringKind {
			c.fail(node, path, "expected the name of an environment variable, such as WAREHOUSE_URL, and not its value")
		}
	case TextMap, ScalarMap, Mapping:
		if c.expect(node.Kind == MappingKind, node, path, "a mapping") {
			c.members(option, node, path)
		}
	case Component:
		if c.expect(node.Kind == MappingKind, node, path, `a mapping with a "type"`) {
			c.component(option, node, path)
		}
	}
	if option.Check != nil && c.found == before {
		c.report(option.Check(node), node, path)
	}
}

// pathMistake spots a path that would be taken to the letter, although its writer
// meant something else. One without a line has been through a shell.
func pathMistake(path Node) string {
	switch inFile := path.Line > 0; {
	case strings.HasPrefix(strings.TrimPrefix(path.Text, "sqlite:"), "~/"):
		return "~ does not stand for the home directory here: write the whole path, or ./~ for a directory of that name"
	case inFile && (strings.Contains(path.Text, "${") || strings.HasPrefix(path.Text, "env:")):
		return "variables are not filled in here: only keys such as connection_url_env name one"
	case inFile && strings.ContainsFunc(path.Text, unicode.IsControl):
		return `there is a control character in it: text with backslashes goes in single quotes, as in 'C:\temp'`
	}
	return ""
}

func (c *checker) members(option Option, node Node, path string) {
	if option.Type == Mapping {
		c.mapping(option.Fields, node, path)
		return
	}
	for _, item := range node.Items {
		c.expect(item.IsScalar() || item.Kind == NullKind && option.Type == ScalarMap, item, join(path, item.Key), "one value")
	}
}

func (c *checker) component(option Option, node Node, path string) {
	var types []string
	for _, variant := range option.Variants {
		types = append(types, variant.Type)
	}
	typ := node.Get("type")
	if !typ.IsScalar() {
		c.fail(node, path, "give a \"type\": one of %s", strings.Join(types, ", "))
		return
	}
	at := slices.Index(types, typ.Text)
	if at < 0 {
		c.fail(typ, join(path, "type"), "unknown type %q%s", typ.Text, hint(typ.Text, types))
		at = slices.Index(types, nearest.Name(typ.Text, types))
	}
	if at >= 0 {
		c.mapping(option.Variants[at], node, path)
	}
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }
