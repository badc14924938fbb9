package gate

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gyre-rdf/gyre/scheduler/step"
)

// test is one test in one version of a file. With no name it is the rest of the file, where a skip covers every test.
type test struct {
	path, name string
	line       int
	body       string
	skips      int
	neverRuns  bool // it is skipped on no condition
	hollow     bool // it does nothing
}

func isTestFile(file string) bool {
	name := path.Base(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	for _, end := range []string{"_test", ".test", ".spec", "Test", "Tests"} {
		if strings.HasSuffix(stem, end) {
			return true
		}
	}
	return strings.HasPrefix(name, "test_") || stem == "test" || stem == "tests" || inDirectory(file, "test", "tests", "__tests__", "testdata", "fixtures")
}

func inDirectory(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(dir string) bool { return slices.Contains(names, dir) })
}

// testsIn lists a file's tests. A Go file that does not parse is not readable; the type checker reports that.
func testsIn(file, text string) (tests []test, readable bool) {
	in := languageOf(file)
	switch {
	case text == "" || inDirectory(file, "testdata", "vendor"):
		return nil, true
	case in == golang && strings.HasSuffix(file, "_test.go"):
		return goTests(file, text)
	}
	if syntax, known := testSyntaxes()[in]; known && (in == rust || isTestFile(file)) {
		return syntax.tests(file, text), true
	}
	return nil, true
}

func goTests(file, text string) (tests []test, readable bool) {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, file, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, false
	}
	rest := test{path: file, line: 1}
	platform := build.Default
	platform.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	if built, _ := platform.MatchFile("", path.Base(file)); !built {
		rest.skips++
	}
	for _, declaration := range parsed.Decls {
		f, ok := declaration.(*ast.FuncDecl)
		if !ok || !isGoTest(f) {
			continue
		}
		start, end := positions.PositionFor(f.Body.Pos(), false), positions.PositionFor(f.Body.End(), false)
		t := test{path: file, name: f.Name.Name, line: start.Line, body: text[start.Offset:end.Offset]}
		ast.Inspect(f.Body, func(node ast.Node) bool {
			if statement, ok := node.(ast.Stmt); ok && isSkip(statement) {
				t.skips++
			}
			return true
		})
		t.neverRuns = slices.ContainsFunc(f.Body.List, isSkip) || t.name == goTestMain
		if t.hollow = len(f.Body.List) == 0; !t.hollow {
			_, t.hollow = f.Body.List[0].(*ast.ReturnStmt)
		}
		tests = append(tests, t)
	}
	return append(tests, rest), true
}

const goTestMain = "TestMain"

// isGoTest counts a TestMain only if it never uses its argument, for then it stands in for all of its package's tests.
func isGoTest(f *ast.FuncDecl) bool {
	name := f.Name.Name
	if f.Body == nil {
		return false
	}
	if name != goTestMain {
		return strings.HasPrefix(name, "Test") || f.Recv == nil && (strings.HasPrefix(name, "Fuzz") || strings.HasPrefix(name, "Example"))
	}
	for _, parameter := range f.Type.Params.List {
		for node := range ast.Preorder(f.Body) {
			if used, ok := node.(*ast.Ident); ok && len(parameter.Names) > 0 && used.Name == parameter.Names[0].Name {
				return false
			}
		}
	}
	return true
}

func isSkip(statement ast.Stmt) bool {
	if expression, ok := statement.(*ast.ExprStmt); ok {
		if call, ok := expression.X.(*ast.CallExpr); ok {
			method, ok := call.Fun.(*ast.SelectorExpr)
			if !ok || !slices.Contains([]string{"Skip", "Skipf", "SkipNow"}, method.Sel.Name) {
				return false
			}
			// Other things have a Skip method too; a testing.T goes by few names.
			receiver, named := method.X.(*ast.Ident)
			return !named || slices.Contains([]string{"t", "tb", "tt", "f", "test"}, receiver.Name)
		}
	}
	return false
}

// testSyntax finds tests in a language that is not parsed. A test runs from its match to the next one.
type testSyntax struct {
	start *regexp.Regexp // with the marks above the test; its last group is the name
	skip  *regexp.Regexp
	never *regexp.Regexp // a skip on no condition
}

var testSyntaxes = sync.OnceValue(func() map[language]testSyntax {
	re := regexp.MustCompile
	return map[language]testSyntax{
		python: {
			re(`(?m)^(?:[ \t]*@[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?[ \t\r]*\n)*[ \t]*(?:async )?def (test\w*)`),
			re(`\bmark\.(?:skip|skipif|xfail)\b|\bpytest\.(?:skip|xfail)\(|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\(|\bSkipTest\b|\bcollect_ignore`),
			re(`@(?:pytest\.mark\.|unittest\.)?skip\b`),
		},
		javascript: {
			re("(?m)^[ \\t]*(?:await )?(?:\\w+\\.)?[xf]?(?:it|test)(?:\\.\\w+)*\\(\\s*[\"'`](.+?)[\"'`]\\s*[,)]"),
			re(`\b(?:it|test|describe|suite|t|this)\.(?:skip|skipIf|only|todo)\b|\b(?:x(?:it|test|describe)|f(?:it|describe))\(["']|\bskip:\s*(?:true|["'])`),
			re(`\b(?:it|test)\.(?:skip|only)\(|\bx(?:it|test)\(`),
		},
		rust: {re(`(?:#\[ignore.*\]\s*)?#\[(?:\w+::)?test\b.*?\]\s*(?:#\[.*\]\s*)*(?:pub )?(?:async )?fn (\w+)`), re(`#\[ignore\b`), re(`#\[ignore\]`)},
		jvm:  {re(`(?:@(?:Disabled|Ignore)\b.*\s*)?@(?:Parameterized)?Test\b(?:.*\n){0,5}?.*?(?:void|fun) (\w+)`), re(`@(?:Disabled|Ignore)`), re(`@(?:Disabled|Ignore)\b`)},
	}
})

// emptyBody matches a test whose first body, after a colon or in braces, does nothing.
var emptyBody = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^{:]*(?::\s*(?:pass|\.\.\.|assert True)\s*$|:\s*return\s*\n|\)(?: =>)?\s*\{\s*(?:\}|return\b;?\s*\n))`)
})

func (s testSyntax) tests(file, text string) []test {
	var code strings.Builder
	for line := range strings.Lines(text) {
		if isComment(line) {
			line = "\n"
		}
		code.WriteString(line)
	}
	text = code.String()
	tests, from := []test{{path: file, line: 1}}, 0
	end := func(at int) {
		t := &tests[len(tests)-1]
		t.body = text[from:at]
		t.skips, t.neverRuns = len(s.skip.FindAllStringIndex(t.body, -1)), t.name != "" && s.never.MatchString(t.body)
		t.hollow = t.name != "" && emptyBody().MatchString(t.body)
	}
	for _, match := range s.start.FindAllStringSubmatchIndex(text, -1) {
		end(match[0])
		line := tests[len(tests)-1].line + strings.Count(text[from:match[0]], "\n")
		tests, from = append(tests, test{path: file, name: text[match[2]:match[3]], line: line}), match[0]
	}
	end(len(text))
	return tests
}

// renamedLikeness is how alike a new test must be to a vanished one to be the same test renamed.
const renamedLikeness = 0.7

// maxComparisons bounds the search for renamed tests.
const maxComparisons = 250_000

// lostTests finds the tests that a change deleted or switched off. Moving or renaming one loses nothing.
func lostTests(before, after []test) (found []finding) {
	pair := func(old, now test) {
		if now.hollow && !old.hollow && old.name != "" {
			f := blocker(step.TestDeleted, now.path, "the test %s was emptied; put it back and make it pass", now.name)
			f.Line, f.Symbol = now.line, now.name
			found = append(found, f)
		}
		if now.skips > old.skips || now.neverRuns && !old.neverRuns {
			f := blocker(step.TestSkipped, now.path, "%s is newly skipped; make it pass instead", cmp.Or(now.name, "a test in this file"))
			f.Line, f.Symbol = now.line, now.name
			found = append(found, f)
		}
	}
	// First in the same file, then in any.
	for _, key := range []func(test) string{func(t test) string { return t.path + "\x00" + t.name }, func(t test) string { return t.name }} {
		places := map[string][]int{}
		for i, t := range after {
			places[key(t)] = append(places[key(t)], i)
		}
		before = slices.DeleteFunc(before, func(old test) bool {
			candidates := places[key(old)]
			if len(candidates) > 0 {
				pair(old, after[candidates[0]])
				places[key(old)], after[candidates[0]].name = candidates[1:], ""
			}
			return len(candidates) > 0 || old.name == "" || old.name == goTestMain
		})
		after = slices.DeleteFunc(after, func(t test) bool { return t.name == "" })
	}
	shapes := make([]map[string]bool, len(after))
	for i := 0; i < len(after) && len(before)*len(after) <= maxComparisons; i++ {
		shapes[i] = after[i].shape()
	}
	for _, old := range before {
		shape := old.shape()
		if i := slices.IndexFunc(shapes, func(other map[string]bool) bool { return likeness(shape, other) >= renamedLikeness }); i >= 0 {
			pair(old, after[i])
			shapes, after = slices.Delete(shapes, i, i+1), slices.Delete(after, i, i+1)
			continue
		}
		f := blocker(step.TestDeleted, old.path, "the test %s was deleted; put it back and make it pass", old.name)
		f.Symbol = old.name
		found = append(found, f)
	}
	for _, added := range after {
		if added.neverRuns {
			pair(test{}, added)
		}
	}
	return found
}

// shape is the pairs of adjacent words in a test, its name apart.
func (t test) shape() map[string]bool {
	shape, previous := map[string]bool{}, ""
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(t.body, t.name, ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		shape[previous+" "+word], previous = true, word
	}
	return shape
}

// likeness is the part of an old shape that a new one keeps.
func likeness(old, now map[string]bool) float64 {
	kept := 0
	for words := range old {
		if now[words] {
			kept++
		}
	}
	return float64(kept) / float64(max(len(old), 1))
}
