package main

import (
	"fmt"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft-data/weft/bench/shapes"
)

// ordersColumns suits every database. Weft and the database's own client load the same table.
const ordersColumns = `order_id bigint, part_id bigint, line bigint, quantity bigint, price double precision, discount double precision,
	status text, order_date date, ship_date date, ship_mode text, gift boolean, comment text`

// database is a server or a file, as Weft and as its own client reach it.
type database struct {
	name, location string
	file           string   // of SQLite
	client         []string // takes a statement as its last argument
	// importing and exporting are the client's statements that read a CSV file and
	// print the table as text. In the first, %s stands for the file.
	importer, importing, exporter, exporting string
}

func (d database) command(statement string) []string { return append(slices.Clip(d.client), statement) }

func (d database) run(statement string) { execute(d.client[0], d.command(statement)[1:]...) }

// export is the client writing the table to a file.
func (d database) export(l *lab, name string) contender {
	c := l.writing(name, "csv")
	c.command = shell(`"${@:2}" >"$1"`, append([]string{c.output}, d.command(d.exporting)...)...)
	c.table = "read_csv('" + c.output + "', header = true, all_varchar = true)"
	return c
}

// loader times a command that fills the empty table. The client then exports the
// table, so that every value is compared.
func (d database) loader(l *lab, name string, command ...string) contender {
	loaded := d.export(l, "loaded by "+strings.Fields(name)[0])
	return contender{
		name: name, command: command, table: loaded.table,
		before: func() {
			d.run("DROP TABLE IF EXISTS weft_bench")
			check(os.RemoveAll(d.file)) // so that no loader finds its pages ready
			d.run("CREATE TABLE weft_bench (" + ordersColumns + ")")
		},
		after: func() { execute(loaded.command[0], loaded.command[1:]...) },
	}
}

// databaseSuite sets Weft beside each database's own client, in both directions.
func databaseSuite(l *lab) (comparisons []comparison) {
	input := func() string { return l.input(shapes.Orders, "csv") }
	for _, d := range databases(l) {
		loaded := false // by the job before, at this size
		load := func() contender {
			c := d.loader(l, "Weft", l.weftPath, "copy", input(), d.location, "--table", "weft_bench")
			c.typedLike = "'" + input() + "'"
			return c
		}
		comparisons = append(comparisons,
			comparison{"orders: csv into " + d.name, func() []contender {
				loaded = true
				return []contender{load(), d.loader(l, d.importer, d.command(fmt.Sprintf(d.importing, input()))...)}
			}},
			comparison{"orders: " + d.name + " to parquet", func() []contender {
				if !loaded {
					load().run()
				}
				d.run("SELECT count(comment) FROM weft_bench") // spares the first timed reader the upkeep of new rows
				return []contender{l.weft("parquet", d.location, "--table", "weft_bench"), d.export(l, d.exporter)}
			}})
	}
	return comparisons
}

func databases(l *lab) []database {
	file := filepath.Join(l.dir, "orders.db")
	all := []database{{
		name: "SQLite", file: file, location: "sqlite:" + file, client: []string{"sqlite3", "-csv", "-header", file},
		importer: "sqlite3 .import", importing: ".import --skip 1 '%s' weft_bench",
		exporter: "sqlite3 to csv", exporting: "SELECT * FROM weft_bench",
	}}
	if server := testServer("postgres"); server != nil {
		all = append(all, database{
			name: "PostgreSQL", location: server.String(), client: []string{"psql", "-Xq", server.String(), "-c"},
			importer: `psql \copy`, importing: `\copy weft_bench FROM '%s' CSV HEADER`,
			exporter: "psql to csv", exporting: "COPY weft_bench TO STDOUT CSV HEADER",
		})
	}
	if server := testServer("mariadb"); server != nil {
		password, _ := server.User.Password()
		all = append(all, database{
			name: "MariaDB", location: server.String(),
			client: []string{"mariadb", "--no-defaults", "--local-infile", "--quick", "-h", server.Hostname(), "-P", server.Port(),
				"-u", server.User.Username(), "-p" + password, server.Path[1:], "-e"},
			importer: "LOAD DATA", importing: `LOAD DATA LOCAL INFILE '%s' INTO TABLE weft_bench FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' IGNORE 1 LINES
				(order_id, part_id, line, quantity, price, discount, status, order_date, ship_date, ship_mode, @gift, comment) SET gift = @gift = 'true'`,
			exporter: "mariadb to tsv", exporting: "SELECT * FROM weft_bench",
		})
	}
	return all
}

func testServer(name string) *url.URL {
	address := os.Getenv("WEFT_TEST_" + strings.ToUpper(name))
	if address == "" {
		log.Printf(`leaving out %s: eval "$(scripts/test-servers start %[1]s)" starts it`, name)
		return nil
	}
	server, err := url.Parse(address)
	check(err)
	return server
}
