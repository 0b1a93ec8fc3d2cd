package schema_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"
	"uuid"

	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/table"
)

type audit struct {
	By   string `weft:"by"`
	Note string `weft:"note"`
}

// Shipping is exported so that it can be embedded as a pointer.
type Shipping struct {
	Port string `weft:"port"`
}

type everything struct {
	audit
	*Shipping
	Note    *string `weft:"note,optional"`
	Count   int
	Level   time.Month
	Price   float64   `weft:"price,type=decimal(12,2),truncate"`
	Day     time.Time `weft:"day,format=%b %d, %Y,type=date"`
	Place   string    `weft:"'City, State',default=Reno, NV"`
	At      time.Time `weft:",tz=Europe/Berlin"`
	Born    sql.Null[table.Date]
	Old     sql.NullInt32
	Address netip.Addr
	Tags    []string
	Sizes   map[string]uint8
	Raw     json.RawMessage
	Blob    []byte
	Inner   struct{ ID uuid.UUID }
	Loose   any
	Skipped chan int `weft:"-"`
	_       int
}

func TestOfReadsFieldsAndTags(t *testing.T) {
	s, err := schema.Of[*everything]()
	if err != nil {
		t.Fatal(err)
	}
	const want = `by: string, port: string, note: string, Count: int64, Level: int64, price: decimal(12,2), day: date, ` +
		`"City, State": string, At: timestamp(ns), Born: date, Old: int32, Address: string, Tags: list<string>, ` +
		`Sizes: map<string,uint8>, Raw: json, Blob: bytes, Inner: struct<ID: uuid>, Loose: any`
	if s.String() != want {
		t.Fatalf("got  %s\nwant %s", s, want)
	}
	var nullable []string
	for _, field := range s.Fields() {
		if !field.NotNull {
			nullable = append(nullable, field.Name)
		}
	}
	if got := strings.Join(nullable, " "); got != "port note Born Old Tags Sizes Raw Blob Loose" {
		t.Errorf("the nullable columns are %s", got)
	}
	f := s.Fields()
	if got := fmt.Sprintf("%t|%s|%s|%s", f[5].Truncate, f[6].Format, f[7].Default, f[8].Zone); got != "true|%b %d, %Y|Reno, NV|Europe/Berlin" {
		t.Errorf("the contracts are %s", got)
	}
}

func TestEmbeddedMarshalerHidesNoColumn(t *testing.T) {
	s, err := schema.Of[struct {
		time.Time
		Reading float64
	}]()
	if err != nil || s.String() != "Time: timestamp(ns), Reading: float64" {
		t.Errorf("got %s, %v", s, err)
	}
}

type tree struct{ Children []tree }

func TestOfRefusesWhatItCannotDescribe(t *testing.T) {
	for want, of := range map[string]func() (schema.Schema, error){
		"not a struct":    schema.Of[int],
		"no exported":     schema.Of[struct{ _ int }],
		"contains itself": schema.Of[tree],
		"chan int":        schema.Of[struct{ C chan int }],
		`"omitempty"`: schema.Of[struct {
			A int `weft:"a,omitempty"`
		}],
		`"notnull"`: schema.Of[struct {
			A int `weft:"a,tz=UTC,notnull"`
		}],
		"able to hold null": schema.Of[struct {
			A int `weft:"a,optional"`
		}],
		`"integer"`: schema.Of[struct {
			A int `weft:"a,type=integer"`
		}],
		"two fields": schema.Of[struct {
			A int
			B int `weft:"A"`
		}],
	} {
		if _, err := of(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}
