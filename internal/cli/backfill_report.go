package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/weft-data/weft/backfill"
	"github.com/weft-data/weft/config"
	"github.com/weft-data/weft/partition"
	"github.com/weft-data/weft/pipeline"
)

func (b *backfiller) showResult(result backfill.Result, soFar *backfill.Report) {
	outcome := "failed"
	if result.Error == "" {
		outcome = rowsOf(result.Counts)
	}
	if result.Attempts > 1 {
		outcome += fmt.Sprintf(" after %d attempts", result.Attempts)
	}
	b.say("[%d/%d] %s: %s", soFar.Written+soFar.Failed, soFar.Partitions, result.Name(), outcome)
}

func rowsOf(counts backfill.Counts) string {
	text := countOf(counts.RowsWritten, "row")
	if counts.RowsRejected > 0 {
		text += ", " + grouped(counts.RowsRejected) + " rejected"
	}
	return text
}

// conclude prints the notices, the summary and what is left to do, and returns
// the command's error. cause is the runner's own, if it has one.
func (b *backfiller) conclude(ctx context.Context, report *backfill.Report, cause error, took time.Duration) error {
	if !b.job.Config.Quiet {
		b.sayNotices(report.Notices)
		b.say("%s", b.summary(report, took))
	}
	if report.Err() == nil {
		return cause
	}
	for _, failure := range report.Failures() {
		for line := range strings.Lines(failure.Error) {
			b.say("weft: %s: %s", failure.Name(), strings.TrimSpace(line))
		}
		if failure.Uncertain {
			b.say("weft: %s: its rows may have been appended all the same, so look before you rerun it", failure.Name())
		}
	}
	if ctx.Err() != nil && cause != nil && !errors.Is(cause, context.Cause(ctx)) {
		b.say("weft: %v", cause) // an interrupt hides the command's error
	}
	if rerun := b.rerunCommand(report); rerun != "" {
		b.say("To run what is left:")
		b.say("  %s", rerun)
	}
	return errors.Join(cause, fmt.Errorf("%s of %s not written", grouped(int64(report.Partitions-report.Written)), countOf(int64(report.Partitions), "partition")))
}

func (b *backfiller) summary(report *backfill.Report, took time.Duration) string {
	counts := pipeline.Report{
		RowsRead: report.RowsRead, RowsWritten: report.RowsWritten, RowsRejected: report.RowsRejected, RowsFiltered: report.RowsFiltered,
		Destination: countOf(int64(report.Written), "partition"),
	}
	line := summary(counts, backfill.RejectsPath(b.job.Config.Rejects, "*"), took)
	if report.Skipped > 0 {
		line += fmt.Sprintf("; skipped %s already there", grouped(int64(report.Skipped)))
	}
	return line
}

// rerunCommand repeats the command for other windows, and without an API key.
func (b *backfiller) rerunCommand(report *backfill.Report) string {
	windows := report.Rerun()
	if windows == nil {
		return ""
	}
	words := []string{"weft", "backfill", b.file}
	if strings.HasPrefix(b.file, "-") {
		words[2] = "./" + b.file
	}
	for _, value := range b.flags {
		given := value.given
		if value.name == "window" {
			given = windows
		}
		for _, text := range given {
			switch {
			case value.name == "api-key":
			case value.value == "":
				words = append(words, "--"+value.name)
			default:
				words = append(words, "--"+value.name, text)
			}
		}
	}
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func (b *backfiller) createReport(ctx context.Context) (*pipeline.ReportFile, error) {
	job := *b.job.Config
	job.Report = strings.ReplaceAll(job.Report, pipeline.Placeholder, "backfill")
	window, _ := job.Scheme.ParseWindows(b.selection.Windows, b.selection.Now) // none, while the scheme is unknown
	return b.builder.CreateReport(ctx, &job, window)
}

func (b *backfiller) publish(file *pipeline.ReportFile, report *backfill.Report, failure error) error {
	if report == nil {
		report = backfill.NewReport(partition.Scheme{}, nil, nil)
	}
	content := struct {
		*backfill.Report
		Rerun string `json:"rerun,omitempty"`
		Error string `json:"error,omitempty"`
	}{Report: report, Rerun: config.HidePasswords(b.rerunCommand(report))}
	if failure != nil {
		content.Error = config.HidePasswords(failure.Error())
	}
	return file.Publish(content, report.Written > 0)
}
