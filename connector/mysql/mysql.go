// Package mysql reads and writes MySQL and MariaDB databases.
package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/weft-data/weft/connector/sqldb"
)

const connectTimeout = 30 * time.Second

// Open returns the database at a mysql:// or mariadb:// URL. It does not connect.
//
// The options are tls (true, false, preferred or skip-verify), unix_socket,
// connect_timeout in seconds, and local_infile=0 to do without LOAD DATA.
func Open(location string) (*sqldb.Database, error) {
	address, err := sqldb.ParseURL("mysql", location)
	if err != nil {
		return nil, err
	}
	config, bulk, err := configure(address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return newDatabase(address.String(), func(ctx context.Context) (*session, error) {
		pool := sql.OpenDB(connector)
		conn, err := pool.Conn(ctx)
		if err != nil {
			return nil, errors.Join(err, pool.Close())
		}
		return &session{conn: conn, own: pool, bulk: bulk}, nil
	}), nil
}

// tlsModes maps the values of ssl-mode, as MySQL's own tools spell it.
var tlsModes = map[string]string{"DISABLED": "false", "PREFERRED": "preferred", "REQUIRED": "skip-verify", "VERIFY_CA": "true", "VERIFY_IDENTITY": "true"}

func configure(address sqldb.URL) (config *mysql.Config, bulk bool, err error) {
	config, bulk = mysql.NewConfig(), true
	config.User, config.Passwd, config.DBName = address.User, address.Password, address.Database
	config.Net, config.Addr, config.TLSConfig, config.Timeout = "tcp", cmp.Or(address.Host, "localhost"), "preferred", connectTimeout
	config.MaxAllowedPacket, config.Logger = 0, &mysql.NopLogger{} // ask the server
	for name, values := range address.Options {
		switch option := values[0]; name {
		case "tls":
			config.TLSConfig = option
		case "ssl-mode", "ssl_mode":
			config.TLSConfig = cmp.Or(tlsModes[strings.ToUpper(option)], option)
		case "unix_socket":
			config.Net, config.Addr = "unix", option
		case "password":
			config.Passwd = option
		case "local_infile":
			bulk, err = strconv.ParseBool(option)
		case "connect_timeout":
			config.Timeout, err = time.ParseDuration(option + "s")
		case "charset": // the connection is always utf8mb4
		default:
			err = errors.New("the options are tls, ssl-mode, unix_socket, connect_timeout and local_infile")
		}
		if err != nil {
			return nil, false, fmt.Errorf("option %s: %w", name, err)
		}
	}
	return config, bulk, nil
}

// Borrow returns the database behind a pool of github.com/go-sql-driver/mysql.
// Weft gives each connection back with its settings as they were, and never closes the pool.
func Borrow(pool *sql.DB) *sqldb.Database {
	return newDatabase("the MySQL database", func(ctx context.Context) (*session, error) {
		conn, err := pool.Conn(ctx)
		return &session{conn: conn, bulk: true}, err
	})
}

var syntax = sqldb.Syntax{
	NameQuote: "`", Placeholder: "?",
	Inert: regexp.MustCompile(`^(?:'(?:[^'\\]|''|(?s:\\.))*'|"(?:[^"\\]|""|(?s:\\.))*"|` + "`(?:[^`]|``)*`" + `|#.*|--(?:[ \t].*|\r?\n|$))`),
}

func newDatabase(name string, take func(context.Context) (*session, error)) *sqldb.Database {
	return sqldb.New(sqldb.Driver{
		Name:   name,
		Syntax: syntax,
		Connect: func(ctx context.Context, access sqldb.Access) (sqldb.Session, error) {
			s, err := take(ctx)
			if err != nil {
				return nil, err
			}
			if err := s.start(ctx, access); err != nil {
				return nil, errors.Join(err, s.Close())
			}
			return s, nil
		},
		Temporary: isTemporary,
	})
}

// passingErrors are too many connections, a shutdown, a lock timeout, a deadlock,
// a changed table, and a connection that was killed or timed out.
var passingErrors = []uint16{1040, 1053, 1205, 1213, 1412, 1927, 4031}

func isTemporary(err error) bool {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(passingErrors, refusal.Number)
}

const rowTooLarge = 1118

// clarify gives the driver's word for a broken connection a meaning that sqldb
// knows, and replaces advice that a user of Weft cannot follow.
func clarify(err error) error {
	if errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, sql.ErrConnDone) {
		return fmt.Errorf("the connection broke: %w", io.ErrUnexpectedEOF)
	}
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && refusal.Number == rowTooLarge {
		return errors.New("a row is too wide for InnoDB, which keeps about 8,000 bytes of it, short texts included, in one page: write fewer columns with --select")
	}
	return err
}
