// Package parser reads SPARQL 1.1 by recursive descent and translates it to the
// algebra as it goes (SPARQL 1.1 Query, sections 18.2 and 19).
package parser

import (
	"maps"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/iri"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// The limits on a query, and on each operation of an update.
const (
	MaxDepth     = 256    // of brackets of any kind
	MaxOperators = 50_000 // triple patterns, path steps, operators and calls
	MaxVariables = 4096   // those that stand for blank nodes and aggregates included
)

// scope holds the variables of a query or a subquery.
type scope struct {
	vars map[string]algebra.Var
	// A subquery shares the variables that it projects with its parent.
	parent    *scope
	projected map[string]bool
}

type parser struct {
	lexer       *lexer.Lexer
	tok         lexer.Token
	base        string
	prefixes    ontology.Prefixes
	ownPrefixes bool // prefixes is a copy, and may be changed
	depth       int

	// What follows starts afresh with each operation of an update.
	operators   int
	symbols     algebra.Symbols
	scope       *scope
	assigned    algebra.Vars // by AS
	labels      map[string]label
	block       int          // numbers the basic graph pattern being read
	blocks      int          // counts those begun
	graph       algebra.Node // in which triple patterns are matched
	graphs      []algebra.Node
	template    *template // not nil within one
	grouping    *grouping // not nil where aggregates are allowed
	unsupported error
}

// abort carries a syntax error up to parse.
type abort struct{ err error }

func parse[T any](text, base string, prefixes ontology.Prefixes, rule func(*parser) T) (result T, err error) {
	if base != "" && (!iri.IsAbsolute(base) || iri.IndexInvalid(base) >= 0) {
		return result, fault.New(fault.Input, "invalid_base", "the base %q is not an absolute IRI", base)
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case abort:
			err = r.err
		default:
			panic(r)
		}
	}()
	p := &parser{lexer: lexer.NewSPARQL("", text), base: base, prefixes: prefixes}
	p.begin()
	p.next()
	parsed := rule(p)
	if p.tok.Kind != lexer.EOF {
		p.unexpected("the end of the input")
	}
	return parsed, nil
}

// Term parses one term. A blank node keeps its label.
func Term(text, base string, prefixes ontology.Prefixes) (ontology.Term, error) {
	return parse(text, base, prefixes, func(p *parser) ontology.Term {
		switch {
		case p.tok.Kind == lexer.BlankLabel:
			return ontology.Blank(p.take().Text)
		case p.atA():
			return p.predicate()
		}
		return p.term("an IRI, a blank node or a literal")
	})
}

// begin starts a query or an operation.
func (p *parser) begin() {
	p.scope = &scope{vars: map[string]algebra.Var{}}
	p.symbols = algebra.Symbols{Names: []string{""}, Outer: p.scope.vars}
	p.operators, p.assigned, p.labels, p.unsupported = 0, algebra.Vars{}, nil, nil
}

func (p *parser) next() {
	if err := p.lexer.Next(&p.tok); err != nil {
		panic(abort{err})
	}
}

func (p *parser) take() lexer.Token {
	tok := p.tok
	p.next()
	return tok
}

func (p *parser) fail(offset int, format string, args ...any) {
	panic(abort{p.lexer.Errorf(offset, lexer.CodeSyntax, format, args...)})
}

func (p *parser) unexpected(want string) { panic(abort{p.lexer.Unexpected(&p.tok, want)}) }

// refuse notes something that is valid SPARQL but will not run.
func (p *parser) refuse(offset int, cause *fault.Error) {
	if p.unsupported == nil {
		err := p.lexer.Errorf(offset, cause.Code, "%s", cause.Message)
		err.Class, err.Fix = cause.Class, cause.Fix
		p.unsupported = err
	}
}

// at reports whether the token is the given punctuation or keyword.
func (p *parser) at(text string) bool { return p.tok.Is(text) || p.tok.IsWord(text) }

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(`"` + text + `"`)
	}
}

// keyword returns the token in upper case if it is a bare word.
func (p *parser) keyword() string {
	if p.tok.Kind != lexer.Word {
		return ""
	}
	return strings.ToUpper(p.tok.Text)
}

func (p *parser) limit(n, most int, what string) {
	if n > most {
		panic(abort{p.lexer.Errorf(p.tok.Offset, "query_too_large", "the request has more than %d %s", most, what)})
	}
}

func (p *parser) open(bracket string) {
	p.depth++
	p.limit(p.depth, MaxDepth, "levels of nesting")
	p.expect(bracket)
}

func (p *parser) close(bracket string) {
	p.depth--
	p.expect(bracket)
}

func (p *parser) count() {
	p.operators++
	p.limit(p.operators, MaxOperators, "patterns and operators")
}

func (p *parser) prologue() {
	for {
		switch {
		case p.accept("BASE"):
			p.base = p.reference()
		case p.accept("PREFIX"):
			if p.tok.Kind != lexer.PrefixedName || p.tok.Text != "" {
				p.unexpected(`a prefix such as "ex:"`)
			}
			if !p.ownPrefixes {
				given := p.prefixes
				p.prefixes, p.ownPrefixes = make(ontology.Prefixes, len(given)+1), true
				maps.Copy(p.prefixes, given)
			}
			prefix := p.take().Prefix
			p.prefixes[prefix] = p.reference()
		default:
			return
		}
	}
}

func (p *parser) reference() string {
	if p.tok.Kind != lexer.IRI {
		p.unexpected("an IRI in angle brackets")
	}
	resolved, ok := iri.Resolve(p.base, p.tok.Text)
	if !ok {
		panic(abort{p.lexer.Errorf(p.tok.Offset, "relative_iri", "%s is a relative IRI, and there is no base", p.tok.Describe()).
			WithFix("write it in full or declare a BASE")})
	}
	p.next()
	return resolved
}

func (p *parser) atIRI() bool { return p.tok.Kind == lexer.IRI || p.tok.Kind == lexer.PrefixedName }

func (p *parser) atA() bool { return p.tok.Kind == lexer.Word && p.tok.Text == "a" }

func (p *parser) iri() ontology.Term {
	if !p.atIRI() {
		p.unexpected("an IRI")
	}
	if p.tok.Kind == lexer.IRI {
		return ontology.IRI(p.reference())
	}
	namespace, ok := p.prefixes[p.tok.Prefix]
	if !ok {
		panic(abort{p.lexer.Errorf(p.tok.Offset, "unknown_prefix", "unknown prefix %q", p.tok.Prefix+":").
			WithFix("declare it with PREFIX %s: <...>", p.tok.Prefix)})
	}
	return ontology.Term("<" + namespace + p.take().Text + ">")
}

func (p *parser) predicate() ontology.Term {
	if p.atA() {
		p.next()
		return ontology.RDFType
	}
	return p.iri()
}

// term reads an IRI or a literal.
func (p *parser) term(want string) ontology.Term {
	switch p.tok.Kind {
	case lexer.IRI, lexer.PrefixedName:
		return p.iri()
	case lexer.Integer:
		return ontology.Typed(p.take().Text, ontology.XSDInteger)
	case lexer.Decimal:
		return ontology.Typed(p.take().Text, ontology.XSDDecimal)
	case lexer.Double:
		return ontology.Typed(p.take().Text, ontology.XSDDouble)
	case lexer.String:
		text := p.take().Text
		if p.tok.Kind == lexer.LangTag {
			return ontology.Tagged(text, p.take().Text)
		}
		if p.accept("^^") {
			return ontology.Typed(text, p.iri())
		}
		return ontology.String(text)
	}
	if !p.at("true") && !p.at("false") {
		p.unexpected(want)
	}
	return ontology.Typed(strings.ToLower(p.take().Text), ontology.XSDBoolean)
}

func (p *parser) atVariable() bool { return p.tok.Kind == lexer.Variable }

func (p *parser) variable() algebra.Var {
	if !p.atVariable() {
		p.unexpected("a variable")
	}
	name, s := p.take().Text, p.scope
	for s.projected[name] {
		s = s.parent
	}
	if s.vars[name] == 0 {
		s.vars[name] = p.fresh()
		p.symbols.Names[s.vars[name]] = name
	}
	return s.vars[name]
}

// fresh makes a variable that no query can name.
func (p *parser) fresh() algebra.Var {
	p.limit(len(p.symbols.Names), MaxVariables, "variables")
	p.symbols.Names = append(p.symbols.Names, "")
	return algebra.Var(len(p.symbols.Names) - 1)
}

func (p *parser) variableOrIRI() algebra.Node {
	if p.atVariable() {
		return algebra.Node{Var: p.variable()}
	}
	if !p.atIRI() {
		p.unexpected("a variable or an IRI")
	}
	return algebra.Node{Term: p.iri()}
}

func (p *parser) match(vars ...algebra.Var) {
	p.symbols.Matched = p.symbols.Matched.Union(algebra.VarsOf(vars...))
}

// named keeps the variables that have names.
func (p *parser) named(vars algebra.Vars) []algebra.Var {
	list := []algebra.Var{}
	for v := range vars.All() {
		if p.symbols.Names[v] != "" {
			list = append(list, v)
		}
	}
	return list
}
