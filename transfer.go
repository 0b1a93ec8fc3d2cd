package weft

import (
	"context"
	"io"

	"github.com/weft-data/weft/batch"
	"github.com/weft-data/weft/connector/files"
	"github.com/weft-data/weft/internal/overlap"
	"github.com/weft-data/weft/internal/parallel"
	"github.com/weft-data/weft/internal/run"
)

// Report says what a call did. Its fields are
//
//	Committed    bool
//	RowsRead     int64          // once committed, the sum of the next three
//	RowsWritten  int64
//	RowsRejected int64
//	RowsFiltered int64
//	Notices      []batch.Notice // each judgement made about the input
//	Failures     []Failure      // rejected rows by column
//	Schema       schema.Schema  // of the rows written
type Report = run.Report

// Failure counts the rows that were rejected for one column. Its fields are
//
//	Column string // empty for rows that could not be split
//	Rows   int64
//	First  string // the first row's error
type Failure = run.Failure

// sourceOpener and sinkOpener make the two ends of a transfer once its options are known.
type (
	sourceOpener func(*settings) (batch.Source, error)
	sinkOpener   func(*settings) (batch.Sink, error)
)

// given returns a source that the caller owns.
func given(source batch.Source) sourceOpener {
	if path, ok := source.(Path); ok {
		return fromPath(string(path))
	}
	return func(s *settings) (batch.Source, error) {
		s.borrowed = true
		return source, nil
	}
}

// transfer is where every entry point ends.
func transfer(ctx context.Context, openSource sourceOpener, openSink sinkOpener, s *settings) (err error) {
	var report Report
	if s.report != nil {
		defer func() { *s.report = report }()
	}
	job, err := s.job()
	if err != nil {
		return err
	}
	if s.threads > 0 {
		ctx = parallel.WithThreads(ctx, s.threads)
	}
	if job.Source, err = openSource(s); err != nil {
		return err
	}
	if own, ok := job.Source.(io.Closer); ok && !s.borrowed {
		defer own.Close()
	}
	if job.Sink, err = openSink(s); err != nil {
		return err
	}
	if err := s.checkOverlap(ctx); err != nil {
		return err
	}
	report, err = run.Run(ctx, job)
	return err
}

// checkOverlap keeps the destination and the rejects file off the call's other files.
func (s *settings) checkOverlap(ctx context.Context) error {
	if err := overlap.Check(ctx, s.places, overlap.Sink); err != nil || s.rejects == nil || s.rejects.FS == nil {
		return err
	}
	if err := s.claim(s.rejects.Path, overlap.Rejects); err != nil {
		return err
	}
	if err := overlap.Check(ctx, s.places, overlap.Rejects); err != nil || s.sink.Source == nil {
		return err
	}
	// Only the source knows the file behind a reader.
	return s.sink.Source.Protect(ctx, files.At(s.rejects.FS, s.rejects.Path), overlap.Rejects.String())
}
