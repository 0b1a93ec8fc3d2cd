package document

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Validate returns everything that keeps a mapping from fitting the descriptor.
func (d Descriptor) Validate(mapping Node) []Problem {
	var c checker
	c.mapping(d, mapping, "")
	return c.problems
}

type checker struct{ problems []Problem }

func (c *checker) fail(at Node, path, format string, args ...any) {
	c.problems = append(c.problems, Problem{Line: at.Line, Path: path, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) expect(ok bool, at Node, path, wanted string) bool {
	if !ok {
		hint := ""
		if at.Kind == NullKind {
			hint = " (the word null needs quotes)"
		}
		c.fail(at, path, "expected %s, found %s%s", wanted, at.describe(), hint)
	}
	return ok
}

func (c *checker) mapping(d Descriptor, node Node, path string) {
	before := len(c.problems)
	var names, meant []string
	for _, option := range d.Options {
		names = append(names, option.Name)
	}
	for _, item := range node.Items {
		option, known := d.Option(item.Key)
		switch {
		case !known && (item.Key != "type" || d.Type == ""):
			c.fail(item, join(path, item.Key), "unknown key%s", Hint(item.Key, names))
			meant = append(meant, Nearest(item.Key, names))
		case known && (item.Kind != NullKind || option.Required):
			c.option(option, item, join(path, item.Key))
		}
	}
	// A misspelt key is one mistake, not an unknown key and a missing one.
	for _, option := range d.Options {
		if option.Required && node.index(option.Name) < 0 && !slices.Contains(meant, option.Name) {
			c.fail(node, path, "the key %q is missing", option.Name)
		}
	}
	for _, group := range d.OneOf {
		given := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !node.Has(name) })
		if len(given) > 1 {
			c.fail(node, path, "give only one of %s", strings.Join(given, " and "))
		} else if len(given) == 0 && !slices.ContainsFunc(group, func(name string) bool { return slices.Contains(meant, name) }) {
			c.fail(node, path, "give %s", strings.Join(group, " or "))
		}
	}
	c.custom(d.Check, node, path, before)
}

// custom runs a Check unless the value has added to the problems there were before.
func (c *checker) custom(check func(Node) error, node Node, path string, before int) {
	if check == nil || len(c.problems) > before {
		return
	}
	c.report(check(node), node, path)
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
	before := len(c.problems)
	switch option.Type {
	case Text, URL:
		if c.expect(node.IsScalar(), node, path, "text") && option.Choices != nil && !slices.Contains(option.Choices, node.Text) {
			c.fail(node, path, "%q is not allowed%s", node.Text, Hint(node.Text, option.Choices))
		}
	case Bool:
		c.expect(node.IsBool(), node, path, "true or false")
	case Count:
		if count, err := strconv.Atoi(node.Text); err != nil || count < 0 {
			c.fail(node, path, "expected a whole number, 0 or more")
		}
	case Variable:
		// The value is not shown: the usual mistake is to give the secret itself.
		if ok, _ := regexp.MatchString(variablePattern, node.Text); !ok {
			c.fail(node, path, "expected the name of an environment variable, such as WAREHOUSE_URL, and not its value")
		}
	case TextMap, ScalarMap, Mapping, Component:
		if c.expect(node.Kind == MappingKind, node, path, "a mapping") {
			c.members(option, node, path)
		}
	}
	c.custom(option.Check, node, path, before)
}

func (c *checker) members(option Option, node Node, path string) {
	switch option.Type {
	case Mapping:
		c.mapping(option.Fields, node, path)
	case Component:
		c.component(option, node, path)
	default:
		for _, item := range node.Items {
			c.expect(item.IsScalar() || item.Kind == NullKind && option.Type == ScalarMap, item, join(path, item.Key), "one value")
		}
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
		c.fail(typ, join(path, "type"), "unknown type %q%s", typ.Text, Hint(typ.Text, types))
		at = slices.Index(types, Nearest(typ.Text, types))
	}
	if at >= 0 {
		c.mapping(option.Variants[at], node, path)
	}
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// Hint ends a message about an unknown name: with the nearest known name or,
// if none is near, with all of them.
func Hint(name string, known []string) string {
	if near := Nearest(name, known); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	if len(known) == 0 {
		return ""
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
