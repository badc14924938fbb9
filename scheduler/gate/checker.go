package gate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

const (
	maxDiagnostics  = 100_000
	commandNotFound = 127
)

var (
	// As in "a.py:3:5: message", pyright's "a.py:3:5 - message" and tsc's "a.ts(3,5): message".
	diagnostic = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(\S.*?)(?::(\d+)(?::\d+)?(?::| -)|\((\d+),\d+\):)\s*(\S.*)$`)
	})
	// The wordings of ruff, pyright, mypy and tsc.
	undefinedName = sync.OnceValue(func() *regexp.Regexp {
		const name = "[`'\"]([\\w$]+)[`'\"]"
		return regexp.MustCompile(`(?i)(?:undefined name|cannot find name|has no exported member(?: named)?|has no attribute|cannot access attribute) ` + name +
			`|` + name + ` (?:is not defined|is unknown import symbol|is not a known attribute|does not exist on type)`)
	})
	wrongArity = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)expected (?:at least )?[\d-]+ (?:more )?(?:positional )?arguments?|arguments? missing for|missing positional argument|too (?:many|few) (?:positional )?arguments`)
	})
)

func lineOf(match []string) int {
	line, _ := strconv.Atoi(match[2] + match[3])
	return line
}

// checker grounds files with a configured command.
type checker struct {
	step.Checker
	subdir string
	env    []string
}

func (c checker) String() string { return "the checker " + cmp.Or(c.Name, c.Command[0]) }

func (c checker) check(ctx context.Context, root string) (found []finding, err error) {
	dir := filepath.Join(root, c.subdir)
	parser := lines.NewWriter(4096, func(line []byte) {
		if f, ok := parseDiagnostic(lines.Plain(string(line)), root, dir); ok && len(found) < maxDiagnostics {
			found = append(found, f)
		}
	})
	ending := &lines.Tail{Size: 500}
	exitCode, err := process.Run(ctx, process.Command{Args: c.Command, Dir: dir, Env: slices.Concat(c.env, []string{"PWD=" + dir}), Stdout: io.MultiWriter(parser, ending)})
	_ = parser.Close()
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errUnavailable, err)
	case exitCode == commandNotFound:
		return nil, fmt.Errorf("%w: %s", errUnavailable, strings.TrimSpace(ending.String()))
	case exitCode != 0 && len(found) == 0:
		return nil, fmt.Errorf("exit code %d: %s", exitCode, strings.TrimSpace(ending.String()))
	}
	return found, nil
}

func parseDiagnostic(line, root, dir string) (f finding, ok bool) {
	match := diagnostic().FindStringSubmatch(line)
	if match == nil {
		return f, false
	}
	file, message := match[1], strings.ReplaceAll(match[4], root+"/", "")
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	severity, _, _ := strings.Cut(strings.ToLower(strings.Fields(message + " -")[0]), ":")
	if _, err := os.Stat(file); err != nil || severity == "note" || severity == "information" {
		return f, false
	}
	f = blocker(step.CheckerError, relative(root, file), "%s", message)
	f.Line, f.identity, f.warns = lineOf(match), placeInFile().ReplaceAllString(message, ""), severity == "warning"
	if name := undefinedName().FindStringSubmatch(message); name != nil {
		f.Rule, f.Symbol = step.InventedSymbol, strings.TrimPrefix(path.Ext(file), ".")+":"+name[1]+name[2]
	} else if wrongArity().MatchString(message) {
		f.Rule = step.WrongArity
	}
	return f, true
}
