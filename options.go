package weft

import (
	"errors"
	"slices"
	"time"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/format"
	"github.com/weft-data/weft/format/builtin"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/internal/run"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/process"
	"github.com/weft-data/weft/schema"
	"github.com/weft-data/weft/storage/local"
)

// Option changes how a call reads, shapes or writes its rows. In whatever order
// options are given, rows pass through [Process], then the schema, then [Where],
// [Select] and [Limit]. Messages name the command line's flag for each. A nil Option does nothing.
type Option func(*settings)

// ReadOptions says how an input was saved: its delimiter, header, encoding, sheet and so on.
type ReadOptions = format.ReadOptions

// WriteOptions says how to encode an output: its compression, delimiter or sheet.
type WriteOptions = format.WriteOptions

// From names the input's format, as in "csv" or "jsonl.gz", in place of its extension.
func From(format string) Option { return func(s *settings) { s.source.Format = format } }

// To names the output's format in place of its extension.
func To(format string) Option { return func(s *settings) { s.sink.Format = format } }

// Reading overrides what is detected about the input.
func Reading(options ReadOptions) Option { return func(s *settings) { s.source.ReadOptions = options } }

// Writing overrides the output format's defaults.
func Writing(options WriteOptions) Option { return func(s *settings) { s.sink.WriteOptions = options } }

// Formats replaces the built-in formats, which builtin.Registry returns for adding to.
func Formats(registry *format.Registry) Option {
	registry = builtin.Or(registry)
	return func(s *settings) { s.source.Formats, s.sink.Formats = registry, registry }
}

// Process adds steps, such as those of package process, that run before all others.
func Process(processors ...batch.Processor) Option {
	return func(s *settings) {
		if s.first = append(s.first, processors...); slices.Contains(processors, nil) {
			s.err = errors.Join(s.err, errors.New("a processor is nil"))
		}
	}
}

// Schema holds the rows to a schema: its columns, by name, in its order and types.
func Schema(contract schema.Schema) Option { return func(s *settings) { s.contract = contract } }

// Type declares one column's type, as in "decimal(12,2)", and leaves the others inferred.
func Type(column, typ string) Option {
	return func(s *settings) {
		parsed, err := schema.ParseType(typ)
		s.types, s.err = append(s.types, schema.Field{Name: column, Type: parsed}), errors.Join(s.err, err)
	}
}

// Reconcile converts exact values of another kind, such as "12" or 12.0 for an
// integer, and drops columns that the schema lacks, with a notice.
func Reconcile() Option { return func(s *settings) { s.reconcile = true } }

// Extra decides about columns that the schema, or an existing table, lacks.
func Extra(extra batch.Extra) Option { return func(s *settings) { s.scope.Extra = extra } }

// Where keeps the rows that meet a condition, as in "amount >= 10 and country in ('DE', 'FR')".
func Where(condition string) Option {
	return func(s *settings) {
		filter, err := process.NewFilter(condition)
		s.filters, s.err = append(s.filters, filter), errors.Join(s.err, err)
	}
}

// Select keeps the named columns, in the order given.
func Select(columns ...string) Option {
	return func(s *settings) { s.selection = process.Select{Columns: columns} }
}

// Limit keeps the first rows and then stops reading.
func Limit(rows int64) Option { return func(s *settings) { s.limit = process.Limit{Rows: rows} } }

// Rejects sets bad rows aside in a JSON Lines file, and goes on. With an empty path
// they are only counted, in the [Report].
func Rejects(path string) Option {
	return func(s *settings) {
		if s.rejects = (&run.Rejects{}); path != "" {
			s.rejects.FS, s.rejects.Path = local.FileSystem{}, path
		}
	}
}

// MaxRejects fails the call, with nothing committed, when [Rejects] gets more than a
// number of rows, "100", or a share of them, "0.5%".
func MaxRejects(limit string) Option { return func(s *settings) { s.maxRejects = limit } }

// Mode says what happens to the rows that the destination has. An upsert needs the
// columns that identify a row.
func Mode(mode batch.Mode, keys ...string) Option {
	return func(s *settings) { s.scope.Mode, s.scope.Keys = mode, keys }
}

// Partition divides the rows by a column's values, "country", or by periods, "at:day".
// Instants fall into periods in the named zone, or in UTC if it is empty.
func Partition(by, zone string) Option {
	return func(s *settings) {
		scheme, err := partition.ParseScheme(by, zone)
		s.scope.Scheme, s.err = scheme, errors.Join(s.err, err)
	}
}

// Window confines a call with a [Partition] to some partitions, which a write replaces:
// a key, "FIRST..LAST", "yesterday" or "last:3".
func Window(window string) Option { return func(s *settings) { s.window = window } }

// AllowEmpty lets a write replace existing rows by none.
func AllowEmpty() Option { return func(s *settings) { s.scope.AllowEmpty = true } }

// Widen lets a write change the destination's types where no value is lost.
func Widen() Option { return func(s *settings) { s.scope.Widen = true } }

// Threads sets the number of workers. By default there is one for each core.
func Threads(n int) Option { return func(s *settings) { s.threads = n } }

// ReportTo fills in a report when the call ends, whether or not it failed.
func ReportTo(report *Report) Option { return func(s *settings) { s.report = report } }

// settings is one call's options.
type settings struct {
	source files.SourceOptions
	sink   files.SinkOptions

	first, filters   []batch.Processor
	selection, limit batch.Processor
	contract         schema.Schema
	types            []schema.Field
	reconcile        bool

	scope      batch.Scope
	window     string
	rejects    *run.Rejects
	maxRejects string
	threads    int
	report     *Report

	places   []overlap.Place
	borrowed bool // the source is the caller's to close
	err      error
}

func configure(options []Option) *settings {
	s := &settings{}
	Formats(nil)(s)
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	return s
}

// job returns all of the run but its source and sink.
func (s *settings) job() (run.Job, error) {
	if err := errors.Join(s.err, s.parseWindow(), s.parseMaxRejects(), run.CheckChoices(s.scope)); err != nil {
		return run.Job{}, err
	}
	job := run.Job{Processors: slices.Concat(s.first, s.conform(), s.filters), Scope: s.scope, Rejects: s.rejects}
	job.AfterWindow = slices.DeleteFunc([]batch.Processor{s.selection, s.limit}, func(p batch.Processor) bool { return p == nil })
	return job, nil
}

func (s *settings) parseWindow() (err error) {
	switch {
	case s.window == "":
	case s.scope.Scheme.IsZero():
		err = errors.New("a window needs the option Partition")
	default:
		s.scope.Window, err = s.scope.Scheme.ParseWindow(s.window, time.Now())
	}
	return err
}

func (s *settings) parseMaxRejects() (err error) {
	switch {
	case s.maxRejects == "":
	case s.rejects == nil:
		err = errors.New("a limit on rejects needs the option Rejects")
	default:
		s.rejects.Max, err = run.ParseLimit(s.maxRejects)
	}
	return err
}

// conform joins the schema and the single types in one step. A type overrides the schema's.
func (s *settings) conform() []batch.Processor {
	if s.contract.Len()+len(s.types) == 0 {
		return nil
	}
	step := process.NewConform(s.contract, s.types)
	step.Reconcile, step.Extra = s.reconcile, s.scope.Extra
	return []batch.Processor{step}
}
