package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// role is what a job uses a place for. A place may not overlap one of an earlier role.
type role uint8

const (
	pipelineRole role = iota
	sourceRole
	schemaRole
	sinkRole
	rejectsRole
	reportRole
)

func (r role) String() string {
	return [...]string{"the pipeline file", "the source", "the schema file", "the destination", "the rejects file", "the report"}[r]
}

// place is a file, glob or directory that a job reads or writes.
type place struct {
	role   role
	fs     storage.FileSystem
	name   string // in fs
	shown  string // as the user wrote it
	real   string // comparable between file systems; empty if there is no such name
	shared bool   // a database, which can be both source and destination
}

// record notes a place, and refuses one that leaves its base directory.
func (e *Env) record(p place) error {
	p.role = e.role
	if urlScheme(p.name) != "" {
		_, query, _ := strings.Cut(p.shown, "?") // which may name another server
		p.real = query + " " + strings.TrimSuffix(p.name, "/")
	}
	if disk, ok := p.fs.(local.FileSystem); ok {
		path, err := disk.RealPath(p.name)
		if err != nil && disk.Base != "" {
			return err
		}
		p.real = filepath.ToSlash(path) // empty if the path is broken, which the run will say
	}
	e.places = append(e.places, p)
	return nil
}

// protect refuses a job whose output would overwrite another of its files.
func protect(ctx context.Context, places []place, output role) error {
	for _, out := range places {
		if out.role != output {
			continue
		}
		info, _ := out.fs.Stat(ctx, out.name) // a missing output is compared by its path
		if info.Stream {
			continue
		}
		if info.Dir && output > sinkRole {
			return refusal{fmt.Errorf("%s, %s, is a directory: name a file", out.role, out.shown)}
		}
		for _, other := range places {
			if relation := other.relation(ctx, out, info); relation != "" {
				return refusal{fmt.Errorf("%s, %s, %s %s %s: write to another name", out.role, out.shown, relation, other.role, other.shown)}
			}
		}
	}
	return nil
}

// relation says how an output overlaps the place, if it does.
func (p place) relation(ctx context.Context, out place, info storage.Info) string {
	switch {
	case p.role >= out.role || p.shared && out.shared:
		return ""
	case p.real != "" && p.real == out.real:
		return "is the same as"
	case p.real != "" && strings.HasPrefix(out.real, strings.TrimSuffix(p.real, "/")+"/"):
		return "is inside"
	case info.ID == "":
		return ""
	}
	own, err := p.fs.Stat(ctx, p.name)
	if own.ID == info.ID || err != nil && p.real != "" && doublestar.MatchUnvalidated(p.real, out.real) {
		return "is the same file as"
	}
	return ""
}

type refusal struct{ error }

func (refusal) Is(target error) bool { return target == files.ErrRefused }
