package check

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	goResult  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`) })
	goPackage = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(ok  |FAIL|\?   )\t(\S+)[\t ](\(cached\)|[\d.]+s|\[.+\])`)
	})
)

// goTest reads go test's output. In JSON the events give the outcomes, and the text in them only the messages.
type goTest struct {
	tally
	streams map[string]*goStream // by package for JSON; plain text is one stream
	builds  map[string]string    // compiler errors, by package
}

// goStream is the output of the package now being read. Its name comes last.
type goStream struct {
	events   bool   // it is JSON
	partial  string // of a line that JSON events split
	tests    []Test
	logs     map[string]string // by test
	current  string            // the test that indented lines belong to
	building string            // the package that compiler errors belong to
	crash    string
}

func (g *goTest) stream(name string) *goStream {
	if g.streams == nil {
		g.streams, g.builds = map[string]*goStream{}, map[string]string{}
	}
	if g.streams[name] == nil {
		g.streams[name] = &goStream{logs: map[string]string{}}
	}
	return g.streams[name]
}

func (g *goTest) read(line string) {
	var event struct{ Action, Package, Test, Output string }
	if !strings.HasPrefix(line, `{"`) || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
		g.readText(g.stream(""), line)
		return
	}
	s := g.stream(event.Package)
	s.events = event.Package != ""
	if outcome := Outcome(event.Action); s.events && (outcome == Pass || outcome == Fail || outcome == Skip) {
		if event.Test == "" {
			g.endPackage(s, event.Package, outcome == Fail, false)
		} else {
			s.end(event.Test, outcome)
		}
	}
	if s.partial = extend(s.partial, event.Output, maxLine); strings.HasSuffix(event.Output, "\n") {
		line, s.partial, s.current = strings.TrimSuffix(s.partial, "\n"), "", event.Test
		g.readText(s, line)
	}
}

func (s *goStream) end(test string, outcome Outcome) {
	if len(s.tests) < maxTests || outcome == Fail {
		s.tests = append(s.tests, Test{Name: test, Outcome: outcome})
	}
}

func extend(text, more string, limit int) string {
	if len(text) >= limit {
		return text
	}
	return text + more
}

func (g *goTest) readText(s *goStream, line string) {
	trimmed := strings.TrimSpace(line)
	// Only a subtest's result is indented. Any other such line is in a test's log.
	if match := matchAfter(trimmed, goResult, "--- "); match != nil && (line[0] == '-' || strings.Contains(match[2], "/")) {
		if s.current = match[2]; !s.events {
			s.end(match[2], Outcome(strings.ToLower(match[1])))
		}
		return
	}
	if match := matchAfter(line, goPackage, "ok  \t", "FAIL\t", "?   \t"); match != nil && !s.events {
		g.endPackage(s, match[2], match[1] == "FAIL", match[1] == "ok  " && !strings.Contains(line, "[no tests to run]"))
		return
	}
	switch {
	case strings.HasPrefix(line, "=== "):
		s.current = trimmed[strings.LastIndexByte(trimmed, ' ')+1:]
	case strings.HasPrefix(line, "# "):
		s.building, _, _ = strings.Cut(strings.Trim(line[2:], "[]"), " ")
		s.building = strings.TrimSuffix(s.building, "_test")
	case strings.HasPrefix(line, "panic: "), strings.HasPrefix(line, "fatal error: "):
		s.crash = cmp.Or(s.crash, line)
	case strings.HasPrefix(line, "    ") && s.current != "" && len(s.logs) < maxTests:
		s.logs[s.current] = extend(s.logs[s.current], trimmed+"\n", maxMessage)
	case s.building != "" && strings.Contains(line, ".go:") && len(g.builds) < maxTests:
		g.builds[s.building] = extend(g.builds[s.building], trimmed+"\n", maxMessage)
	case line == `go: warning: "./..." matched no packages`, line == "no packages to test":
		g.Runner = GoTest
	}
}

// matchAfter tries a pattern only on a line with one of the prefixes, since most lines have none.
func matchAfter(line string, pattern func() *regexp.Regexp, prefixes ...string) []string {
	if !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) }) {
		return nil
	}
	return pattern().FindStringSubmatch(line)
}

func (g *goTest) endPackage(s *goStream, name string, failed, ranTests bool) {
	g.Runner = GoTest
	hasChild, hasFailedChild := map[string]bool{}, map[string]bool{}
	for _, test := range s.tests {
		for i := range len(test.Name) {
			if parent := test.Name[:i]; test.Name[i] == '/' {
				hasChild[parent] = true
				hasFailedChild[parent] = hasFailedChild[parent] || test.Outcome == Fail
			}
		}
	}
	failedBefore := g.Failed
	for _, test := range s.tests {
		test.Suite = name
		if test.Outcome == Fail && !hasFailedChild[test.Name] {
			test.Message = cmp.Or(s.logs[test.Name], s.crash)
		}
		// A test that only sums up its subtests is not counted beside them.
		if hasFailedChild[test.Name] || hasChild[test.Name] && test.Outcome != Fail {
			g.list(test)
		} else {
			g.add(test)
		}
	}
	switch {
	case failed && g.Failed == failedBefore:
		// A package also fails to build when one that it imports does.
		message := cmp.Or(s.crash, g.builds[name], g.builds[g.stream("").building], "the package failed outside any test")
		g.add(Test{Suite: name, Outcome: Fail, Message: message})
	case ranTests && len(s.tests) == 0:
		g.add(Test{Suite: name, Outcome: Pass})
	}
	*s = goStream{logs: map[string]string{}, building: s.building}
}

// finish takes in the packages whose output stopped short.
func (g *goTest) finish() Report {
	for _, name := range slices.Sorted(maps.Keys(g.streams)) {
		if s := g.streams[name]; len(s.tests) > 0 {
			g.endPackage(s, name, false, false)
		}
	}
	return g.Report
}
