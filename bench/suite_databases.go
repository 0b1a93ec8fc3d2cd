package main

import (
	"log"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weft-data/weft/bench/shapes"
)

// ordersColumns suits every database. Weft and the database's own client load the same table.
const ordersColumns = `order_id bigint, part_id bigint, line bigint, quantity bigint, price double precision, discount double precision,
	status text, order_date date, ship_date date, ship_mode text, gift boolean, comment text`

// database is a server or a file, as Weft and as its own client reach it.
type database struct {
	location string
	client   []string // takes a statement as its last argument
}

func (d database) command(statement string) []string { return append(slices.Clip(d.client), statement) }

func (d database) run(statement string) string {
	return execute(d.client[0], d.command(statement)[1:]...)
}

// loader times a command that fills the empty table, and checks what arrived.
func (d database) loader(name string, command []string, rows int) contender {
	return contender{
		name: name, command: command,
		before: func() {
			d.run("DROP TABLE IF EXISTS weft_bench")
			d.run("CREATE TABLE weft_bench (" + ordersColumns + ")")
		},
		after: func() {
			if got := d.run("SELECT count(comment) FROM weft_bench"); got != strconv.Itoa(rows) {
				log.Fatalf("%s loaded %s of %d rows", name, got, rows)
			}
		},
	}
}

// databaseSuite sets Weft beside each database's own client.
func databaseSuite(l *lab) []comparison {
	rows := l.rows(shapes.Orders)
	input := func() string { return l.inputOf(shapes.Orders, rows, "csv") }
	weft := func(d database) contender {
		return d.loader("Weft", []string{l.weftPath, "copy", input(), d.location, "--table", "weft_bench"}, rows)
	}
	load := func(name string, d database, client string, statement func() string) comparison {
		return comparison{"orders: csv into " + name, func() []contender {
			return []contender{weft(d), d.loader(client, d.command(statement()), rows)}
		}}
	}
	file := l.output("orders.db")
	comparisons := []comparison{
		load("SQLite", database{"sqlite:" + file, []string{"sqlite3", file}}, "sqlite3 .import", func() string {
			return ".import --csv --skip 1 '" + input() + "' weft_bench"
		}),
	}
	if server := testServer("postgres"); server != nil {
		d := database{server.String(), []string{"psql", "-XAtq", server.String(), "-c"}}
		comparisons = append(comparisons,
			load("PostgreSQL", d, `psql \copy`, func() string { return `\copy weft_bench FROM '` + input() + "' CSV HEADER" }),
			comparison{"orders: PostgreSQL to parquet", func() []contender {
				weft(d).run()
				d.run("VACUUM weft_bench") // or the first reader would pay for it
				psql := l.writing("psql to csv", "csv")
				psql.command = d.command(`\copy weft_bench TO '` + psql.output + "' CSV HEADER")
				return []contender{l.weft("parquet", d.location, "--table", "weft_bench"), psql}
			}})
	}
	if server := testServer("mariadb"); server != nil {
		password, _ := server.User.Password()
		d := database{server.String(), []string{"mariadb", "--no-defaults", "--local-infile", "-N", "-h", server.Hostname(), "-P", server.Port(),
			"-u", server.User.Username(), "-p" + password, server.Path[1:], "-e"}}
		comparisons = append(comparisons, load("MariaDB", d, "LOAD DATA", func() string {
			return "LOAD DATA LOCAL INFILE '" + input() + `' INTO TABLE weft_bench FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' IGNORE 1 LINES
				(order_id, part_id, line, quantity, price, discount, status, order_date, ship_date, ship_mode, @gift, comment) SET gift = @gift = 'true'`
		}))
	}
	return comparisons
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
