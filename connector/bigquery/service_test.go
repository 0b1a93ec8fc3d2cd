package bigquery_test

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	api "google.golang.org/api/bigquery/v2"
	"google.golang.org/api/option"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/batch/batchtest"
	"github.com/weft-data/weft/connector/bigquery"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/parquetfmt"
	"github.com/weft-data/weft/internal/vector"
	"github.com/weft-data/weft/schema"
)

func TestMain(m *testing.M) { batchtest.Main(m) }

const location = "europe-west3"

// service answers the client's requests for the dataset p.d and keeps a log of
// those that matter. It runs no SQL: a test says what each query returns.
type service struct {
	*testing.T
	*bigquery.Dataset

	mu      sync.Mutex
	table   *api.Table // the one named t, if it exists
	rows    []string   // its rows, in the form of the API
	results []result   // of the next queries that are no scripts
	kind    string     // the statement type that a dry run finds
	// outcome, if set, may change a new job. A status other than 0 is sent in its place.
	outcome func(job *api.Job) (keep bool, status int)
	jobs    map[string]*api.Job
	answers map[string]result
	log     []string
}

type result struct {
	columns string
	rows    []string
}

func newService(t *testing.T) *service {
	s := &service{T: t, kind: "SELECT", jobs: map[string]*api.Job{}, answers: map[string]result{}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*http.Request) (any, int){
		"GET /projects/p/datasets/d":                  s.getDataset,
		"GET /projects/p/datasets/d/tables/t":         s.getTable,
		"GET /projects/p/datasets/d/tables/t/data":    s.listRows,
		"POST /projects/p/datasets/d/tables":          s.shapeTable,
		"PATCH /projects/p/datasets/d/tables/t":       s.shapeTable,
		"DELETE /projects/p/datasets/d/tables/{name}": s.dropTable,
		"POST /projects/p/jobs":                       s.insertQuery,
		"POST /upload/bigquery/v2/projects/p/jobs":    s.insertLoad,
		"GET /projects/p/jobs/{id}":                   s.getJob,
		"POST /projects/p/jobs/{id}/cancel":           s.cancelJob,
		"GET /projects/p/queries/{id}":                s.getResults,
		"/":                                           s.unexpected,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if r.Header.Get("Authorization") != "" {
				t.Error("a request carries credentials")
			}
			body, status := handle(r)
			if status != 0 {
				w.WriteHeader(status)
				body = map[string]any{"error": map[string]any{"code": status, "message": http.StatusText(status)}}
			}
			s.must(json.NewEncoder(w).Encode(body))
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	var err error
	s.Dataset, err = bigquery.Open("p", "d", option.WithEndpoint(server.URL+"/"), option.WithoutAuthentication(), option.WithHTTPClient(server.Client()))
	s.must(err)
	t.Cleanup(func() { s.must(s.Close()) })
	return s
}

func (s *service) must(err error) {
	if err != nil {
		s.Helper()
		s.Error(err)
	}
}

var stagingName = regexp.MustCompile(`weft_[A-Z2-7]{26}`)

func (s *service) note(format string, args ...any) {
	line := stagingName.ReplaceAllString(fmt.Sprintf(format, args...), "STAGING")
	s.log = append(s.log, strings.Split(strings.ReplaceAll(strings.ReplaceAll(line, "`p`.`d`.", ""), "`", "'"), "\n")...)
}

// expect compares the log since the last call, in which ' stands for a backtick.
func (s *service) expect(want string) {
	s.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(want), "\n"), strings.Split(strings.Join(s.log, "\n"), "\n")); diff != "" {
		s.Errorf("the requests differ (-want +got):\n%s", diff)
	}
	s.log = nil
}

// columnsOf reads "name TYPE [MODE], ...", or else the JSON of the API.
func columnsOf(text string) *api.TableSchema {
	columns := &api.TableSchema{}
	if json.Unmarshal([]byte(text), &columns.Fields) == nil {
		return columns
	}
	for column := range strings.SplitSeq(text, ", ") {
		words := append(strings.Fields(column), "")
		columns.Fields = append(columns.Fields, &api.TableFieldSchema{Name: words[0], Type: words[1], Mode: words[2]})
	}
	return columns
}

func spell(fields []*api.TableFieldSchema) string {
	var parts []string
	for _, field := range fields {
		part := field.Name + " " + field.Type
		if field.Precision > 0 {
			part += fmt.Sprintf("(%d,%d)", field.Precision, field.Scale)
		}
		if field.Fields != nil {
			part += spell(field.Fields)
		}
		parts = append(parts, strings.TrimSpace(part+" "+field.Mode))
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func spellPartitioning(p *api.TimePartitioning) string {
	if p == nil {
		return ""
	}
	return " by " + p.Type + " of " + p.Field
}

// has makes the table exist, partitioned by the day of the column "at" if it has one.
func (s *service) has(columns string, rows ...string) {
	s.table, s.rows = &api.Table{Type: "TABLE", Etag: "v1", Schema: columnsOf(columns)}, rows
	if strings.HasPrefix(columns, "at ") {
		s.table.TimePartitioning = &api.TimePartitioning{Field: "at", Type: "DAY"}
	}
}

func (s *service) answer(columns string, rows ...string) {
	s.results = append(s.results, result{columns, rows})
}

// cells spells a row, or a struct's value, of scalars.
func cells(values ...any) string {
	row := api.TableRow{}
	for _, v := range values {
		row.F = append(row.F, &api.TableCell{V: v})
	}
	text, _ := json.Marshal(row)
	return string(text)
}

func (s *service) unexpected(r *http.Request) (any, int) {
	s.Errorf("unexpected request %s %s", r.Method, r.URL)
	return nil, http.StatusBadRequest
}

func (*service) getDataset(*http.Request) (any, int) { return api.Dataset{Location: location}, 0 }

func (s *service) getTable(*http.Request) (any, int) {
	if s.table == nil {
		return nil, http.StatusNotFound
	}
	return s.table, 0
}

func (s *service) shapeTable(r *http.Request) (any, int) {
	var table api.Table
	s.must(json.NewDecoder(r.Body).Decode(&table))
	if r.Method == http.MethodPatch {
		s.note("alter if %s %s", r.Header.Get("If-Match"), spell(table.Schema.Fields))
		return table, 0
	}
	name := table.TableReference.TableId
	if stagingName.MatchString(name) != (table.ExpirationTime > 0) {
		s.Errorf("the table %s expires at %d", name, table.ExpirationTime)
	}
	s.note("create %s %s%s", name, spell(table.Schema.Fields), spellPartitioning(table.TimePartitioning))
	return table, 0
}

func (s *service) dropTable(r *http.Request) (any, int) {
	s.note("drop %s", r.PathValue("name"))
	return nil, 0
}

// page gives two rows at a time.
func page(r *http.Request, rows []string) map[string]any {
	first, _ := strconv.Atoi(r.FormValue("pageToken"))
	end := min(first+2, len(rows))
	body := map[string]any{"totalRows": strconv.Itoa(len(rows)), "rows": json.RawMessage("[" + strings.Join(rows[first:end], ",") + "]")}
	if end < len(rows) {
		body["pageToken"] = strconv.Itoa(end)
	}
	return body
}

func (s *service) listRows(r *http.Request) (any, int) {
	s.note("list")
	return page(r, s.rows), 0
}

func (s *service) getResults(r *http.Request) (any, int) {
	answer := s.answers[r.PathValue("id")]
	body := page(r, answer.rows)
	body["jobComplete"], body["schema"] = true, columnsOf(answer.columns)
	return body, 0
}

func (s *service) insertQuery(r *http.Request) (any, int) {
	var job api.Job
	s.must(json.NewDecoder(r.Body).Decode(&job))
	query := job.Configuration.Query
	if query.UseLegacySql == nil || *query.UseLegacySql || query.DefaultDataset.DatasetId != "d" {
		s.Errorf("the query is %+v", query)
	}
	if !strings.Contains(query.Query, "BEGIN TRANSACTION") && len(s.results) == 0 {
		s.Errorf("unexpected query %s", query.Query)
		return nil, http.StatusBadRequest
	}
	if job.Configuration.DryRun {
		s.note("dry run")
		job.Status = &api.JobStatus{State: "DONE"}
		job.Statistics = &api.JobStatistics{Query: &api.JobStatistics2{StatementType: s.kind, Schema: columnsOf(s.results[0].columns)}}
		return job, 0
	}
	s.note("%s", query.Query)
	for _, p := range query.QueryParameters {
		kind, values := p.ParameterType.Type, []*api.QueryParameterValue{p.ParameterValue}
		if p.ParameterType.ArrayType != nil {
			kind, values = kind+" "+p.ParameterType.ArrayType.Type, p.ParameterValue.ArrayValues
		}
		text, _ := json.Marshal(values)
		s.note("  @%s %s %s", p.Name, kind, regexp.MustCompile(`\{"value":(".*?")\}`).ReplaceAll(text[1:len(text)-1], []byte("$1")))
	}
	if !strings.Contains(query.Query, "BEGIN TRANSACTION") {
		s.answers[job.JobReference.JobId], s.results = s.results[0], s.results[1:]
	}
	return s.accept(&job)
}

func (s *service) insertLoad(r *http.Request) (any, int) {
	_, parameters, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	s.must(err)
	parts := multipart.NewReader(r.Body, parameters["boundary"])
	var bodies [2][]byte
	for i := range bodies {
		part, err := parts.NextPart()
		s.must(err)
		bodies[i], err = io.ReadAll(part)
		s.must(err)
	}
	var job api.Job
	s.must(json.Unmarshal(bodies[0], &job))
	load := job.Configuration.Load
	if load.SourceFormat != "PARQUET" || !load.ParquetOptions.EnableListInference || load.MaxBadRecords != 0 {
		s.Errorf("the load is %+v", load)
	}
	s.note("load %s %s %s %s%s", load.DestinationTable.TableId, load.CreateDisposition, load.WriteDisposition,
		spell(load.Schema.Fields), spellPartitioning(load.TimePartitioning))
	job.Statistics = &api.JobStatistics{Load: &api.JobStatistics3{OutputRows: s.noteParquet(bodies[1])}}
	return s.accept(&job)
}

func (s *service) noteParquet(file []byte) (count int64) {
	reader, err := parquetfmt.Formats()[0].NewReader(format.ReadOptions{})
	s.must(err)
	stream, err := reader.Read(s.Context(), batchtest.Input("upload", file), batch.Request{})
	s.must(err)
	defer stream.Close()
	for _, field := range stream.Schema().Fields() {
		if field.Type.Kind == schema.JSON || field.Type.Unit != schema.Microsecond {
			s.Errorf("the file has %s, which BigQuery does not load", field.Type)
		}
	}
	for rows, err := range stream.Batches() {
		s.must(err)
		for row := range int(rows.NumRows()) {
			s.note("  %s", vector.RecordJSON(stream.Schema(), rows.RecordBatch, row))
		}
		count += rows.NumRows()
	}
	return count
}

func (s *service) accept(job *api.Job) (any, int) {
	id := job.JobReference.JobId
	if !stagingName.MatchString(id) || job.JobReference.Location != location {
		s.Errorf("the job is %+v", job.JobReference)
	}
	if s.jobs[id] != nil {
		return nil, http.StatusConflict
	}
	job.Status = &api.JobStatus{State: "DONE"}
	keep, status := true, 0
	if s.outcome != nil {
		keep, status = s.outcome(job)
	}
	if keep {
		s.jobs[id] = job
	}
	return api.Job{JobReference: job.JobReference, Configuration: job.Configuration, Status: &api.JobStatus{State: "PENDING"}}, status
}

func (s *service) getJob(r *http.Request) (any, int) {
	if job := s.jobs[r.PathValue("id")]; job != nil && r.FormValue("location") == location {
		return job, 0
	}
	return nil, http.StatusNotFound
}

// cancelJob ends a job as the test has said in its ErrorResult.
func (s *service) cancelJob(r *http.Request) (any, int) {
	s.note("cancel")
	job := s.jobs[r.PathValue("id")]
	job.Status.State = "DONE"
	return api.JobCancelResponse{Job: job}, 0
}

func (s *service) expectError(err error, says string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		s.Errorf("got %v, want an error with %q", err, says)
	}
}
