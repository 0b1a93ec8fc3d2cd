package bigquery_test

import (
	"context"
	"errors"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	api "google.golang.org/api/bigquery/v2"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/bigquery"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/internal/value"
	"github.com/weft-data/weft/schema"
)

const (
	counts = "f0_ DATETIME, f1_ INTEGER"
	number = "f0_ INTEGER"
	oneDay = batchtest.CSV("at,v\n2026-03-14T09:00:00Z,1\n")
	locked = `CREATE TABLE IF NOT EXISTS 'weft_lock_t' AS SELECT 0 AS writes;
BEGIN TRANSACTION;
UPDATE 'weft_lock_t' SET writes = writes + 1 WHERE TRUE;`
	guard = `TRUE, ERROR("another writer changed the table meanwhile, so nothing was written")) FROM 't' AS t WHERE `
)

func (s *service) try(source batch.Source, scope batch.Scope) (run.Report, error) {
	return run.Run(s.Context(), run.Job{Source: source, Sink: s.Table("t"), Scope: scope})
}

func (s *service) write(source batch.Source, scope batch.Scope, topics ...string) {
	s.Helper()
	report, err := s.try(source, scope)
	if err != nil {
		s.Fatal(err)
	}
	if !slices.EqualFunc(report.Notices, topics, func(n batch.Notice, topic string) bool { return n.Topic == topic }) {
		s.Errorf("the notices are %v, want the topics %q", report.Notices, topics)
	}
}

func row(values map[string]any) batch.Source { return batch.FromTable([]map[string]any{values}) }

func TestANewTableIsOneLoad(t *testing.T) {
	s := newService(t)
	s.write(oneDay, batchtest.ScopeOf(t, "at:day", "", "2026-03-14"))
	s.expect(`
load t CREATE_IF_NEEDED WRITE_EMPTY (at TIMESTAMP, v INTEGER) by DAY of at
  {"at":"2026-03-14T09:00:00Z","v":1}`)
	s.write(row(map[string]any{
		"a": uint64(math.MaxUint64), "b": int8(1), "c": value.NewDecimal(150, 2), "d": value.NewDecimal(1, 12), "e": value.UUID{15: 1},
		"f": nil, "g": []any{map[string]any{"n": []int{1}}}, "h": value.Date(0), "i": float32(0.5),
	}), batch.Scope{})
	s.expect(`
load t CREATE_IF_NEEDED WRITE_APPEND (a NUMERIC(20,0), b INTEGER, c BIGNUMERIC(38,2), d BIGNUMERIC(38,12), e STRING, f STRING, g RECORD(n INTEGER REPEATED) REPEATED, h DATE, i FLOAT)
  {"a":18446744073709551615,"b":1,"c":1.50,"d":0.000000000001,"e":"00000000-0000-0000-0000-000000000001","f":null,"g":[{"n":[1]}],"h":"1970-01-01","i":0.5}`)
	s.write(batchtest.CSV("v\n"), batch.Scope{Mode: batch.Replace})
	s.expect("create t (v STRING)")
}

func TestAnAppendKeepsTheStoredTypes(t *testing.T) {
	s := newService(t)
	s.has("code STRING, v INTEGER")
	s.answer(number, cells("5"))
	s.write(batchtest.CSV("V,code\n1,1.50\n"), batch.Scope{}, "appends")
	s.expect(`
SELECT COUNT(*) FROM 't' AS t
load t CREATE_NEVER WRITE_APPEND (code STRING, v INTEGER)
  {"v":1,"code":"1.50"}`)
}

func TestOnePartitionIsReplacedByALoad(t *testing.T) {
	s := newService(t)
	s.has("at TIMESTAMP, v INTEGER")
	s.answer(counts, cells("2026-03-14T00:00:00", "2"))
	s.write(oneDay, batchtest.ScopeOf(t, "at:day", "", "2026-03-14"), "shrinks")
	s.expect(`
SELECT DATETIME_TRUNC(DATETIME(t.'at', @p1), DAY), COUNT(*) FROM 't' AS t WHERE (t.'at' >= @p2 AND t.'at' < @p3) GROUP BY 1
  @p1 STRING "UTC"
  @p2 TIMESTAMP "2026-03-14T00:00:00Z"
  @p3 TIMESTAMP "2026-03-15T00:00:00Z"
load t$20260314 CREATE_NEVER WRITE_TRUNCATE (at TIMESTAMP, v INTEGER)
  {"at":"2026-03-14T09:00:00Z","v":1}`)
}

func TestAnyOtherWindowIsReplacedInOneTransaction(t *testing.T) {
	for _, c := range []struct{ scheme, zone, window, start, end string }{
		{"at:day", "", "2026-03-14..2026-03-15", "2026-03-14T00", "2026-03-16T00"},
		{"at:day", "Europe/Berlin", "2026-03-14", "2026-03-13T23", "2026-03-14T23"},
		{"at:hour", "", "2026-03-14T09", "2026-03-14T09", "2026-03-14T10"},
	} {
		s := newService(t)
		s.has("at TIMESTAMP, v INTEGER")
		s.answer(counts, cells("2026-03-14T09:00:00", "1"))
		s.write(oneDay, batchtest.ScopeOf(t, c.scheme, c.zone, c.window))
		s.log = s.log[4:]
		s.expect(`
create STAGING (at TIMESTAMP, v INTEGER)
load STAGING CREATE_NEVER WRITE_EMPTY (at TIMESTAMP, v INTEGER)
  {"at":"2026-03-14T09:00:00Z","v":1}
` + locked + `
SELECT IF(COUNT(*) = @p3, ` + guard + `(t.'at' >= @p1 AND t.'at' < @p2);
DELETE FROM 't' AS t WHERE (t.'at' >= @p1 AND t.'at' < @p2);
INSERT INTO 't' ('at', 'v') SELECT s.'at', s.'v' FROM 'STAGING' AS s;
COMMIT TRANSACTION
  @p1 TIMESTAMP "` + c.start + `:00:00Z"
  @p2 TIMESTAMP "` + c.end + `:00:00Z"
  @p3 INT64 "1"
drop STAGING`)
	}
}

func TestTheSharedRulesRefuseBeforeAnythingIsSent(t *testing.T) {
	s := newService(t)
	s.has("at TIMESTAMP, v INTEGER")
	for window, want := range map[string]error{"": batch.ErrNeedsMode, "2026-03-13..2026-03-14": batch.ErrNeedsAllowEmpty} {
		s.answer(counts, cells("2026-03-13T00:00:00", "1"), cells("2026-03-14T00:00:00", "1"))
		if _, err := s.try(oneDay, batchtest.ScopeOf(t, "at:day", "", window)); !errors.Is(err, want) || len(s.log) != 4 {
			t.Errorf("got %v after %q", err, s.log)
		}
		s.log = nil
	}
	s.write(batchtest.CSV("at,v\n"), batch.Scope{Mode: batch.Append})
	s.expect("")
	s.answer(number, cells("2"))
	s.write(batchtest.CSV("at,v\n"), batch.Scope{Mode: batch.Replace, AllowEmpty: true}, "shrinks")
	s.expect(`
SELECT COUNT(*) FROM 't' AS t
` + locked + `
SELECT IF(COUNT(*) = @p1, ` + guard + `TRUE;
DELETE FROM 't' AS t WHERE TRUE;
COMMIT TRANSACTION
  @p1 INT64 "2"`)
}

func TestAnUpsertMergesTheLastRowOfEachKey(t *testing.T) {
	s := newService(t)
	s.has("id INTEGER REQUIRED, position STRING, kept STRING")
	s.answer(number, cells("1"))
	s.write(batchtest.CSV("id,position\n1,a\n1,b\n"), batch.Scope{Mode: batch.Upsert, Keys: []string{"id"}}, "repeated-key")
	s.expect(`
create STAGING (c1 INTEGER, c2 STRING, position INTEGER)
load STAGING CREATE_NEVER WRITE_EMPTY (c1 INTEGER, c2 STRING, position INTEGER)
  {"c1":1,"c2":"a","position":0}
  {"c1":1,"c2":"b","position":1}
SELECT COUNT(*) FROM (SELECT DISTINCT s.'c1' FROM 'STAGING' AS s)
` + locked + `
MERGE 't' AS t USING (SELECT * FROM 'STAGING' AS s WHERE TRUE QUALIFY ROW_NUMBER() OVER (PARTITION BY s.'c1' ORDER BY s.'position' DESC) = 1) AS s ` +
		`ON t.'id' = s.'c1' WHEN MATCHED THEN UPDATE SET t.'position' = s.'c2' WHEN NOT MATCHED THEN INSERT ('id', 'position') VALUES (s.'c1', s.'c2');
COMMIT TRANSACTION
drop STAGING`)
}

func TestNewColumnsOddNamesAndListsOfLists(t *testing.T) {
	s := newService(t)
	s.has("v INTEGER")
	source := row(map[string]any{"the grid": [][]int{{1}, {}}, "v": 1})
	_, err := s.try(source, batch.Scope{Mode: batch.Append})
	s.expectError(err, "--extra keep")
	s.write(source, batch.Scope{Mode: batch.Append, Extra: batch.KeepExtra}, "as-json", "new-column")
	s.expect(`
create STAGING (c1 STRING, c2 INTEGER)
load STAGING CREATE_NEVER WRITE_EMPTY (c1 STRING, c2 INTEGER)
  {"c1":"[[1],[]]","c2":1}
alter if v1 (v INTEGER, the grid JSON)
BEGIN TRANSACTION;
INSERT INTO 't' ('the grid', 'v') SELECT PARSE_JSON(s.'c1', wide_number_mode => 'exact'), s.'c2' FROM 'STAGING' AS s;
COMMIT TRANSACTION
drop STAGING`)
}

func TestWhatBigQueryCannotHoldIsABadRow(t *testing.T) {
	const record = `[{"name":"v","type":"RECORD","mode":"REPEATED","fields":[{"name":"d","type":"DATE"},{"name":"l","type":"INTEGER","mode":"REPEATED"}]}]`
	for _, c := range []struct {
		columns string
		value   any
		says    string
	}{
		{"", time.Unix(0, 1), "truncate"},
		{"", value.Date(3_000_000), "9999-12-31"},
		{"", []any{1, nil}, "a null in a list"},
		{"", value.JSON(`[0.12345678901234567890123]`), "round a number"},
		{"", value.JSON(`{"a":{"b":1,"b":2}}`), "repeated key"},
		{"v INTEGER REPEATED", nil, "null list"},
		{"v INTEGER REPEATED", [][]int{{1}}, "int64"},
		{"v INTEGER REQUIRED", nil, "not nullable"},
		{"v INTEGER", uint64(math.MaxUint64), "int64"},
		{"v NUMERIC", value.NewDecimal(1, 10), "decimal(38,9)"},
		{`[{"name":"v","type":"STRING","maxLength":"2"}]`, "abc", "at most 2 characters"},
		{record, []map[string]any{{"d": value.Date(0)}}, "null list"},
		{record, []map[string]any{{"l": []any{1, nil}}}, "a null in a list"},
		{record, []map[string]any{{"d": value.Date(-800_000), "l": []int{1}}}, "0001-01-01"},
	} {
		s := newService(t)
		if c.columns != "" {
			s.has(c.columns)
		}
		_, err := s.try(row(map[string]any{"v": c.value}), batch.Scope{})
		if bad, ok := errors.AsType[*batch.BadRow](err); !ok || bad.Row != 1 || !strings.Contains(bad.Cause, c.says) {
			t.Errorf("%v into %q: got %v, want a bad row with %q", c.value, c.columns, err, c.says)
		}
		s.expect("")
	}
}

func TestTheRemediesKeepTheValues(t *testing.T) {
	s := newService(t)
	s.has("a STRING, b STRING, c JSON, d JSON")
	s.write(row(map[string]any{"a": value.JSON(`{"a":0.12345678901234567890123}`), "b": value.Date(3_000_000), "c": []any{1, nil}, "d": nil}),
		batch.Scope{Mode: batch.Append})
	if got, want := s.log[2], `  {"a":"{\"a\":0.12345678901234567890123}","b":"+10183-09-21","c":"[1,null]","d":null}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTruncateConsentsToLosingNanoseconds(t *testing.T) {
	s := newService(t)
	columns := schema.New(schema.Field{Name: "v", Type: schema.Type{Kind: schema.Timestamp, Unit: schema.Nanosecond}, Truncate: true})
	s.write(batch.Converter{Schema: columns}.Source([]map[string]any{{"v": time.Unix(0, 1999)}}), batch.Scope{})
	s.expect(`load t CREATE_IF_NEEDED WRITE_APPEND (v TIMESTAMP)
  {"v":"1970-01-01T00:00:00.000001Z"}`)
}

func TestWhatCannotBeWrittenIsRefused(t *testing.T) {
	byV := batch.Scope{Mode: batch.Upsert, Keys: []string{"v"}}
	for _, c := range []struct {
		columns string
		input   batchtest.CSV
		scope   batch.Scope
		says    string
	}{
		{"", "a.b\n1\n", batch.Scope{}, "--rename"},
		{"", "v\n1\n", batch.Scope{Widen: true}, "ALTER TABLE"},
		{"v GEOGRAPHY", "v\nx\n", batch.Scope{}, "cannot be loaded unchanged"},
		{"v INTEGER, w INTEGER REQUIRED", "v\n1\n", batch.Scope{}, `"w" is required`},
		{"v FLOAT", "v\n1\n", byV, "cannot identify"},
		{`[{"name":"v","type":"STRING","collation":"und:ci"}]`, "v\nx\n", byV, "collation"},
		{"v STRING", "v\n2026-03-14\n", batchtest.ScopeOf(t, "v:day", "", ""), "cannot divide by the day"},
	} {
		s := newService(t)
		if c.columns != "" {
			s.has(c.columns)
		}
		_, err := s.try(c.input, c.scope)
		s.expectError(err, c.says)
		s.expect("")
	}
}

func isTemporary(err error) bool {
	fault, ok := errors.AsType[interface {
		error
		Temporary() bool
	}](err)
	return ok && fault.Temporary()
}

func TestAnUnclearUploadIsLookedUpAndNeverDoubled(t *testing.T) {
	for _, c := range []struct {
		arrivesAt, status, uploads int
		says                       string
	}{
		{1, http.StatusServiceUnavailable, 1, ""},
		{2, http.StatusServiceUnavailable, 2, ""},
		{0, http.StatusServiceUnavailable, 3, bigquery.ErrUnclear.Error() + ": look up weft_"},
		{0, http.StatusForbidden, 1, "Forbidden"},
	} {
		s, ids := newService(t), []string{}
		s.outcome = func(job *api.Job) (bool, int) {
			ids = append(ids, job.JobReference.JobId)
			return len(ids) == c.arrivesAt, c.status
		}
		if _, err := s.try(oneDay, batch.Scope{}); c.says == "" {
			s.must(err)
		} else if s.expectError(err, c.says); isTemporary(err) {
			t.Errorf("%v would be tried again", err)
		}
		if len(ids) != c.uploads || len(slices.Compact(ids)) != 1 || len(s.log) != 2*c.uploads {
			t.Errorf("the jobs were %q, and the requests %q", ids, s.log)
		}
	}
}

func TestAFailedJobFailsTheWriteAndDropsTheStagingTable(t *testing.T) {
	for _, c := range []struct {
		reason, message string
		temporary       bool
	}{
		{"invalidQuery", "Bad value", false},
		{"invalidQuery", "Transaction is aborted due to concurrent update against table", true},
		{"rateLimitExceeded", "Too many table update operations", true},
	} {
		s := newService(t)
		s.has("at TIMESTAMP, v INTEGER, w INTEGER")
		s.outcome = func(job *api.Job) (bool, int) {
			if job.Configuration.Query != nil {
				job.Status.ErrorResult = &api.ErrorProto{Reason: c.reason, Message: c.message}
			}
			return true, 0
		}
		_, err := s.try(oneDay, batch.Scope{Mode: batch.Append})
		if s.expectError(err, c.message); isTemporary(err) != c.temporary || s.log[len(s.log)-1] != "drop STAGING" {
			t.Errorf("got %v after %q", err, s.log)
		}
	}
}

func TestAnAbortedTransactionIsRepeatedWithoutAnotherLoad(t *testing.T) {
	s := newService(t)
	s.has("at TIMESTAMP, v INTEGER, w INTEGER")
	s.answer(counts)
	var loads, scripts int
	s.outcome = func(job *api.Job) (bool, int) {
		if job.Configuration.Load != nil {
			loads++
		} else if strings.Contains(job.Configuration.Query.Query, "weft_lock_t") {
			if scripts++; scripts == 1 {
				job.Status.ErrorResult = &api.ErrorProto{Reason: "invalidQuery", Message: "Transaction is aborted due to concurrent update against table"}
			}
		}
		return true, 0
	}
	if s.write(oneDay, batchtest.ScopeOf(t, "at:day", "", "2026-03-14")); loads != 1 || scripts != 2 {
		t.Errorf("there were %d loads and %d scripts, want 1 and 2", loads, scripts)
	}
}

func TestAShortStagingLoadWritesNothing(t *testing.T) {
	s := newService(t)
	s.has("at TIMESTAMP, v INTEGER, w INTEGER")
	s.outcome = func(job *api.Job) (bool, int) {
		job.Statistics.Load.OutputRows--
		return true, 0
	}
	_, err := s.try(oneDay, batch.Scope{Mode: batch.Append})
	if s.expectError(err, "0 arrived"); slices.Contains(s.log, "COMMIT TRANSACTION") {
		t.Errorf("the requests were %q", s.log)
	}
}

func TestAnInterruptedCommitReportsWhatBecameOfItsJob(t *testing.T) {
	for _, ending := range []*api.ErrorProto{nil, {Reason: "stopped"}} {
		s := newService(t)
		ctx, interrupt := context.WithCancel(t.Context())
		s.outcome = func(job *api.Job) (bool, int) {
			job.Status = &api.JobStatus{State: "RUNNING", ErrorResult: ending}
			interrupt()
			return true, 0
		}
		report, err := run.Run(ctx, run.Job{Source: oneDay, Sink: s.Table("t")})
		if report.Committed != (ending == nil) || !slices.Contains(s.log, "cancel") {
			t.Errorf("got %v after %q", err, s.log)
		}
	}
}

func TestAnInterruptionDoesNotHideAnUnclearJob(t *testing.T) {
	s := newService(t)
	ctx, interrupt := context.WithCancel(t.Context())
	s.outcome = func(*api.Job) (bool, int) {
		interrupt()
		return false, http.StatusServiceUnavailable
	}
	report, err := run.Run(ctx, run.Job{Source: oneDay, Sink: s.Table("t")})
	if err == nil || len(report.Notices) != 1 || !stagingName.MatchString(report.Notices[0].Message) {
		t.Errorf("got %v with %v", err, report.Notices)
	}
}
