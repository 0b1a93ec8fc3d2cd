// Package testenv tells tests where the servers from scripts/test-servers are.
package testenv

import (
	"net/url"
	"os"
	"strings"
	"testing"
)

// Server is a server's name in scripts/test-servers.
type Server string

// The servers.
const (
	Postgres Server = "postgres"
	MariaDB  Server = "mariadb"
	MySQL    Server = "mysql" // started only on request, so never required
	MinIO    Server = "minio"
	Azurite  Server = "azurite"
	Temporal Server = "temporal"
)

// Address returns the server's URL, or host:port for Temporal. Without the
// server the test is skipped, or fails if WEFT_REQUIRE_SERVERS is set.
func (s Server) Address(t testing.TB) string {
	t.Helper()
	address := os.Getenv("WEFT_TEST_" + strings.ToUpper(string(s)))
	if address != "" {
		return address
	}
	stop := t.Skipf
	if s != MySQL && os.Getenv("WEFT_REQUIRE_SERVERS") != "" {
		stop = t.Fatalf
	}
	stop(`needs a server: eval "$(scripts/test-servers start %s)"`, s)
	return ""
}

// URL returns the parsed [Server.Address]. For MinIO and Azurite, its user and
// password are the access key and secret, or the account and its key.
func (s Server) URL(t testing.TB) *url.URL {
	t.Helper()
	parsed, err := url.Parse(s.Address(t))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}
