// Package overlap keeps what a job writes off the other files that it uses.
package overlap

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weft-data/weft/storage"
	"github.com/weft-data/weft/storage/local"
)

// ErrRefused marks a write that would probably destroy something.
var ErrRefused = errors.New("refused")

// Refusal is an [ErrRefused] in words of its own.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Is implements the matching of [errors.Is].
func (Refusal) Is(target error) bool { return target == ErrRefused }

// Role is what a job uses a place for. A place may not overlap one of an earlier role.
type Role uint8

// The roles.
const (
	Pipeline Role = iota
	Source
	Schema
	Sink
	Rejects
	Report
)

func (r Role) String() string {
	return [...]string{"the pipeline file", "the source", "the schema file", "the destination", "the rejects file", "the report"}[r]
}

// Place is a file, glob or directory that a job reads or writes.
type Place struct {
	Role   Role
	FS     storage.FileSystem
	Name   string // in FS
	Shown  string // as the user wrote it
	Shared bool   // a database, which can be both source and destination
}

// real returns a name that is comparable between file systems. It is empty if there
// is none, or if the path is broken, which the run will say.
func (p Place) real() string {
	if disk, ok := p.FS.(local.FileSystem); ok {
		path, _ := disk.RealPath(p.Name)
		return filepath.ToSlash(path)
	}
	if !strings.Contains(p.Name, "://") {
		return ""
	}
	_, query, _ := strings.Cut(p.Shown, "?") // which may name another server
	return query + " " + strings.TrimSuffix(p.Name, "/")
}

// Check refuses the places of one role if they would overwrite any of an earlier role.
func Check(ctx context.Context, places []Place, output Role) error {
	for _, out := range places {
		if out.Role != output {
			continue
		}
		info, _ := out.FS.Stat(ctx, out.Name) // a missing output is compared by its path
		if info.Stream {
			continue
		}
		if info.Dir && output > Sink {
			return Refusal(fmt.Sprintf("%s, %s, is a directory: name a file", out.Role, out.Shown))
		}
		for _, other := range places {
			if relation := other.relation(ctx, out, info); relation != "" {
				return Refuse(out.Role.String(), out.Shown, relation, other.Role, other.Shown)
			}
		}
	}
	return nil
}

// SameFile is the relation of two names of one file.
const SameFile = "is the same file as"

// Refuse returns the refusal of an output that has a relation to another place.
func Refuse(role, name, relation string, otherRole Role, other string) error {
	return Refusal(fmt.Sprintf("%s, %s, %s %s %s: write to another name", role, name, relation, otherRole, other))
}

// relation says how an output overlaps the place, if it does.
func (p Place) relation(ctx context.Context, out Place, info storage.Info) string {
	if p.Role >= out.Role || p.Shared && out.Shared {
		return ""
	}
	own, written := p.real(), out.real()
	switch {
	case own != "" && own == written:
		return "is the same as"
	case own != "" && strings.HasPrefix(written, strings.TrimSuffix(own, "/")+"/"):
		return "is inside"
	case info.ID == "":
		return ""
	}
	stat, err := p.FS.Stat(ctx, p.Name)
	if stat.ID == info.ID || err != nil && own != "" && doublestar.MatchUnvalidated(own, written) {
		return SameFile
	}
	return ""
}
