package corpus

import (
	"cmp"
	"context"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/papers"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// discovery is where papers are ingested from.
const discovery ontology.Term = "<urn:gyre:discovery>"

func readPaper(p papers.Paper, analyzer *words.Analyzer) *source {
	field := words.Line(cmp.Or(p.Field, "papers"), maxTitle)
	s := &source{id: ontology.IRI(p.IRI), location: p.IRI, analyzer: analyzer, domain: &domain{id: record.Mint("domain", field), name: field}}
	s.title = words.Line(s.clean(cmp.Or(p.Title, p.IRI)), maxTitle)
	abstract := words.Line(s.clean(p.Abstract), 10*passageSize)
	s.label, s.version = s.title, record.Hash(readerVersion, s.title, abstract, string(ontology.Boolean(p.Retracted)))
	s.say(s.id, "abstract", abstract)
	s.say(s.id, "published", words.Line(p.Published, len("YYYY-MM-DD")))
	if p.Retracted {
		s.invalidate(s.id, "was retracted")
	}
	s.addProse([]block{{kind: heading, text: s.title}, {text: s.title + "."}, {text: abstract}})
	return s
}

// AddPapers stores the papers that are new or have changed, and counts them. Of two
// accounts of one paper the first stands, but a retraction by either service is kept.
func (c *Corpus) AddPapers(ctx context.Context, found []papers.Paper) (int, error) {
	var changed []*source
	places := map[string]int{}
	analyzer := new(words.Analyzer)
	for _, p := range found {
		place, repeated := places[p.IRI]
		if !repeated {
			settled := `ASK { ?paper a gyre:Paper }`
			if p.Retracted {
				settled = `ASK { ?paper a gyre:Paper, gyre:Invalid }`
			}
			if known, err := record.Ask(ctx, c.graph, record.Closure(settled, record.Bindings{"paper": ontology.IRI(p.IRI)})); err != nil {
				return 0, err
			} else if known {
				continue
			}
			place, places[p.IRI], changed = len(changed), len(changed), append(changed, nil)
		}
		if !repeated || p.Retracted {
			changed[place] = readPaper(p, analyzer)
			changed[place].finish("Paper", discovery)
		}
	}
	return len(changed), c.store(ctx, changed)
}
