package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/document"
	"github.com/weft-data/weft/partition"
)

// translator turns locations and flags into the document that a pipeline file would hold.
type translator struct {
	*app
	flags     flagValues
	validator config.Validator
	flagAt    map[string]string // the flag behind each path in the document
}

func (a *app) translator(flags flagValues) *translator {
	return &translator{app: a, flags: flags, validator: a.builder.Catalog.Validator(), flagAt: map[string]string{}}
}

// section is one mapping of the document while flags are put into it.
type section struct {
	*translator
	document.Node
	path       string
	descriptor document.Descriptor
}

func (t *translator) component(path, typ string, known []document.Descriptor) *section {
	s := &section{translator: t, Node: document.Node{}.With("type", document.Of(typ)), path: path}
	for _, descriptor := range known {
		if descriptor.Type == typ {
			s.descriptor = descriptor
		}
	}
	return s
}

func (s *section) takes(key string) bool {
	_, ok := s.descriptor.Option(key)
	return ok
}

// put sets a key to a value that came from a flag.
func (s *section) put(flag, key string, value document.Node) {
	s.flags.take(flag)
	s.Node, s.flagAt[strings.TrimPrefix(s.path+"."+key, ".")] = s.With(key, value), flag
}

// move puts flags under their own names, or as "flag:key" says. A flag that the
// section has no key for stays unused, and is refused unless another takes it.
func (s *section) move(flags ...string) {
	for _, flag := range flags {
		flag, key, renamed := strings.Cut(flag, ":")
		if !renamed {
			key = strings.ReplaceAll(flag, "-", "_")
		}
		switch value := s.flags.get(flag); {
		case value.off && value.given == nil && s.Has(key):
			s.put(flag, key, document.Of(false))
		case value.given == nil:
		case !s.takes(key):
			s.flagAt[s.path+"."+key] = flag
		case value.repeats:
			s.put(flag, key, document.Of(value.given))
		default:
			s.put(flag, key, document.Of(value.given[0]))
		}
	}
}

// configure returns the job that copies sources into a sink.
func (t *translator) configure(ctx context.Context, sources []string, sink *section) (*config.Config, error) {
	source, err := t.source(ctx, sources)
	if err != nil {
		return nil, err
	}
	processors, err := t.processors()
	if err != nil {
		return nil, err
	}
	root := document.Node{}.With("version", document.Of(1)).With("source", source.Node).
		With("processors", document.Of(processors)).With("sink", sink.Node)
	if t.flags.has("partition") {
		partitioning, err := t.partitioning()
		if err != nil {
			return nil, err
		}
		root = root.With("partition", partitioning)
	}
	root = t.withSettings(root)
	if err := t.refuseUnused(source, sink); err != nil {
		return nil, err
	}
	return t.validate("", root)
}

func (t *translator) partitioning() (document.Node, error) {
	zone := strings.Join(t.flags.take("tz"), "")
	scheme, err := partition.ParseScheme(t.flags.take("partition")[0], zone)
	if err != nil {
		return document.Node{}, exitWith(exitUsage, err)
	}
	node := document.Node{}.With("column", document.Of(scheme.Column))
	if scheme.Every != "" {
		node = node.With("every", document.Of(string(scheme.Every)))
	}
	if zone != "" {
		node = node.With("tz", document.Of(zone))
	}
	return node, nil
}

// withSettings adds the flags that are keys of the document's root.
func (t *translator) withSettings(root document.Node) document.Node {
	s := &section{translator: t, Node: root, descriptor: t.validator.Descriptor()}
	s.move("window", "rejects", "max-rejects", "report", "threads", "dry-run", "quiet")
	return s.Node
}

// refuseUnused refuses the flags that found no place, since ignoring one would
// do something else than the user asked for.
func (t *translator) refuseUnused(ends ...*section) error {
	needs := map[string]string{
		"tz": "--partition", "conform": "--schema or --type", "extra": "--schema, or a database or dataset as the destination",
		"table": "a database, such as sqlite:shop.db, for which neither --query nor --to-table is given", "query": "a database as the source", "to-table": "a database as the destination",
	}
	var errs []error
	for _, value := range t.flags {
		if value.given == nil || value.used {
			continue
		}
		reason := "does not apply here"
		for path, flag := range t.flagAt {
			for _, end := range ends {
				if flag == value.name && strings.HasPrefix(path, end.path+".") {
					reason = "does not apply to a " + strings.NewReplacer("sql", "database", "sink", "destination").Replace(end.descriptor.Type+" "+end.path)
				}
			}
		}
		if need := needs[value.name]; need != "" {
			reason = "needs " + need
		}
		errs = append(errs, fmt.Errorf("--%s %s", value.name, reason))
	}
	return exitWith(exitUsage, errors.Join(errs...))
}

// validate reports a mistake that came from a flag under the flag's name. The
// rest are the file's, if there is one.
func (t *translator) validate(file string, root document.Node) (*config.Config, error) {
	c, err := t.validator.Validate(file, root)
	mistakes, ok := errors.AsType[*document.Error](err)
	if !ok {
		return c, exitWith(exitConfig, err)
	}
	code := exitUsage
	var errs []error
	for _, problem := range mistakes.Problems {
		switch flag := t.flagBehind(problem.Path); {
		case flag != "" && t.flags.get("to-"+flag).name != "" && strings.HasPrefix(problem.Path, "source."):
			errs = append(errs, fmt.Errorf("--%s: %s; the destination's is --to-%[1]s", flag, problem.Message))
		case flag != "":
			errs = append(errs, fmt.Errorf("--%s: %s", flag, problem.Message))
		case file == "":
			errs = append(errs, errors.New(problem.Message))
		default:
			code, errs = exitConfig, append(errs, document.NewError(file, problem))
		}
	}
	return nil, exitWith(code, errors.Join(errs...))
}

func (t *translator) flagBehind(path string) string {
	for t.flagAt[path] == "" && strings.ContainsAny(path, ".[") {
		path = path[:strings.LastIndexAny(path, ".[")]
	}
	return t.flagAt[path]
}
