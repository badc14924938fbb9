package research

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// maxName bounds a value in a sentence.
const maxName = 160

// namer finds what people call a term. It keeps the first error that it meets.
type namer struct {
	graph record.Graph
	known map[ontology.Term]string
	err   error
}

func (e *Engine) newNamer() *namer { return &namer{graph: e.graph, known: map[ontology.Term]string{}} }

func (n *namer) name(ctx context.Context, term ontology.Term) string {
	if id := term.Value(); term.IsLiteral() {
		return words.Line(id, maxName)
	} else if strings.HasPrefix(id, ontology.Loop) {
		if owner, rest, ok := strings.Cut(id, "/iteration/"); ok {
			number, part, _ := strings.Cut(rest, "/")
			if part != "" {
				part = "the " + strings.TrimPrefix(spell(part), "has ") + " on "
			}
			return part + "iteration " + number + " of " + owner
		}
		return id
	}
	if name, ok := n.known[term]; ok {
		return name
	}
	names, err := record.Select[string](ctx, n.graph, record.Closure(
		`SELECT ?name { ?term rdfs:label|gyre:summary|gyre:path|gyre:spelling|gyre:statement|gyre:workerName ?name } ORDER BY STRLEN(STR(?name)) ?name LIMIT 1`,
		record.Bindings{"term": term}))
	n.err = cmp.Or(n.err, err)
	n.known[term] = words.Line(append(names, strings.TrimPrefix(term.Value(), ontology.Gyre))[0], maxName)
	return n.known[term]
}

// localName returns the end of an IRI.
func localName(term ontology.Term) string {
	return term.Value()[strings.LastIndexAny(term.Value(), "#/:")+1:]
}

// spell turns a name such as failedWith into words.
func spell(name string) string {
	var spelled strings.Builder
	for i, r := range name {
		if unicode.IsUpper(r) && i > 0 {
			spelled.WriteByte(' ')
		}
		spelled.WriteRune(unicode.ToLower(r))
	}
	return spelled.String()
}

// verbOf words the properties whose names do not read as verbs.
func verbOf(property ontology.Term) string {
	switch name := localName(property); name {
	case "hasIteration":
		return "ran"
	case "within":
		return "is part of the check"
	case "family", "outcome", "status":
		return "has the " + name
	case "broader":
		return "is a kind of"
	case "hasNote":
		return "has a note at"
	case "callsOn":
		return "uses"
	case "addressedBy", "conceptOf", "inDomain", "inPackage", "judgedBy", "madeBy", "owedBy", "symptomOf":
		return "is " + spell(name)
	default:
		return spell(name)
	}
}

func (n *namer) sentence(ctx context.Context, t ontology.Triple) string {
	quoted := func(term ontology.Term) string {
		name := n.name(ctx, term)
		if owner, _, _ := strings.Cut(term.Value(), "/"); term.IsIRI() && strings.HasPrefix(owner, ontology.Loop) {
			if term == t.O { // "X ran iteration 1", not "X ran iteration 1 of X"
				name = strings.TrimSuffix(name, " of "+t.S.Value())
			}
			return strings.Replace(name, owner, loop.ID(owner).Slug(), 1)
		}
		if strings.Contains(name, " ") {
			return `"` + name + `"`
		}
		return name
	}
	switch {
	case t.P == record.Vocab("hasVerdict"):
		return quoted(t.S) + " was judged"
	case t.O == record.Vocab("SkippedTest"):
		return quoted(t.S) + " skips its test on every run"
	case t.P != ontology.RDFType:
		return quoted(t.S) + " " + verbOf(t.P) + " " + quoted(t.O)
	case strings.HasPrefix(t.O.Value(), ontology.Gyre) && slices.Contains([]string{"Tainted", "Invalid", "Flaky", "Passing", "Failing", "Outdated"}, localName(t.O)):
		return quoted(t.S) + " is " + spell(localName(t.O))
	}
	return quoted(t.S) + " is of the class " + localName(t.O)
}

// isAxiom reports whether a premise is about the vocabulary, and not about the case.
func isAxiom(p *reasoner.Proof) bool {
	inSchema := func(t ontology.Term) bool {
		return strings.HasPrefix(t.Value(), ontology.OWL) || strings.HasPrefix(t.Value(), ontology.RDFS)
	}
	return inSchema(p.P) && p.P != ontology.OWLSameAs || p.P == ontology.RDFFirst || p.P == ontology.RDFRest || p.P == ontology.RDFType && inSchema(p.O)
}

// tell appends a proof in plain words: a line for each fact, with its reasons indented under it.
// Axioms are left out, and so are steps that only turn a fact around, rename a class
// or go from a name to the symbol that it spells.
func (n *namer) tell(ctx context.Context, lines []string, p *reasoner.Proof, depth int) []string {
	facts := slices.DeleteFunc(slices.Clone(p.Premises), isAxiom)
	if len(facts) == 1 && strings.HasPrefix(p.Rule, "prp-inv") {
		return n.tell(ctx, lines, facts[0], depth)
	}
	if len(facts) == 1 && (facts[0].O == record.Vocab("RestingOnInvalid") || facts[0].O == record.Vocab("CallingOnInvalid")) {
		facts = slices.DeleteFunc(slices.Clone(facts[0].Premises), isAxiom)
	}
	if len(facts) > 0 && n.sentence(ctx, facts[0].Triple) == n.sentence(ctx, p.Triple) {
		return n.tell(ctx, lines, facts[0], depth)
	}
	ending := ", because"
	if len(facts) == 0 {
		ending = "."
	}
	lines = append(lines, strings.Repeat("  ", depth)+n.sentence(ctx, p.Triple)+ending)
	for _, fact := range facts {
		lines = n.tell(ctx, lines, fact, depth+1)
	}
	return lines
}

// prove fills in a topic's proof from its premises, as the closure stands now.
func (e *Engine) prove(ctx context.Context, topic *Topic, premises []premise) error {
	names := e.newNamer()
	for _, p := range premises {
		triple := ontology.Triple{S: p.S, P: p.P, O: p.O}
		proof, err := e.graph.Explain(ctx, triple)
		switch {
		case err != nil:
			return err
		case proof == nil:
			topic.Why = append(topic.Why, "It no longer holds that "+names.sentence(ctx, triple)+".")
		default:
			topic.Proof, topic.Why = append(topic.Proof, proof), names.tell(ctx, topic.Why, proof, 0)
		}
	}
	return names.err
}
