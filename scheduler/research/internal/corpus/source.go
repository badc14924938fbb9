package corpus

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// source gathers what one file, commit or paper says. It all goes into one named graph.
type source struct {
	id       ontology.Term
	version  string // changes when the statements would
	location string // for a person to open
	label    string // a shorter name
	domain   *domain
	analyzer *words.Analyzer

	title     string
	section   string   // the heading that is being read under
	retired   bool     // the section has said that what it shows is not to be used
	variables []string // of the Go listing that is being read
	paged     bool     // places in it are pages, not lines
	passages  []string
	claims    []Claim
	tally     words.Tally
	triples   []ontology.Triple
	notes     []string // what was left out
}

// FileIRI returns the IRI of an absolute path.
func FileIRI(path string) ontology.Term {
	return ontology.IRI((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())
}

// pathOf returns the path in a file: IRI.
func pathOf(id ontology.Term) (path string, ok bool) {
	u, err := url.Parse(id.Value())
	if err != nil || u.Scheme != "file" {
		return "", false
	}
	return filepath.FromSlash(u.Path), true
}

// graphOf names the graph that holds a source's statements.
func graphOf(id ontology.Term) ontology.Term { return record.Mint("source", id.Value()) }

const passageMark = "#passage"

// passageIRI returns the IRI of a source's nth passage, counting from 1.
func passageIRI(id ontology.Term, n int) ontology.Term {
	return ontology.IRI(fmt.Sprint(id.Value(), passageMark, n))
}

// conceptIRI returns the IRI of the concept that a phrase names, in whichever source.
func conceptIRI(p words.Phrase) ontology.Term {
	return ontology.IRI("urn:gyre:concept:" + url.PathEscape(p.Key))
}

func (s *source) add(subject, predicate, object ontology.Term) {
	s.triples = append(s.triples, ontology.Triple{S: subject, P: predicate, O: object})
}

// link states a gyre: property.
func (s *source) link(subject ontology.Term, property string, object ontology.Term) {
	s.add(subject, record.Vocab(property), object)
}

// say states a gyre: property whose value is text, unless that is empty.
func (s *source) say(subject ontology.Term, property, text string) {
	if text != "" {
		s.link(subject, property, ontology.String(text))
	}
}

// count states a gyre: property whose value is a whole number.
func (s *source) count(subject ontology.Term, property string, n int) {
	s.link(subject, property, ontology.Integer(int64(n)))
}

func (s *source) classify(subject ontology.Term, class string) {
	s.add(subject, ontology.RDFType, record.Vocab(class))
}

func (s *source) name(subject ontology.Term, label string) {
	s.add(subject, ontology.RDFSLabel, ontology.String(label))
}

// invalidate says that nothing should rest on the subject. The reason completes "X, which ...".
func (s *source) invalidate(subject ontology.Term, reason string) {
	s.classify(subject, "Invalid")
	s.say(subject, "invalidBecause", reason)
}

// at appends a line or page to a name of the source.
func (s *source) at(name string, place int) string {
	switch {
	case place == 0:
		return name
	case s.paged:
		return fmt.Sprintf("%s, page %d", name, place)
	}
	return fmt.Sprintf("%s:%d", name, place)
}

func (s *source) addPassage(place int, heading, text string) {
	s.passages = append(s.passages, text)
	id := passageIRI(s.id, len(s.passages))
	s.link(id, "passageOf", s.id)
	s.say(id, "passageText", text)
	s.say(id, "heading", words.Line(heading, maxTitle))
	s.say(id, "location", s.at(s.location, place))
}

func (s *source) addConcept(p words.Phrase) ontology.Term {
	id := conceptIRI(p)
	s.classify(id, "Concept")
	s.name(id, p.Label)
	if broader, ok := p.Broader(); ok {
		s.link(id, "broader", s.addConcept(broader))
	}
	return id
}

const (
	maxTitle    = 200
	maxConcepts = 40
	// minWeight is what makes a phrase a concept: two uses in the text, or one in a heading.
	minWeight = 2
)

// finish adds what every source says of itself, and the claims that refer to something.
func (s *source) finish(class string, root ontology.Term) {
	s.classify(s.id, class)
	s.name(s.id, s.label)
	s.say(s.id, "title", words.Line(s.title, maxTitle))
	s.say(s.id, "location", s.location)
	s.say(s.id, "contentHash", s.version)
	s.link(s.id, "ingestedFrom", root)
	s.link(s.id, "inDomain", s.domain.id)
	s.classify(s.domain.id, "Domain")
	s.name(s.domain.id, words.Line(s.domain.name, maxTitle))
	s.say(s.domain.id, "location", lines.Plain(s.domain.dir))
	if s.domain.goVersion > 0 {
		s.count(s.domain.id, "requiresGo", s.domain.goVersion)
	}
	if s.domain.outer != nil {
		s.link(s.domain.id, "partOfProject", s.domain.outer.id)
	}
	routine := s.routine()
	for _, c := range s.tally.Top(maxConcepts, minWeight) {
		property := "about"
		if c.Specific && !routine && !isScaffolding(s.label) {
			property = "dwellsOn"
		}
		s.link(s.id, property, s.addConcept(c.Phrase))
	}
	for _, c := range s.claims {
		if len(c.targets)+len(c.names) > 0 {
			s.addClaim(c)
		}
	}
}

// routine reports whether the source is one that every project has, in much the same words.
func (s *source) routine() bool {
	name, _, _ := strings.Cut(strings.ToLower(filepath.Base(s.location)), ".")
	return !strings.HasSuffix(s.location, ".go") &&
		slices.Contains([]string{"security", "contributing", "conduct", "agents", "maintainers", "governance", "changelog", "changes", "releasing"}, name)
}
