package corpus

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/papers"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// Claim is a sentence that states something, or any line that refers to a file, symbol or paper.
type Claim struct {
	ID       ontology.Term
	Text     string
	Passage  string
	Location string
	Concepts []Concept
	// Unsupported says that it appeals to evidence, and that its passage names none.
	Unsupported bool

	place, passage int
	cites          bool            // it holds a link of any kind, or a citation mark
	targets        []ontology.Term // files and papers
	names          []string        // what may be symbols of the domain
}

// minClaimWords is the length under which a sentence is taken for a caption or a label.
const minClaimWords = 4

var patterns = sync.OnceValue(func() (p struct{ address, codeSpan, symbol, selector, variable, retired, warned, placeholder, invented, historical, appeal, citation *regexp.Regexp }) {
	p.address = regexp.MustCompile(`https?://[^\s<>"]*[^\s<>".,;:)\]]`)
	p.codeSpan = regexp.MustCompile("`([^`]+)`")
	p.symbol = regexp.MustCompile(`^[*&]?((?:[a-z]\w*\.)?[A-Z]\w*(?:\.[A-Z]\w*)?)(?:\(.*\)|\{.*\})?$`)
	p.selector = regexp.MustCompile(`(?:^|[^\w./"])([a-z]\w*\.[A-Z]\w*)`)
	p.variable = regexp.MustCompile(`(\w+)(?:, \w+)* :?= |(?:var |[(,] ?)(\w+) [*\[\w]`)
	p.retired = regexp.MustCompile(`(?i)deprecat|\b(removed|renamed|replace[sd]|no longer|formerly|previously|legacy|instead of|old)\b`)
	p.warned = regexp.MustCompile(`(?i)deprecat|discourag|anti.?pattern|wrong way`)
	p.placeholder = regexp.MustCompile(`XX|Xxx|\.(My|Your|Some)[A-Z]|Foo|Example`)
	p.invented = regexp.MustCompile("(?i)(^\\W*(then )?(create|add)\\b[^`]*|\\b(for example|for instance|e\\.g\\.|such as)[,:]? )$")
	p.historical = regexp.MustCompile(`(?i)(^|[/_. -])(change(log|s)|history|news|release.?notes|releases?|migrat\w*|upgrad\w*|rfcs?|proposals?)([/_. -]|$)`)
	p.appeal = regexp.MustCompile(`(?i)\b((studies|research|experts|surveys) (have |has )?(show|prove|agree|confirm|suggest)\w*|it is (well.|widely )known|it has been (shown|proven?d?))\b`)
	p.citation = regexp.MustCompile(`\[\^?\w+(, ?\w+)*\]|et al\.|\b(19|20)\d\d\)`)
	return p
})

// considerClaim keeps a unit of a passage as a claim, if it is one.
func (s *source) considerClaim(kind blockKind, u unit, place, passage int) {
	c := Claim{Text: words.Line(u.text, 2*passageSize), place: place, passage: passage}
	links := u.links
	if kind != goListing && strings.Contains(u.text, "://") {
		links = append(links, patterns().address.FindAllString(u.text, -1)...)
	}
	c.cites = len(links) > 0
	for _, destination := range links {
		if target := s.resolveLink(destination); target != "" {
			c.targets = append(c.targets, target)
		}
	}
	s.findCode(&c, kind)
	states := kind == paragraph && !strings.HasSuffix(c.Text, "?") &&
		(strings.Count(c.Text, " ") >= minClaimWords-1 || strings.HasSuffix(c.Text, "。"))
	if states || len(c.targets)+len(c.names) > 0 {
		s.claims = append(s.claims, c)
	}
}

// findCode notes the files and symbols that a claim names. Text about the past may name what is gone.
func (s *source) findCode(c *Claim, kind blockKind) {
	p := patterns()
	if s.domain.dir == "" || kind != goListing && !strings.Contains(c.Text, "`") ||
		p.retired.MatchString(wordsOf(c.Text, kind)) || s.retired || s.historical() {
		return
	}
	if kind == goListing {
		code, _, _ := strings.Cut(c.Text, "//")
		for _, match := range p.selector.FindAllStringSubmatch(code, -1) {
			if qualifier, _, _ := strings.Cut(match[1], "."); !slices.Contains(s.variables, qualifier) && !p.placeholder.MatchString(match[1]) {
				c.names = append(c.names, match[1])
			}
		}
		return
	}
	for _, at := range p.codeSpan.FindAllStringSubmatchIndex(c.Text, -1) {
		span := c.Text[at[2]:at[3]]
		if symbol := p.symbol.FindStringSubmatch(span); symbol != nil && strings.ToUpper(symbol[1]) != symbol[1] {
			c.names = append(c.names, symbol[1])
		} else if target := s.resolvePath(span, p.invented.MatchString(c.Text[:at[0]])); target != "" {
			c.targets = append(c.targets, target)
		}
	}
}

// wordsOf returns what a unit says in words, without its code: a symbol may well be called Old or Legacy.
func wordsOf(text string, kind blockKind) string {
	if kind == goListing {
		_, comment, _ := strings.Cut(text, "//")
		return comment
	}
	return patterns().codeSpan.ReplaceAllString(text, " ")
}

// variablesOf returns the names that a Go listing declares, which may hide packages.
func variablesOf(listing string) []string {
	var names []string
	for _, match := range patterns().variable.FindAllStringSubmatch(listing, -1) {
		names = append(names, match[1]+match[2])
	}
	return names
}

// historical reports whether the file or the section tells of the past, or of what was only proposed.
func (s *source) historical() bool {
	p := patterns().historical
	return s.domain.dir != "" && (p.MatchString(strings.TrimPrefix(s.location, s.domain.dir)) || p.MatchString(s.section))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// resolvePath returns the file that a code span names. One that is missing
// counts only if it is plainly the project's: a Go or Markdown file in one of its directories.
// It never counts if it may be invented, as an example or as a file that the reader is to write.
func (s *source) resolvePath(span string, invented bool) ontology.Term {
	if !filepath.IsLocal(span) || filepath.Ext(span) == "" || strings.ContainsAny(span, " *<>{}$") {
		return ""
	}
	for _, base := range []string{filepath.Dir(s.location), s.domain.dir} {
		if path := filepath.Join(base, span); exists(path) {
			return FileIRI(path)
		}
	}
	path := filepath.Join(s.domain.dir, span)
	if !invented && slices.Contains([]string{".go", ".md"}, filepath.Ext(span)) && filepath.Dir(span) != "." && exists(filepath.Dir(path)) {
		return FileIRI(path)
	}
	return ""
}

// resolveLink returns the paper or file that a link leads to. It returns the zero
// Term for a link that cannot be checked here: a web page, or a route of a generated site.
func (s *source) resolveLink(destination string) ontology.Term {
	if paper := papers.Identify(destination); paper != "" {
		return ontology.IRI(paper)
	}
	u, err := url.Parse(destination)
	if err != nil || u.Scheme != "" || u.Host != "" || u.Path == "" || s.domain.dir == "" || strings.ContainsAny(u.Path, "{}$") {
		return ""
	}
	base, rooted := filepath.Dir(s.location), strings.HasPrefix(u.Path, "/")
	if rooted {
		base = s.domain.dir
	}
	path := filepath.Join(base, filepath.FromSlash(u.Path))
	extension := filepath.Ext(path)
	switch page := strings.TrimSuffix(path, ".html") + ".md"; {
	case exists(path):
		return FileIRI(path)
	case exists(page):
		return FileIRI(page)
	case rooted || extension == "" || extension == ".html":
		return ""
	case s.domain.published() && !exists(filepath.Dir(path)):
		return ""
	}
	return FileIRI(path)
}

// published reports whether a domain is a copy in Go's module cache, which lacks the directories of nested modules.
func (d *domain) published() bool {
	_, version, _ := strings.Cut(filepath.Base(d.dir), "@")
	return semver.IsValid(version)
}

func (s *source) claimIRI(c Claim) ontology.Term { return record.Mint("claim", s.id.Value(), c.Text) }

func (s *source) addClaim(c Claim) {
	id := s.claimIRI(c)
	s.classify(id, "Claim")
	s.name(id, s.at(s.label, c.place))
	s.say(id, "claimText", c.Text)
	s.link(id, "statedIn", s.id)
	s.link(id, "inPassage", passageIRI(s.id, c.passage))
	for _, target := range c.targets {
		if target != s.id {
			s.link(id, "restsOn", target)
		}
	}
	for _, name := range c.names {
		mention := record.Mint("mention", s.domain.dir, name)
		s.link(id, "restsOn", mention)
		s.say(mention, "spelling", name)
		s.link(mention, "mentionedIn", s.domain.id)
	}
	for _, concept := range c.Concepts {
		s.link(id, "concerns", concept.ID)
	}
}
