package corpus

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// linkGraph holds what no one source can say: which symbol a name stands for, and what is missing.
const linkGraph ontology.Term = "<urn:gyre:links>"

// Missing is why a file that something rests on is invalid, and Undeclared why a symbol is.
const (
	Missing    = "does not exist"
	Undeclared = "is not declared"
)

// Link resolves the names that claims use, and marks the files and symbols that are gone as invalid.
func (c *Corpus) Link(ctx context.Context) error {
	meant := map[ontology.Term]ontology.Term{} // the symbol that each mention stood for
	err := each(ctx, c.graph, within(linkGraph, `SELECT ?mention ?symbol { ?mention gyre:restsOn ?symbol }`), func(row []ontology.Term) {
		meant[row[0]] = row[1]
	})
	var links source
	if err := errors.Join(err, c.linkFiles(ctx, &links), c.linkNames(ctx, &links, meant)); err != nil {
		return err
	}
	return c.Restate(ctx, linkGraph, links.triples)
}

func within(graph ontology.Term, text string) record.Query {
	return record.Query{Text: text, Asserted: true, DefaultGraphs: []ontology.Term{graph}}
}

// Restate makes a named graph hold exactly the given triples. It commits only the difference, and nothing if there is none.
func (c *Corpus) Restate(ctx context.Context, graph ontology.Term, triples []ontology.Triple) error {
	wanted := make(map[ontology.Triple]bool, len(triples))
	for _, t := range triples {
		wanted[t] = true
	}
	change := reasoner.Change{CommitID: rand.Text()}
	err := each(ctx, c.graph, within(graph, `SELECT ?s ?p ?o { ?s ?p ?o }`), func(row []ontology.Term) {
		t := ontology.Triple{S: row[0], P: row[1], O: row[2]}
		if !wanted[t] {
			change.Delete = append(change.Delete, t.In(graph))
		}
		delete(wanted, t)
	})
	for t := range wanted {
		change.Insert = append(change.Insert, t.In(graph))
	}
	if err == nil && len(change.Insert)+len(change.Delete) > 0 {
		_, err = c.graph.Apply(ctx, change)
	}
	return err
}

func (c *Corpus) linkFiles(ctx context.Context, links *source) error {
	known := domains{}
	const targets = `SELECT DISTINCT ?file { ?x gyre:restsOn ?file FILTER(STRSTARTS(STR(?file), "file:")) }`
	return each(ctx, c.graph, record.Closure(targets, nil), func(row []ontology.Term) {
		file, ok := pathOf(row[0])
		if _, err := os.Stat(file); ok && errors.Is(err, fs.ErrNotExist) {
			links.invalidate(row[0], Missing)
			links.name(row[0], words.Line(known.of(filepath.Dir(file)).label(file), maxTitle))
		}
	})
}

func (c *Corpus) linkNames(ctx context.Context, links *source, meant map[ontology.Term]ontology.Term) error {
	type mention struct {
		Mention, Domain ontology.Term
		Name            string
	}
	mentions, err := record.Select[mention](ctx, c.graph, record.Closure(
		`SELECT ?mention ?domain ?name { ?mention gyre:mentionedIn ?domain ; gyre:spelling ?name }`, nil))
	if err != nil {
		return err
	}
	scopes := map[ontology.Term]*scope{}
	for _, m := range mentions {
		if scopes[m.Domain] == nil {
			if scopes[m.Domain], err = c.scopeOf(ctx, m.Domain); err != nil {
				return err
			}
		}
		symbol, declared := scopes[m.Domain].resolve(m.Name, meant[m.Mention])
		if symbol == "" {
			continue
		}
		links.link(m.Mention, "restsOn", symbol)
		if !declared {
			pkg, name, _ := strings.Cut(symbol.Value(), "#")
			links.invalidate(symbol, Undeclared)
			links.name(symbol, packageBase(pkg)+"."+name)
		}
	}
	return nil
}

// scope holds the Go names of one domain.
type scope struct {
	symbols  map[string][]ontology.Term // by each way to write them: pkg.Type.Method, Type.Method, Method
	packages map[string]ontology.Term   // by name
	foreign  map[string]bool            // the names of imported packages that are not the domain's
}

func (c *Corpus) scopeOf(ctx context.Context, domain ontology.Term) (*scope, error) {
	s := &scope{map[string][]ontology.Term{}, map[string]ontology.Term{}, map[string]bool{}}
	read := func(text string, visit func(row []ontology.Term)) error {
		return each(ctx, c.graph, record.Closure(text, record.Bindings{"domain": domain}), visit)
	}
	return s, errors.Join(
		read(`SELECT DISTINCT ?symbol ?name { ?file gyre:inDomain ?domain . ?symbol gyre:declaredIn ?file ; rdfs:label ?name }`, func(row []ontology.Term) {
			for name, more := row[1].Value(), true; more; _, name, more = strings.Cut(name, ".") {
				s.symbols[name] = append(s.symbols[name], row[0])
			}
		}),
		read(`SELECT ?package ?name { ?package gyre:packageOf ?domain ; gyre:packageName ?name } ORDER BY DESC(STRLEN(STR(?package))) ?package`, func(row []ontology.Term) {
			s.packages[row[1].Value()] = row[0]
		}),
		read(`SELECT DISTINCT ?other { ?package gyre:packageOf ?domain ; gyre:imports ?other FILTER NOT EXISTS { ?other gyre:packageOf ?domain } }`, func(row []ontology.Term) {
			s.foreign[packageBase(row[0].Value())] = true
		}),
	)
}

// packageBase guesses a package's name from its IRI or import path: the last element that is not a major version.
func packageBase(iri string) string {
	importPath := strings.TrimPrefix(iri, packageIRI("").Value())
	if base := path.Base(importPath); len(base) > 1 && base[0] == 'v' && strings.Trim(base[1:], "0123456789") == "" {
		importPath = path.Dir(importPath)
	}
	return path.Base(importPath)
}

// resolve returns the symbol that a name stands for, or the zero Term if it may be no symbol of the domain.
// A name is undeclared if it once resolved, or if it is pkg.Name for a package of the domain alone and no Name is declared anywhere in it.
func (s *scope) resolve(name string, earlier ontology.Term) (symbol ontology.Term, declared bool) {
	qualifier, rest, _ := strings.Cut(name, ".")
	member, _, _ := strings.Cut(rest, ".")
	switch candidates := s.symbols[name]; {
	case slices.Contains(candidates, earlier):
		return earlier, true
	case len(candidates) == 1:
		return candidates[0], true
	case len(candidates) > 0 || s.foreign[qualifier]:
		return "", false
	case earlier != "" && len(s.symbols[name[strings.LastIndexByte(name, '.')+1:]]) == 0:
		return earlier, false
	case s.packages[qualifier] != "" && qualifier != "main" && member != "" && len(s.symbols[member]) == 0:
		return symbolIRI(s.packages[qualifier], rest), false
	}
	return "", false
}
