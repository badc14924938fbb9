package parser

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
	"github.com/gyre-rdf/gyre/store/sparql/internal/algebra"
)

// Update parses an update.
func Update(text, base string, prefixes ontology.Prefixes) ([]*algebra.Operation, error) {
	return parse(text, base, prefixes, func(p *parser) (operations []*algebra.Operation) {
		labels := map[string]*template{}
		for more := true; more; more = p.accept(";") {
			if p.prologue(); p.tok.Kind == lexer.EOF {
				break
			}
			p.begin()
			op := p.operation(labels)
			op.Symbols, op.Unsupported = p.symbols, p.unsupported
			operations = append(operations, op)
		}
		return operations
	})
}

func isVerb(keyword string) bool {
	return slices.Contains([]string{"INSERT", "DELETE", "WITH", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY"}, keyword)
}

func (p *parser) operation(labels map[string]*template) *algebra.Operation {
	switch keyword := p.keyword(); keyword {
	case "INSERT", "DELETE", "WITH":
		return p.modify(labels)
	case "SELECT", "ASK", "CONSTRUCT", "DESCRIBE":
		p.fail(p.tok.Offset, "%s begins a query, not an update; run it as a query", keyword)
	default:
		if !isVerb(keyword) {
			p.unexpected("INSERT, DELETE or another update operation")
		}
	}
	op := &algebra.Operation{Verb: algebra.Verb(p.keyword())}
	p.next()
	op.Silent = p.accept("SILENT")
	switch op.Verb {
	case algebra.Load:
		if op.Source = p.iri(); p.accept("INTO") {
			op.Target = p.graphName()
		}
	case algebra.Create:
		op.Target = p.graphName()
	case algebra.Clear, algebra.Drop:
		op.All = p.accept("ALL")
		if op.AllNamed = op.All || p.accept("NAMED"); !op.AllNamed && !p.accept("DEFAULT") {
			op.Target = p.graphName()
		}
	default:
		op.Source = p.graphOrDefault()
		p.expect("TO")
		op.Target = p.graphOrDefault()
	}
	return op
}

func (p *parser) graphName() ontology.Term {
	p.expect("GRAPH")
	return p.iri()
}

func (p *parser) graphOrDefault() ontology.Term {
	if p.accept("DEFAULT") {
		return ""
	}
	p.accept("GRAPH")
	return p.iri()
}

func (p *parser) modify(labels map[string]*template) *algebra.Operation {
	op := new(algebra.Operation)
	if p.accept("WITH") {
		op.With = p.iri()
	}
	deletes := p.accept("DELETE")
	switch {
	case !deletes:
	case op.With == "" && p.accept("DATA"):
		op.Delete = p.readTemplate(&template{clause: "DELETE DATA", ground: true, named: true}, true)
		return op
	case op.With == "" && p.accept("WHERE"):
		op.Delete = p.readTemplate(&template{clause: "DELETE WHERE", named: true}, true)
		return withWhere(op, p.patternOf(op.Delete))
	default:
		op.Delete = p.readTemplate(&template{clause: "DELETE", named: true}, true)
	}
	if !deletes || p.at("INSERT") {
		if p.expect("INSERT"); !deletes && op.With == "" && p.accept("DATA") {
			op.Insert = p.readTemplate(&template{clause: "INSERT DATA", ground: true, labels: labels}, true)
			return op
		}
		op.Insert = p.readTemplate(&template{}, true)
	}
	op.Using = p.dataset("USING")
	p.expect("WHERE")
	return withWhere(op, p.group())
}

func withWhere(op *algebra.Operation, where *algebra.Group) *algebra.Operation {
	used := variablesOf(slices.Concat(op.Delete, op.Insert), nil)
	op.Where = algebra.NewSelect(where, algebra.Modifiers{Project: used, Limit: algebra.NoLimit})
	return op
}
