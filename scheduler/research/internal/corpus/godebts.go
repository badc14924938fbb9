package corpus

import (
	"go/ast"
	"go/build/constraint"
	"go/token"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

var debts = sync.OnceValue(func() (p struct{ marker, grave, wrong, hedged, goVersion, waiting, byHand, excused, borrowed, sample *regexp.Regexp }) {
	p.marker = regexp.MustCompile(`(?m)^(?:TODO|FIXME|BUG|XXX|HACK)\b ?(?:\([^)\n]*\))?:?`)
	p.grave = regexp.MustCompile(`(?i)\b(racy|races|(a|this|data|possible|potential) race|race condition|not (thread|concurrency|goroutine).safe|` +
		`leak(s|ed|ing)|(can|could|may|might|will|would|a|memory|goroutine) leak|deadlocks?|corrupts|data loss|use.after.free|infinite loop|` +
		`(can|could|may|might|will) (panic|crash|hang|overflow|corrupt)|crashes|security (hole|risk|issue))\b`)
	p.wrong = regexp.MustCompile(`(?i)\b(unsound|buggy|is (a bug|wrong|broken|incorrect)|(is not|isn't) (quite )?(correct|right|sound|safe)|incorrectly|wrongly|` +
		`(doesn't|does not) work|silently (drop|ignor|truncat|discard)\w*)\b`)
	p.hedged = regexp.MustCompile(`(?i)\b(rename|document|comment|confirm|if we|if this|in the future|tests?|rare(ly)?|unlikely|harmless|benign|in practice|cannot (\w+ )?be fixed)\b`)
	p.goVersion = regexp.MustCompile(`(?i)\bgo ?1\.(\d+)`)
	p.waiting = regexp.MustCompile(`(?i)\b(once|when|after|until|as soon as)\b[^;]{0,50}\bgo ?1\.\d+`)
	p.byHand = regexp.MustCompile(`(?i)manual|by hand|debug|comment|local|interactive|example|demo|benchmark|slow|long|requires|needs|only|intended|unskip|docker|running`)
	p.excused = regexp.MustCompile(`nolint|lint:ignore|SA1019`)
	p.borrowed = regexp.MustCompile(`(?i)\b(cop(y|ied) (of|from)|(forked|adapted|taken|borrowed|vendored) from|fork of|duplicate[sd]? (of|from|in)|in sync|same as)\b`)
	p.sample = regexp.MustCompile(`(^|/)_?(examples?|samples?|demos?|third_party)/`)
	return p
})

// addDebts records the work that a file leaves to be done. Examples repeat themselves and cut corners on purpose.
func (r *goReader) addDebts() {
	r.addUses()
	if debts().sample.MatchString(strings.TrimPrefix(r.location, r.domain.dir)) {
		return
	}
	borrowed := false
	for _, comment := range r.file.Comments {
		text := comment.Text()
		borrowed = borrowed || debts().borrowed.MatchString(text) && (comment.End() < r.file.Package || r.files.Position(comment.Pos()).Column == 1)
		r.addMarkedNotes(comment, text)
		if comment.Pos() < r.file.Package {
			r.addConstraints(comment)
		}
	}
	if !borrowed {
		r.addLongFunctions()
	}
}

// addNote returns an IRI that stays the same as the lines around the note come and go.
func (r *goReader) addNote(line int, subject, text string) ontology.Term {
	id := record.Mint("note", r.id.Value(), subject, text)
	r.link(r.id, "hasNote", id)
	r.name(id, r.at(r.label, line))
	r.say(id, "noteSubject", subject)
	r.say(id, "noteText", text)
	return id
}

// addMarkedNotes records the TODOs of a comment that admit a fault or wait for a version of Go. Mere wishes are left out.
func (r *goReader) addMarkedNotes(comment *ast.CommentGroup, text string) {
	p := debts()
	marks := p.marker.FindAllStringSubmatchIndex(text, -1)
	for i, mark := range marks {
		end := len(text)
		if i+1 < len(marks) {
			end = marks[i+1][0]
		}
		said, _, _ := strings.Cut(text[mark[1]:end], "\n\n")
		said = words.Line(said, passageSize)
		note := func() ontology.Term {
			return r.addNote(r.line(comment.Pos())+strings.Count(text[:mark[0]], "\n"), r.subjectAt(comment.Pos()), said)
		}
		if p.waiting.MatchString(said) {
			// "Once 1.21 is dropped" and "once 1.21 is required" read alike, so only the next version is certain.
			latest := 0
			for _, version := range p.goVersion.FindAllString(said, -1) {
				latest = max(latest, goMinor(version))
			}
			r.count(note(), "waitsForGo", latest+1)
		} else if gravity := gravityOf(said); gravity > 0 {
			id := note()
			r.classify(id, "AdmittedFault")
			r.count(id, "gravity", gravity)
		}
	}
}

// gravityOf returns 0 for a note that admits no fault.
func gravityOf(said string) int {
	lead := words.Line(said, maxTitle) // what comes later tells of remedies and their drawbacks
	switch p := debts(); {
	case strings.Count(said, " ") < minClaimWords || p.hedged.MatchString(said):
		return 0
	case p.grave.MatchString(lead):
		return 3
	case p.wrong.MatchString(lead) && !strings.HasSuffix(lead, "?"):
		return 1
	}
	return 0
}

// goMinor returns the N of "go1.N", or 0.
func goMinor(version string) int {
	match := debts().goVersion.FindStringSubmatch(version)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1])
	return minor
}

// addConstraints notes a file that is built only before some version of Go.
func (r *goReader) addConstraints(comment *ast.CommentGroup) {
	for _, line := range comment.List {
		if expr, err := constraint.Parse(line.Text); err == nil && constraint.IsGoBuild(line.Text) && neverFrom(expr) > 0 {
			r.count(r.addNote(r.line(line.Pos()), "package "+r.file.Name.Name, line.Text), "waitsForGo", neverFrom(expr))
		}
	}
}

// neverFrom returns the N of a go 1.N from which a constraint cannot hold, or 0.
func neverFrom(expr constraint.Expr) int {
	switch expr := expr.(type) {
	case *constraint.AndExpr:
		return max(neverFrom(expr.X), neverFrom(expr.Y))
	case *constraint.NotExpr:
		if tag, ok := expr.X.(*constraint.TagExpr); ok {
			return goMinor(tag.Tag)
		}
	}
	return 0
}

// addSkippedTests notes each test with a skip that no condition guards.
func (r *goReader) addSkippedTests() {
	for _, declaration := range r.file.Decls {
		test, ok := declaration.(*ast.FuncDecl)
		if !ok || test.Body == nil || !strings.HasPrefix(test.Name.Name, "Test") {
			continue
		}
		for i, statement := range test.Body.List {
			if _, branches := statement.(*ast.IfStmt); branches {
				break // it may return, and so guard what follows
			}
			skip := words.Line(r.text(statement.Pos(), statement.End()), passageSize)
			if _, isCall := statement.(*ast.ExprStmt); !isCall || !strings.HasPrefix(skip, "t.Skip") {
				continue
			}
			if i+1 < len(test.Body.List) && !debts().byHand.MatchString(r.text(test.Body.Pos(), statement.End())) &&
				!strings.Contains(r.text(statement.End(), test.End()), "//localhost:") {
				r.classify(r.addNote(r.line(statement.Pos()), test.Name.Name, skip), "SkippedTest")
				r.addPassage(r.line(test.Pos()), test.Name.Name, words.Line(r.text(test.Pos(), test.End()), passageSize))
			}
			break // no later skip is reached
		}
	}
}

// addUses records what the file uses of other packages, apart from where it is deprecated itself or tells a linter to look away.
func (r *goReader) addUses() {
	excused := map[int]bool{}
	for _, group := range r.file.Comments {
		if debts().excused.MatchString(r.text(group.Pos(), group.End())) {
			excused[r.line(group.Pos())], excused[r.line(group.End())+1] = true, true
		}
	}
	use := func(at token.Pos, used ontology.Term) {
		if !excused[r.line(at)] {
			r.link(r.id, "callsOn", used)
		}
	}
	imported := map[string]ontology.Term{}
	for _, spec := range r.file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		name := packageBase(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imported[name] = packageIRI(importPath)
		use(spec.Pos(), imported[name])
	}
	ast.Inspect(r.file, func(node ast.Node) bool {
		var doc *ast.CommentGroup
		switch node := node.(type) {
		case *ast.FuncDecl:
			doc = node.Doc
		case *ast.GenDecl:
			doc = node.Doc
		case *ast.ValueSpec:
			doc = node.Doc
		case *ast.Field:
			doc = node.Doc
		case *ast.SelectorExpr:
			if name, ok := node.X.(*ast.Ident); ok && imported[name.Name] != "" {
				use(node.Pos(), symbolIRI(imported[name.Name], node.Sel.Name))
			}
		}
		return r.deprecation(doc) == ""
	})
}

// longFunction is the number of lines of code from which a second copy of a function is worth removing.
const longFunction = 20

// addLongFunctions records each long body under an IRI made from its tokens.
func (r *goReader) addLongFunctions() {
	for _, declaration := range r.file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Body == nil || r.line(function.End())-r.line(function.Body.Pos()) < longFunction {
			continue
		}
		body := r.text(function.Body.Pos(), function.End())
		var spelled strings.Builder
		lines := map[int]bool{}
		for t := range goTokens(body, 0) {
			spelled.WriteString(t.kind.String() + t.text + " ")
			lines[r.line(function.Body.Pos()+token.Pos(t.at))] = true
		}
		if len(lines) >= longFunction {
			id := record.Mint("body", spelled.String())
			r.link(r.id, "hasLongFunction", id)
			r.name(id, function.Name.Name)
			r.count(id, "bodyLines", len(lines))
		}
	}
}
