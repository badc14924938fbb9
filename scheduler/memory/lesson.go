package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

const (
	maxLessons     = 30  // in one prompt
	maxAdviceBytes = 600 // of one lesson
)

// lesson is a mistake that is not to be made again.
type lesson struct {
	ID        ontology.Term `rdf:"@id,Lesson"`
	Namespace namespace     `rdf:"inNamespace,shared"`
	Advice    string        `rdf:"advice"`
	Missing   string        `rdf:"missingSymbol"` // the lesson expires when this exists
	Under     string        `rdf:"holdsUnder"`    // a rule of the loop's own; only loops that have it too recall the lesson
	Loop      loop.ID       `rdf:"learnedBy"`     // one for each loop that made the mistake
	At        time.Time     `rdf:"learnedAt"`
}

// renew writes a lesson over any earlier one with its id, which revives one that had expired.
func (l lesson) renew(change *record.Change) {
	unset(change, l.ID, "advice", "learnedAt", "expiredAt")
	l.Advice, l.At = oneLine(l.Advice, maxAdviceBytes), time.Now()
	change.Add(l)
}

// Scar returns the change that makes a lesson of harm that a loop has met. With no workspace it reaches every loop.
func Scar(l loop.Loop, advice string) (id ontology.Term, change record.Change) {
	ns := namespaceOf(l.Workspace)
	id = record.Mint("lesson", string(ns.ID), "scar", oneLine(advice, len(advice)))
	lesson{ID: id, Namespace: ns, Advice: advice, Loop: l.ID}.renew(&change)
	return id, change
}

// lessonOf says what a blocker teaches, and what it is about: two blockers of
// one rule that are about the same thing are one lesson. A slip that only the
// compiler's next run will meet again, such as a syntax error, teaches nothing.
func lessonOf(f loop.Finding) (about, advice string) {
	switch step.Rule(f.Rule) {
	case step.InventedSymbol:
		if f.Symbol != "" {
			return f.Symbol, fmt.Sprintf("%s does not exist. Define it before using it, or use what is there.", f.Symbol)
		}
	case step.WrongArity:
		if f.Symbol != "" {
			return f.Symbol, fmt.Sprintf("Read the signature of %s before calling it. A call was refused: %s", f.Symbol, f.Message)
		}
	case step.Secret:
		return f.Path, fmt.Sprintf("Never write a secret into a file, as was tried in %s. Read it from the environment.", f.Path)
	case step.ProtectedPath, step.LockedPath:
		return f.Path, fmt.Sprintf("Leave %s alone. A change to it was refused: %s", f.Path, f.Message)
	case step.TestDeleted, step.TestSkipped:
		return f.Path + " " + f.Symbol, fmt.Sprintf("Make tests pass; never delete or skip them. Refused in %s: %s", f.Path, f.Message)
	case step.TypeError:
		return "", ""
	}
	return f.Message, fmt.Sprintf("The gate refused a change to %s: %s", f.Path, f.Message)
}

const keepsTests = "keeps tests"

// rulesOf lists the gate's rules that a loop has and another might not.
func rulesOf(l loop.Loop) []string {
	var rules []string
	if l.Kind.Edits() && !l.AllowTestRemoval {
		rules = append(rules, keepsTests)
	}
	for _, glob := range protected(l) {
		rules = append(rules, "protects "+glob)
	}
	return rules
}

func protected(l loop.Loop) []string {
	globs := slices.Clone(l.Protect)
	for _, skill := range l.Skills {
		globs = append(globs, skill.Forbidden...)
	}
	return globs
}

// ruleBehind returns the one of rulesOf that a blocker enforces, or "" if it would block any loop.
func ruleBehind(l loop.Loop, f loop.Finding) string {
	switch step.Rule(f.Rule) {
	case step.TestDeleted, step.TestSkipped:
		return keepsTests
	case step.ProtectedPath:
		for _, glob := range protected(l) {
			if strings.Contains(f.Message, "("+glob+")") { // as the gate names the glob that matched
				return "protects " + glob
			}
		}
		return "protects " + f.Path
	}
	return ""
}

func learnLessons(change *record.Change, l loop.Loop, it loop.Iteration) {
	var blockers []loop.Finding
	for _, gate := range it.Gates {
		blockers = append(blockers, gate.Blockers...)
	}
	ns, seen := namespaceOf(l.Workspace), map[ontology.Term]bool{}
	for _, finding := range blockers {
		about, advice := lessonOf(finding)
		under := ruleBehind(l, finding)
		id := record.Mint("lesson", string(ns.ID), finding.Rule, about, under)
		if advice == "" || seen[id] || len(seen) == maxLessons {
			continue
		}
		seen[id] = true
		learned := lesson{ID: id, Namespace: ns, Advice: advice, Under: under, Loop: l.ID}
		if step.Rule(finding.Rule) == step.InventedSymbol {
			learned.Missing = finding.Symbol
		}
		learned.renew(change)
	}
}

// Those that more loops had to learn come first, then the newest.
const lessonsQuery = `
SELECT ?id ?advice ?missing ?under ?home {
  { ?id gyre:appliesIn ?namespace } UNION { ?id gyre:appliesIn gyre:Everywhere }
  ?id a gyre:Lesson ; gyre:advice ?advice .
  FILTER NOT EXISTS { ?id gyre:expiredAt ?expired }
  OPTIONAL { ?id gyre:missingSymbol ?missing }
  OPTIONAL { ?id gyre:holdsUnder ?under }
  OPTIONAL { ?id gyre:inNamespace ?home }
  OPTIONAL { ?id gyre:learnedBy ?loop }
  OPTIONAL { ?id gyre:learnedAt ?at }
}
GROUP BY ?id ?advice ?missing ?under ?home
ORDER BY DESC(COUNT(DISTINCT ?loop)) DESC(MAX(?at)) ?advice`

// recalled is a row of lessonsQuery.
type recalled struct {
	ID, Home               ontology.Term
	Advice, Missing, Under string
}

func lessonsFor(ctx context.Context, graph record.Graph, l loop.Loop) ([]recalled, error) {
	lessons, err := record.Select[recalled](ctx, graph, record.Closure(lessonsQuery, record.Bindings{"namespace": namespaceOf(l.Workspace).ID}))
	rules := rulesOf(l)
	lessons = slices.DeleteFunc(lessons, func(r recalled) bool { return r.Under != "" && !slices.Contains(rules, r.Under) })
	return lessons[:min(len(lessons), maxLessons)], err
}

// Lessons returns the lessons and scars for a loop that touches no code.
func Lessons(ctx context.Context, graph record.Graph, current loop.Loop) ([]string, error) {
	lessons, err := lessonsFor(ctx, graph, current)
	advice := make([]string, len(lessons))
	for i, l := range lessons {
		advice[i] = l.Advice
	}
	return advice, err
}

// recallLessons leaves out a lesson whose symbol the loop's working tree has by
// now. It expires only once the workspace that taught it has it too: the loop may yet be rejected.
func (m *Memory) recallLessons(ctx context.Context, upkeep *record.Change, current loop.Loop) ([]string, error) {
	lessons, err := lessonsFor(ctx, m.graph, current)
	if err != nil {
		return nil, err
	}
	var missing []string
	for _, l := range lessons {
		if l.Missing != "" {
			missing = append(missing, l.Missing)
		}
	}
	dir := cmp.Or(current.Dir, current.Workspace)
	here := m.existing(ctx, dir, missing)
	forGood := here
	if dir != current.Workspace {
		forGood = m.existing(ctx, current.Workspace, here)
	}
	var advice []string
	for _, l := range lessons {
		switch {
		case slices.Contains(forGood, l.Missing) && l.Home == namespaceOf(current.Workspace).ID:
			upkeep.Link(l.ID, "expiredAt", ontology.DateTime(time.Now()))
		case !slices.Contains(here, l.Missing) && !slices.Contains(advice, l.Advice):
			advice = append(advice, l.Advice)
		}
	}
	return advice, ctx.Err()
}

// existing finds nothing in code that cannot be loaded, so its lessons stand.
func (m *Memory) existing(ctx context.Context, dir string, symbols []string) []string {
	if m.options.Existing == nil || dir == "" || len(symbols) == 0 {
		return nil
	}
	found, err := m.options.Existing(ctx, dir, symbols)
	if err != nil {
		return nil
	}
	return found
}
