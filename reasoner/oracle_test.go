package reasoner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/xsd"
)

// The oracle applies the rules of OWL 2 Profiles section 4.3 to generalised
// triples, one at a time, until nothing changes. It shares no code with the
// reasoner. Its one departure from the text is gyre's: owl:sameAs with a
// literal replaces nothing unless the two are the same value.

type fact = [3]ontology.Term

// w3cRule has words that are variables (?x), prefixed names, or "a". No conclusions means false.
type w3cRule struct {
	name                  string
	premises, conclusions []fact
	holds                 func(b bindings) bool
}

type bindings map[ontology.Term]ontology.Term

const w3cTable = `
eq-ref:     ?s ?p ?o => ?s owl:sameAs ?s, ?p owl:sameAs ?p, ?o owl:sameAs ?o
eq-sym:     ?x owl:sameAs ?y => ?y owl:sameAs ?x
eq-trans:   ?x owl:sameAs ?y, ?y owl:sameAs ?z => ?x owl:sameAs ?z
eq-rep-s:   ?old owl:sameAs ?new, ?old ?p ?o => ?new ?p ?o
eq-rep-p:   ?old owl:sameAs ?new, ?s ?old ?o => ?s ?new ?o
eq-rep-o:   ?old owl:sameAs ?new, ?s ?p ?old => ?s ?p ?new
eq-diff1:   ?x owl:sameAs ?y, ?x owl:differentFrom ?y =>
prp-dom:    ?p rdfs:domain ?c, ?x ?p ?y => ?x a ?c
prp-rng:    ?p rdfs:range ?c, ?x ?p ?y => ?y a ?c
prp-fp:     ?p a owl:FunctionalProperty, ?x ?p ?y1, ?x ?p ?y2 => ?y1 owl:sameAs ?y2
prp-ifp:    ?p a owl:InverseFunctionalProperty, ?x1 ?p ?y, ?x2 ?p ?y => ?x1 owl:sameAs ?x2
prp-irp:    ?p a owl:IrreflexiveProperty, ?x ?p ?x =>
prp-symp:   ?p a owl:SymmetricProperty, ?x ?p ?y => ?y ?p ?x
prp-asyp:   ?p a owl:AsymmetricProperty, ?x ?p ?y, ?y ?p ?x =>
prp-trp:    ?p a owl:TransitiveProperty, ?x ?p ?y, ?y ?p ?z => ?x ?p ?z
prp-spo1:   ?p1 rdfs:subPropertyOf ?p2, ?x ?p1 ?y => ?x ?p2 ?y
prp-eqp1:   ?p1 owl:equivalentProperty ?p2, ?x ?p1 ?y => ?x ?p2 ?y
prp-eqp2:   ?p1 owl:equivalentProperty ?p2, ?x ?p2 ?y => ?x ?p1 ?y
prp-pdw:    ?p1 owl:propertyDisjointWith ?p2, ?x ?p1 ?y, ?x ?p2 ?y =>
prp-inv1:   ?p1 owl:inverseOf ?p2, ?x ?p1 ?y => ?y ?p2 ?x
prp-inv2:   ?p1 owl:inverseOf ?p2, ?x ?p2 ?y => ?y ?p1 ?x
prp-npa1:   ?x owl:sourceIndividual ?i1, ?x owl:assertionProperty ?p, ?x owl:targetIndividual ?i2, ?i1 ?p ?i2 =>
prp-npa2:   ?x owl:sourceIndividual ?i, ?x owl:assertionProperty ?p, ?x owl:targetValue ?lt, ?i ?p ?lt =>
cls-thing:  => owl:Thing a owl:Class
cls-nothing1: => owl:Nothing a owl:Class
cls-nothing2: ?x a owl:Nothing =>
cls-com:    ?c1 owl:complementOf ?c2, ?x a ?c1, ?x a ?c2 =>
cls-svf1:   ?x owl:someValuesFrom ?y, ?x owl:onProperty ?p, ?u ?p ?v, ?v a ?y => ?u a ?x
cls-svf2:   ?x owl:someValuesFrom owl:Thing, ?x owl:onProperty ?p, ?u ?p ?v => ?u a ?x
cls-avf:    ?x owl:allValuesFrom ?y, ?x owl:onProperty ?p, ?u a ?x, ?u ?p ?v => ?v a ?y
cls-hv1:    ?x owl:hasValue ?y, ?x owl:onProperty ?p, ?u a ?x => ?u ?p ?y
cls-hv2:    ?x owl:hasValue ?y, ?x owl:onProperty ?p, ?u ?p ?y => ?u a ?x
cls-maxc1:  ?x owl:maxCardinality ?zero, ?x owl:onProperty ?p, ?u a ?x, ?u ?p ?y =>
cls-maxc2:  ?x owl:maxCardinality ?one, ?x owl:onProperty ?p, ?u a ?x, ?u ?p ?y1, ?u ?p ?y2 => ?y1 owl:sameAs ?y2
cls-maxqc1: ?x owl:maxQualifiedCardinality ?zero, ?x owl:onProperty ?p, ?x owl:onClass ?c, ?u a ?x, ?u ?p ?y, ?y a ?c =>
cls-maxqc2: ?x owl:maxQualifiedCardinality ?zero, ?x owl:onProperty ?p, ?x owl:onClass owl:Thing, ?u a ?x, ?u ?p ?y =>
cls-maxqc3: ?x owl:maxQualifiedCardinality ?one, ?x owl:onProperty ?p, ?x owl:onClass ?c, ?u a ?x, ?u ?p ?y1, ?y1 a ?c, ?u ?p ?y2, ?y2 a ?c => ?y1 owl:sameAs ?y2
cls-maxqc4: ?x owl:maxQualifiedCardinality ?one, ?x owl:onProperty ?p, ?x owl:onClass owl:Thing, ?u a ?x, ?u ?p ?y1, ?u ?p ?y2 => ?y1 owl:sameAs ?y2
cax-sco:    ?c1 rdfs:subClassOf ?c2, ?x a ?c1 => ?x a ?c2
cax-eqc1:   ?c1 owl:equivalentClass ?c2, ?x a ?c1 => ?x a ?c2
cax-eqc2:   ?c1 owl:equivalentClass ?c2, ?x a ?c2 => ?x a ?c1
cax-dw:     ?c1 owl:disjointWith ?c2, ?x a ?c1, ?x a ?c2 =>
dt-diff:    ?lt1 owl:sameAs ?lt2 =>
dt-not-type: ?lt a ?dt =>
dt-ill-typed: ?s ?p ?lt =>
scm-cls:    ?c a owl:Class => ?c rdfs:subClassOf ?c, ?c owl:equivalentClass ?c, ?c rdfs:subClassOf owl:Thing, owl:Nothing rdfs:subClassOf ?c
scm-sco:    ?c1 rdfs:subClassOf ?c2, ?c2 rdfs:subClassOf ?c3 => ?c1 rdfs:subClassOf ?c3
scm-eqc1:   ?c1 owl:equivalentClass ?c2 => ?c1 rdfs:subClassOf ?c2, ?c2 rdfs:subClassOf ?c1
scm-eqc2:   ?c1 rdfs:subClassOf ?c2, ?c2 rdfs:subClassOf ?c1 => ?c1 owl:equivalentClass ?c2
scm-op:     ?p a owl:ObjectProperty => ?p rdfs:subPropertyOf ?p, ?p owl:equivalentProperty ?p
scm-dp:     ?p a owl:DatatypeProperty => ?p rdfs:subPropertyOf ?p, ?p owl:equivalentProperty ?p
scm-spo:    ?p1 rdfs:subPropertyOf ?p2, ?p2 rdfs:subPropertyOf ?p3 => ?p1 rdfs:subPropertyOf ?p3
scm-eqp1:   ?p1 owl:equivalentProperty ?p2 => ?p1 rdfs:subPropertyOf ?p2, ?p2 rdfs:subPropertyOf ?p1
scm-eqp2:   ?p1 rdfs:subPropertyOf ?p2, ?p2 rdfs:subPropertyOf ?p1 => ?p1 owl:equivalentProperty ?p2
scm-dom1:   ?p rdfs:domain ?c1, ?c1 rdfs:subClassOf ?c2 => ?p rdfs:domain ?c2
scm-dom2:   ?p2 rdfs:domain ?c, ?p1 rdfs:subPropertyOf ?p2 => ?p1 rdfs:domain ?c
scm-rng1:   ?p rdfs:range ?c1, ?c1 rdfs:subClassOf ?c2 => ?p rdfs:range ?c2
scm-rng2:   ?p2 rdfs:range ?c, ?p1 rdfs:subPropertyOf ?p2 => ?p1 rdfs:range ?c
scm-hv:     ?c1 owl:hasValue ?i, ?c1 owl:onProperty ?p1, ?c2 owl:hasValue ?i, ?c2 owl:onProperty ?p2, ?p1 rdfs:subPropertyOf ?p2 => ?c1 rdfs:subClassOf ?c2
scm-svf1:   ?c1 owl:someValuesFrom ?y1, ?c1 owl:onProperty ?p, ?c2 owl:someValuesFrom ?y2, ?c2 owl:onProperty ?p, ?y1 rdfs:subClassOf ?y2 => ?c1 rdfs:subClassOf ?c2
scm-svf2:   ?c1 owl:someValuesFrom ?y, ?c1 owl:onProperty ?p1, ?c2 owl:someValuesFrom ?y, ?c2 owl:onProperty ?p2, ?p1 rdfs:subPropertyOf ?p2 => ?c1 rdfs:subClassOf ?c2
scm-avf1:   ?c1 owl:allValuesFrom ?y1, ?c1 owl:onProperty ?p, ?c2 owl:allValuesFrom ?y2, ?c2 owl:onProperty ?p, ?y1 rdfs:subClassOf ?y2 => ?c1 rdfs:subClassOf ?c2
scm-avf2:   ?c1 owl:allValuesFrom ?y, ?c1 owl:onProperty ?p1, ?c2 owl:allValuesFrom ?y, ?c2 owl:onProperty ?p2, ?p1 rdfs:subPropertyOf ?p2 => ?c2 rdfs:subClassOf ?c1
`

// listTable is for lists of the members ?m1 to ?mN. A clause with # stands for
// one for each member, where @ is the member before; one with I or J, for each
// choice of members I < J.
const listTable = `
eq-diff2:   ?x owl:members ?l1, ?x a owl:AllDifferent, LIST, ?mI owl:sameAs ?mJ =>
eq-diff3:   ?x owl:distinctMembers ?l1, ?x a owl:AllDifferent, LIST, ?mI owl:sameAs ?mJ =>
prp-spo2:   ?p owl:propertyChainAxiom ?l1, LIST, ?u@ ?m# ?u# => ?u0 ?p ?uN
prp-adp:    ?x owl:members ?l1, ?x a owl:AllDisjointProperties, LIST, ?u ?mI ?v, ?u ?mJ ?v =>
prp-key:    ?c owl:hasKey ?l1, LIST, ?x a ?c, ?x ?m# ?z#, ?y a ?c, ?y ?m# ?z# => ?x owl:sameAs ?y
cls-int1:   ?c owl:intersectionOf ?l1, LIST, ?y a ?m# => ?y a ?c
cls-int2:   ?c owl:intersectionOf ?l1, LIST, ?y a ?c => ?y a ?m#
cls-uni:    ?c owl:unionOf ?l1, LIST, ?y a ?mI => ?y a ?c
cls-oo:     ?c owl:oneOf ?l1, LIST => ?m# a ?c
cax-adc:    ?x owl:members ?l1, ?x a owl:AllDisjointClasses, LIST, ?z a ?mI, ?z a ?mJ =>
scm-int:    ?c owl:intersectionOf ?l1, LIST => ?c rdfs:subClassOf ?m#
scm-uni:    ?c owl:unionOf ?l1, LIST => ?m# rdfs:subClassOf ?c
`

const longestList = 3

var (
	annotationProperties = strings.Fields(`rdfs:label rdfs:comment rdfs:seeAlso rdfs:isDefinedBy owl:deprecated
		owl:versionInfo owl:priorVersion owl:backwardCompatibleWith owl:incompatibleWith`)
	datatypes = strings.Fields(`rdf:PlainLiteral rdf:XMLLiteral rdfs:Literal xsd:decimal xsd:integer xsd:nonNegativeInteger
		xsd:nonPositiveInteger xsd:positiveInteger xsd:negativeInteger xsd:long xsd:int xsd:short xsd:byte xsd:unsignedLong
		xsd:unsignedInt xsd:unsignedShort xsd:unsignedByte xsd:float xsd:double xsd:string xsd:normalizedString xsd:token
		xsd:language xsd:Name xsd:NCName xsd:NMTOKEN xsd:boolean xsd:hexBinary xsd:base64Binary xsd:anyURI xsd:dateTime
		xsd:dateTimeStamp`)
)

func word(text string) ontology.Term {
	if text == "a" {
		return ontology.RDFType
	}
	prefixes := ontology.StandardPrefixes()
	prefixes[""] = example
	if prefix, local, _ := strings.Cut(text, ":"); prefixes[prefix] != "" {
		return ontology.IRI(prefixes[prefix] + local)
	}
	return ontology.Term(text)
}

func parseClauses(text string, members int) (clauses []fact) {
	for clause := range strings.SplitSeq(text, ",") {
		for i := 1; i == 1 || strings.Contains(clause, "#") && i <= members; i++ {
			if w := strings.Fields(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i-1)).Replace(clause)); len(w) > 0 {
				clauses = append(clauses, fact{word(w[0]), word(w[1]), word(w[2])})
			}
		}
	}
	return clauses
}

func parseRule(line string, members int) w3cRule {
	name, rest, _ := strings.Cut(line, ":")
	premises, conclusions, _ := strings.Cut(rest, "=>")
	return w3cRule{name, parseClauses(premises, members), parseClauses(conclusions, members), sideCondition(name)}
}

func valueOf(t ontology.Term) ontology.Term {
	if canonical, ok := xsd.Canonical(t); ok {
		return canonical
	}
	return t
}

func illTyped(t ontology.Term) bool {
	_, ok := xsd.Canonical(t)
	return !ok
}

func sideCondition(name string) func(bindings) bool {
	return func(b bindings) bool {
		switch name {
		case "eq-rep-s", "eq-rep-p", "eq-rep-o":
			return !b["?old"].IsLiteral() && !b["?new"].IsLiteral() || valueOf(b["?old"]) == valueOf(b["?new"])
		case "eq-trans":
			return !b["?y"].IsLiteral()
		case "dt-diff":
			return xsd.Differ(b["?lt1"], b["?lt2"])
		case "dt-not-type":
			return b["?lt"].IsLiteral() && !illTyped(b["?lt"]) && xsd.Supported(b["?dt"]) && !xsd.InValueSpace(b["?lt"], b["?dt"])
		case "dt-ill-typed":
			return illTyped(b["?lt"])
		}
		return (b["?zero"] == "" || valueOf(b["?zero"]) == ontology.Integer(0)) && (b["?one"] == "" || valueOf(b["?one"]) == ontology.Integer(1))
	}
}

var w3cRules = func() (all []w3cRule) {
	for line := range strings.Lines(strings.TrimSpace(w3cTable)) {
		all = append(all, parseRule(line, 0))
	}
	for _, p := range annotationProperties {
		all = append(all, parseRule("prp-ap: => "+p+" a owl:AnnotationProperty", 0))
	}
	for _, d := range datatypes {
		all = append(all, parseRule("dt-type1: => "+d+" a rdfs:Datatype", 0))
	}
	for line := range strings.Lines(strings.TrimSpace(listTable)) {
		list := ""
		for n := 1; n <= longestList; n++ {
			list += fmt.Sprintf("?l%d rdf:first ?m%[1]d, ?l%[1]d rdf:rest ", n)
			var instances []string
			for i := 1; i <= n; i++ {
				for j := i + 1; j <= n || j == i+1 && !strings.Contains(line, "?mJ"); j++ {
					instances = append(instances, strings.NewReplacer(
						"LIST", list+"rdf:nil", "?mI", fmt.Sprint("?m", i), "?mJ", fmt.Sprint("?m", j), "?uN", fmt.Sprint("?u", n)).Replace(line))
				}
			}
			for _, instance := range slices.Compact(instances) {
				all = append(all, parseRule(instance, n))
			}
			list += fmt.Sprintf("?l%d, ", n+1)
		}
	}
	return all
}()

// extend binds a clause to a fact, and returns the variables that it bound.
func (b bindings) extend(clause, f fact) (bound []ontology.Term, ok bool) {
	for i, w := range clause {
		switch have := b.ground(w); {
		case have == "":
			b[w], bound = f[i], append(bound, w)
		case have != f[i]:
			return bound, false
		}
	}
	return bound, true
}

func (b bindings) ground(w ontology.Term) ontology.Term {
	if w[0] == '?' {
		return b[w]
	}
	return w
}

type oracle struct {
	facts map[fact]bool
	// index lists the facts under their predicate, with and without their subject, and under nothing.
	index map[[2]ontology.Term][]fact
	// violated names the rules that conclude false.
	violated map[string]bool
}

func (o *oracle) add(f fact) {
	if !o.facts[f] {
		o.facts[f] = true
		for _, key := range [][2]ontology.Term{{}, {f[0], ""}, {"", f[1]}, {f[0], f[1]}} {
			o.index[key] = append(o.index[key], f)
		}
	}
}

func (o *oracle) solve(premises []fact, b bindings, found func()) {
	if len(premises) == 0 {
		found()
		return
	}
	for _, f := range o.index[[2]ontology.Term{b.ground(premises[0][0]), b.ground(premises[0][1])}] {
		bound, ok := b.extend(premises[0], f)
		if ok {
			o.solve(premises[1:], b, found)
		}
		for _, w := range bound {
			delete(b, w)
		}
	}
}

// naiveClosure gives up, returning nil, past limit facts.
func naiveClosure(asserted []fact, user []w3cRule, limit int) *oracle {
	o := &oracle{facts: map[fact]bool{}, index: map[[2]ontology.Term][]fact{}, violated: map[string]bool{}}
	var literals []ontology.Term
	for _, f := range asserted {
		if o.add(f); f[2].IsLiteral() {
			literals = append(literals, f[2])
		}
	}
	for _, lt := range literals {
		for _, dt := range datatypes {
			if xsd.InValueSpace(lt, word(dt)) {
				o.add(fact{lt, ontology.RDFType, word(dt)}) // dt-type2
			}
		}
		for _, other := range literals {
			if valueOf(lt) == valueOf(other) {
				o.add(fact{lt, ontology.OWLSameAs, other}) // dt-eq
			}
		}
	}
	for size := -1; size < len(o.facts); {
		size = len(o.facts)
		for _, r := range slices.Concat(w3cRules, user) {
			b := bindings{}
			o.solve(r.premises, b, func() {
				if !r.holds(b) {
					return
				}
				o.violated[r.name] = o.violated[r.name] || len(r.conclusions) == 0
				for _, c := range r.conclusions {
					o.add(fact{b.ground(c[0]), b.ground(c[1]), b.ground(c[2])})
				}
			})
			if len(o.facts) > limit {
				return nil
			}
		}
	}
	return o
}

// followsBy reports whether a rule gives a conclusion from just these premises, in this order. A nil conclusion is false.
func followsBy(r w3cRule, premises []fact, conclusion *fact) bool {
	if len(premises) != len(r.premises) {
		return false
	}
	b := bindings{}
	for i, premise := range premises {
		if _, ok := b.extend(r.premises[i], premise); !ok {
			return false
		}
	}
	// A proof may use equality with literals as freely as the W3C does.
	if !strings.HasPrefix(r.name, "eq-") && !r.holds(b) {
		return false
	}
	return conclusion == nil && len(r.conclusions) == 0 || conclusion != nil && slices.ContainsFunc(r.conclusions, func(c fact) bool {
		return *conclusion == fact{b.ground(c[0]), b.ground(c[1]), b.ground(c[2])}
	})
}
