package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gyre-rdf/gyre/scheduler/check"
	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/workspace"
)

// A result names at most this many failures. The counts are always complete.
const maxFailures = 100

// Validate implements step.Executor.
func (e *Executor) Validate(ctx context.Context, request step.ValidateRequest) (step.ValidateResult, error) {
	return run(ctx, e, request.ID, request.Workspace, func(ctx context.Context, space *workspace.Space) (result step.ValidateResult, err error) {
		if _, err := space.Enter(ctx, request.Tree); err != nil {
			return result, err
		}
		env, err := e.environ(request.ID, space, e.options.Gate.PassEnv)
		if err != nil {
			return result, err
		}
		output := e.capture()
		defer output.discard()
		parser, stdout := check.NewParser(), &lines.Tail{Size: 4096}
		command := process.Command{Args: process.Shell(request.Command), Dir: space.Dir, Env: env, Stdout: io.MultiWriter(output, parser)}
		if request.Metric {
			command.Stdout, command.Stderr = io.MultiWriter(output, stdout), output
		}
		earlier := reportFiles(request.Command, space.Dir)
		limited, cancel := process.WithTimeout(ctx, request.Timeout)
		defer cancel()

		began := time.Now()
		result.ExitCode, err = process.Run(limited, command)
		result.Duration = time.Since(began)
		if result.TimedOut = errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil; result.TimedOut {
			result.ExitCode = -1
		} else if err != nil {
			return result, err
		}
		if result.Output, err = output.finish(); err != nil {
			return result, err
		}
		if request.Metric {
			result.Metric = lastNumber(lines.Plain(stdout.String()))
		} else {
			result.Report = e.cleanReport(withReportFiles(parser.Report(), earlier, reportFiles(request.Command, space.Dir)))
			result.Failing, result.Missing = result.Report.Failing(), result.Report.Missing(request.Expect)
		}
		conclude(&result, request)
		return result, nil
	})
}

// conclude says whether a finished run is green, and why.
func conclude(result *step.ValidateResult, request step.ValidateRequest) {
	report := result.Report
	counts := fmt.Sprintf("%d passed, %d failed, %d skipped", report.Passed, report.Failed, report.Skipped)
	evidence := result.Output.Text
	switch {
	case result.TimedOut:
		result.Summary, evidence = fmt.Sprintf("timed out after %s", request.Timeout), ""
	case report.Failed > 0 && result.ExitCode == 0:
		result.Summary = counts + ", although the command exited with code 0"
	case report.Failed > 0:
		result.Summary = counts
	case report.Runner != "" && report.Passed == 0 && (result.ExitCode == 0 || report.Runner == check.Pytest):
		result.Summary, evidence = "no tests ran: "+counts, ""
	case result.ExitCode != 0:
		result.Summary = fmt.Sprintf("exited with code %d", result.ExitCode)
	case request.Metric && result.Metric == nil:
		result.Summary, evidence = "printed no number", ""
	case request.Metric:
		result.Green, result.Summary = true, fmt.Sprint("measured ", *result.Metric)
	case report.Runner != "":
		result.Green, result.Summary = true, counts
	default:
		result.Green, result.Summary = true, "exited with code 0"
	}
	result.Report = report.Limit(check.MaxNamed)
	if result.Green {
		return
	}
	result.Metric = nil
	if result.Failures = result.Report.Failures(); len(result.Failures) == 0 {
		// Silent failures of different commands have nothing in common.
		result.Failures = []check.Failure{check.FailureOf(evidence, result.Summary)}
		if strings.TrimSpace(evidence) == "" {
			result.Failures[0].Fingerprint = check.Fingerprint(request.Command + "\n" + result.Summary)
		}
	}
	result.Failures = result.Failures[:min(len(result.Failures), maxFailures)]
}

func (e *Executor) cleanReport(report check.Report) check.Report {
	for _, tests := range [][]check.Test{report.Tests, report.Listed} {
		for i, test := range tests {
			tests[i].Suite, tests[i].Name = lines.Cut(e.clean(test.Suite), 500), lines.Cut(e.clean(test.Name), 500)
			tests[i].Message = e.clean(test.Message)
		}
	}
	return report
}

var number = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s=:("'$])([-+]?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)`)
})

func lastNumber(text string) *float64 {
	matches := number().FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return nil
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(matches[len(matches)-1][1], ",", ""), 64)
	if err != nil {
		return nil
	}
	return &value
}

// reportPlaces are where runners put JUnit reports unasked.
var reportPlaces = []string{
	"junit.xml", "report.xml", "results.xml", "test-results.xml", "test-results/*.xml", "reports/*.xml",
	"target/surefire-reports/TEST-*.xml", "*/target/surefire-reports/TEST-*.xml", "build/test-results/*/*.xml", "*/build/test-results/*/*.xml",
}

type reportFile struct {
	path    string
	written time.Time
}

// reportFiles lists the XML files that the command names, and those in the usual places.
func reportFiles(command, dir string) (files []reportFile) {
	var paths []string
	for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(" \t\n=;&|<>\"'()", r) }) {
		if strings.HasSuffix(word, ".xml") {
			paths = append(paths, word)
		}
	}
	for _, place := range reportPlaces {
		found, _ := doublestar.Glob(os.DirFS(dir), place)
		paths = append(paths, found...)
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			if file := (reportFile{path, info.ModTime()}); !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// withReportFiles reads the JUnit reports that the run wrote. They tell of the same
// tests as its output, so they are used where they know more, and never to hide a failure.
func withReportFiles(printed check.Report, before, after []reportFile) check.Report {
	var written check.Report
	for _, file := range after {
		if slices.Contains(before, file) {
			continue
		}
		if f, err := os.Open(file.path); err == nil {
			report, _ := check.ParseJUnit(f) // what is not a report has no tests
			written = written.Join(report)
			_ = f.Close()
		}
	}
	if written.Runner == "" || printed.Failed > written.Failed || printed.Runner != "" && printed.Failed == written.Failed && len(printed.Tests) >= len(written.Tests) {
		return printed
	}
	written.Runner = cmp.Or(printed.Runner, written.Runner)
	return written
}
