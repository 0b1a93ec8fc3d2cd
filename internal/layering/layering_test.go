// Package layering_test holds the import rules of docs/architecture.md.
package layering_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/weft-data/weft"

// layers runs from top to bottom. An entry covers the packages below it in the
// directory tree, unless a longer entry names them.
var layers = [][]string{
	{"cmd", "bench", "examples", "docs", "internal/faults", "internal/layering"},
	{"internal/cli", "internal/cli/gcpace"},
	{"backfill"},
	{"pipeline"},
	{"config"},
	{"asset"},
	{"."},
	{"batch/batchtest", "connector/internal/sqltest", "internal/testenv"},
	{"internal/run"},
	{"connector"},
	{"internal/overlap", "internal/route", "internal/merge"},
	{"format/builtin"},
	{"format/csvfmt", "format/jsonfmt", "format/parquetfmt", "format/ipcfmt", "format/xlsxfmt"},
	{"internal/grid"},
	{"format"},
	{"internal/chunked", "internal/jsoncol", "internal/textout", "internal/columnar", "internal/arrowmeta"},
	{"process", "schemafile"},
	{"storage", "document"},
	{"batch"},
	{"internal/marshal"},
	{"internal/vector", "internal/parallel", "internal/bytescan", "internal/oscall", "internal/nearest", "internal/tempfile"},
	{"table/gonum"},
	{"partition"},
	{"table"},
	{"internal/value"},
	{"schema"},
	{"internal/gotype"},
}

// core is the first layer that may use only the standard library.
const core = "partition"

func layerOf(pkg string) int {
	layer, longest := -1, 0
	for i, entries := range layers {
		for _, entry := range entries {
			if (pkg == entry || strings.HasPrefix(pkg, entry+"/")) && len(entry) > longest {
				layer, longest = i, len(entry)
			}
		}
	}
	return layer
}

// own returns a package's directory in this module.
func own(path string) (string, bool) {
	if path == module {
		return ".", true
	}
	return strings.CutPrefix(path, module+"/")
}

// dependencies maps each package of the module to all that it links.
func dependencies(t *testing.T, flags ...string) map[string][]string {
	args := slices.Concat([]string{"list", "-deps", "-f", `{{.ImportPath}} {{join .Deps " "}}`}, flags, []string{module + "/..."})
	out, err := exec.Command("go", args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if pkg, ok := own(fields[0]); ok {
			all[pkg] = fields[1:]
		}
	}
	return all
}

func TestImportsPointDown(t *testing.T) {
	for pkg, deps := range dependencies(t) {
		layer := layerOf(pkg)
		if layer < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, dep := range deps {
			host, _, _ := strings.Cut(dep, "/")
			if inner, ok := own(dep); ok && layerOf(inner) >= 0 && layerOf(inner) < layer {
				t.Errorf("%s depends on %s, which is above it", pkg, inner)
			} else if !ok && layer >= layerOf(core) && strings.Contains(host, ".") {
				t.Errorf("%s depends on %s, which is outside the standard library", pkg, dep)
			}
		}
	}
}

var (
	drivers = []string{"github.com/jackc/", "github.com/go-sql-driver/", "github.com/ncruces/go-sqlite3", "go.temporal.io/"}
	clouds  = []string{"gocloud.dev", "cloud.google.com/", "github.com/aws/", "github.com/Azure/"}
)

func expectNone(t *testing.T, pkg string, deps, banned []string) {
	if len(deps) == 0 {
		t.Errorf("%s was not listed", pkg)
	}
	for _, prefix := range banned {
		if slices.ContainsFunc(deps, func(dep string) bool { return strings.HasPrefix(dep, prefix) }) {
			t.Errorf("%s links %s", pkg, prefix)
		}
	}
}

func TestLibraryUsersLinkNoDriverOrCloudSDK(t *testing.T) {
	all := dependencies(t)
	for _, pkg := range []string{".", "asset", "pipeline", "backfill", "connector/dataset", "connector/sqldb"} {
		expectNone(t, pkg, all[pkg], slices.Concat(drivers, clouds))
	}
}

func TestNocloudLeavesTheCloudSDKsOut(t *testing.T) {
	expectNone(t, "cmd/weft", dependencies(t, "-tags", "nocloud")["cmd/weft"], clouds)
}
