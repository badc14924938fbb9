package rules

import (
	"slices"
	"strings"
)

// role says what the evaluator does with a row. Proofs use all but the last two kinds.
type role uint8

const (
	compiled  role = iota
	implied        // other rows, or the merging of equal terms, derive the same
	reduced        // compiled only for the axioms that no others imply; see basis.go
	unified        // compiled with its owl:sameAs premises turned into shared variables
	reflexive      // compiled only if some rule reads owl:sameAs
	shortcut       // the part of an implied row that merging does not cover
)

// row is one rule of OWL 2 Profiles, section 4.3. Premises are separated by
// " . ", and one that begins with "!" is a filter. A rule that concludes false
// has a head "?a false ?b", which records the two terms that identify the violation.
type row struct {
	name               string
	schema, body, head string
	role               role
	kind               Kind
}

// rows has every rule that involves no list (see lists.go) and no datatype (see datatypes.go).
var rows = []row{
	// Table 4: equality.
	{name: "eq-ref", body: "?s ?p ?o", head: "?s owl:sameAs ?s . ?p owl:sameAs ?p . ?o owl:sameAs ?o", role: reflexive},
	{name: "eq-sym", body: "?x owl:sameAs ?y", head: "?y owl:sameAs ?x"},
	{name: "eq-trans", body: "?x owl:sameAs ?y . ?y owl:sameAs ?z", head: "?x owl:sameAs ?z", role: implied, kind: Transitive},
	{name: "eq-trans", body: "?x owl:sameAs ?y . ?y owl:sameAs ?z . !literal ?x . !resource ?y . !literal ?z", head: "?x owl:sameAs ?z", role: shortcut},
	{name: "eq-rep-s", body: "?s owl:sameAs ?t . ?s ?p ?o", head: "?t ?p ?o", role: implied},
	{name: "eq-rep-p", body: "?p owl:sameAs ?q . ?s ?p ?o", head: "?s ?q ?o", role: implied},
	{name: "eq-rep-o", body: "?o owl:sameAs ?v . ?s ?p ?o", head: "?s ?p ?v", role: implied},
	{name: "eq-diff1", body: "?x owl:sameAs ?y . ?x owl:differentFrom ?y", head: "?x false ?y", role: unified},

	// Table 5: properties.
	{name: "prp-ap", head: "rdfs:label a owl:AnnotationProperty . rdfs:comment a owl:AnnotationProperty . " +
		"rdfs:seeAlso a owl:AnnotationProperty . rdfs:isDefinedBy a owl:AnnotationProperty . " +
		"owl:deprecated a owl:AnnotationProperty . owl:versionInfo a owl:AnnotationProperty . " +
		"owl:priorVersion a owl:AnnotationProperty . owl:backwardCompatibleWith a owl:AnnotationProperty . " +
		"owl:incompatibleWith a owl:AnnotationProperty"},
	{name: "prp-dom", schema: "?p rdfs:domain ?c", body: "?x ?p ?y", head: "?x a ?c", role: reduced},
	{name: "prp-rng", schema: "?p rdfs:range ?c", body: "?x ?p ?y", head: "?y a ?c", role: reduced},
	{name: "prp-fp", schema: "?p a owl:FunctionalProperty", body: "?x ?p ?y1 . ?x ?p ?y2", head: "?y1 owl:sameAs ?y2", kind: Equating},
	{name: "prp-ifp", schema: "?p a owl:InverseFunctionalProperty", body: "?x1 ?p ?y . ?x2 ?p ?y", head: "?x1 owl:sameAs ?x2", kind: Equating},
	{name: "prp-irp", schema: "?p a owl:IrreflexiveProperty", body: "?x ?p ?x", head: "?x false ?p"},
	{name: "prp-symp", schema: "?p a owl:SymmetricProperty", body: "?x ?p ?y", head: "?y ?p ?x", kind: Symmetric},
	{name: "prp-asyp", schema: "?p a owl:AsymmetricProperty", body: "?x ?p ?y . ?y ?p ?x . !ordered ?x ?y", head: "?x false ?y"},
	{name: "prp-trp", schema: "?p a owl:TransitiveProperty", body: "?x ?p ?y . ?y ?p ?z", head: "?x ?p ?z", kind: Transitive},
	{name: "prp-spo1", schema: "?p1 rdfs:subPropertyOf ?p2", body: "?x ?p1 ?y", head: "?x ?p2 ?y", role: reduced},
	{name: "prp-eqp1", schema: "?p1 owl:equivalentProperty ?p2", body: "?x ?p1 ?y", head: "?x ?p2 ?y", role: implied},
	{name: "prp-eqp2", schema: "?p1 owl:equivalentProperty ?p2", body: "?x ?p2 ?y", head: "?x ?p1 ?y", role: implied},
	{name: "prp-pdw", schema: "?p1 owl:propertyDisjointWith ?p2", body: "?x ?p1 ?y . ?x ?p2 ?y", head: "?x false ?y"},
	{name: "prp-inv1", schema: "?p1 owl:inverseOf ?p2", body: "?x ?p1 ?y", head: "?y ?p2 ?x"},
	{name: "prp-inv2", schema: "?p1 owl:inverseOf ?p2", body: "?x ?p2 ?y", head: "?y ?p1 ?x"},
	{name: "prp-npa1", schema: "?x owl:sourceIndividual ?i1 . ?x owl:assertionProperty ?p . ?x owl:targetIndividual ?i2",
		body: "?i1 ?p ?i2", head: "?i1 false ?x"},
	{name: "prp-npa2", schema: "?x owl:sourceIndividual ?i . ?x owl:assertionProperty ?p . ?x owl:targetValue ?lt",
		body: "?i ?p ?lt", head: "?i false ?x"},

	// Table 6: classes.
	{name: "cls-thing", head: "owl:Thing a owl:Class"},
	{name: "cls-nothing1", head: "owl:Nothing a owl:Class"},
	{name: "cls-nothing2", body: "?x a owl:Nothing", head: "?x false owl:Nothing"},
	{name: "cls-com", schema: "?c1 owl:complementOf ?c2", body: "?x a ?c1 . ?x a ?c2", head: "?x false ?c1"},
	{name: "cls-svf1", schema: "?x owl:someValuesFrom ?y . ?x owl:onProperty ?p", body: "?u ?p ?v . ?v a ?y", head: "?u a ?x"},
	{name: "cls-svf2", schema: "?x owl:someValuesFrom owl:Thing . ?x owl:onProperty ?p", body: "?u ?p ?v", head: "?u a ?x"},
	{name: "cls-avf", schema: "?x owl:allValuesFrom ?y . ?x owl:onProperty ?p", body: "?u a ?x . ?u ?p ?v", head: "?v a ?y"},
	{name: "cls-hv1", schema: "?x owl:hasValue ?y . ?x owl:onProperty ?p", body: "?u a ?x", head: "?u ?p ?y"},
	{name: "cls-hv2", schema: "?x owl:hasValue ?y . ?x owl:onProperty ?p", body: "?u ?p ?y", head: "?u a ?x"},
	{name: "cls-maxc1", schema: "?x owl:maxCardinality ?n . ?x owl:onProperty ?p . !zero ?n",
		body: "?u a ?x . ?u ?p ?y", head: "?u false ?y"},
	{name: "cls-maxc2", schema: "?x owl:maxCardinality ?n . ?x owl:onProperty ?p . !one ?n",
		body: "?u a ?x . ?u ?p ?y1 . ?u ?p ?y2", head: "?y1 owl:sameAs ?y2", kind: Equating},
	{name: "cls-maxqc1", schema: "?x owl:maxQualifiedCardinality ?n . ?x owl:onProperty ?p . ?x owl:onClass ?c . !zero ?n",
		body: "?u a ?x . ?u ?p ?y . ?y a ?c", head: "?u false ?y"},
	{name: "cls-maxqc2", schema: "?x owl:maxQualifiedCardinality ?n . ?x owl:onProperty ?p . ?x owl:onClass owl:Thing . !zero ?n",
		body: "?u a ?x . ?u ?p ?y", head: "?u false ?y"},
	{name: "cls-maxqc3", schema: "?x owl:maxQualifiedCardinality ?n . ?x owl:onProperty ?p . ?x owl:onClass ?c . !one ?n",
		body: "?u a ?x . ?u ?p ?y1 . ?y1 a ?c . ?u ?p ?y2 . ?y2 a ?c", head: "?y1 owl:sameAs ?y2", kind: Equating},
	{name: "cls-maxqc4", schema: "?x owl:maxQualifiedCardinality ?n . ?x owl:onProperty ?p . ?x owl:onClass owl:Thing . !one ?n",
		body: "?u a ?x . ?u ?p ?y1 . ?u ?p ?y2", head: "?y1 owl:sameAs ?y2", kind: Equating},

	// Table 7: class axioms.
	{name: "cax-sco", schema: "?c1 rdfs:subClassOf ?c2", body: "?x a ?c1", head: "?x a ?c2", role: reduced},
	{name: "cax-eqc1", schema: "?c1 owl:equivalentClass ?c2", body: "?x a ?c1", head: "?x a ?c2", role: implied},
	{name: "cax-eqc2", schema: "?c1 owl:equivalentClass ?c2", body: "?x a ?c2", head: "?x a ?c1", role: implied},
	{name: "cax-dw", schema: "?c1 owl:disjointWith ?c2", body: "?x a ?c1 . ?x a ?c2", head: "?x false ?c1"},

	// Table 8: datatypes. This is eq-diff1 with its second premise from dt-diff.
	{name: "dt-diff", body: "?x owl:sameAs ?y . !ordered ?x ?y . !differ ?x ?y", head: "?x false ?y"},

	// Table 9: the schema. These run as they are, before anything is compiled.
	{name: "scm-cls", body: "?c a owl:Class",
		head: "?c rdfs:subClassOf ?c . ?c owl:equivalentClass ?c . ?c rdfs:subClassOf owl:Thing . owl:Nothing rdfs:subClassOf ?c"},
	{name: "scm-sco", body: "?c1 rdfs:subClassOf ?c2 . ?c2 rdfs:subClassOf ?c3", head: "?c1 rdfs:subClassOf ?c3", kind: Transitive},
	{name: "scm-eqc1", body: "?c1 owl:equivalentClass ?c2", head: "?c1 rdfs:subClassOf ?c2 . ?c2 rdfs:subClassOf ?c1"},
	{name: "scm-eqc2", body: "?c1 rdfs:subClassOf ?c2 . ?c2 rdfs:subClassOf ?c1", head: "?c1 owl:equivalentClass ?c2"},
	{name: "scm-op", body: "?p a owl:ObjectProperty", head: "?p rdfs:subPropertyOf ?p . ?p owl:equivalentProperty ?p"},
	{name: "scm-dp", body: "?p a owl:DatatypeProperty", head: "?p rdfs:subPropertyOf ?p . ?p owl:equivalentProperty ?p"},
	{name: "scm-spo", body: "?p1 rdfs:subPropertyOf ?p2 . ?p2 rdfs:subPropertyOf ?p3", head: "?p1 rdfs:subPropertyOf ?p3", kind: Transitive},
	{name: "scm-eqp1", body: "?p1 owl:equivalentProperty ?p2", head: "?p1 rdfs:subPropertyOf ?p2 . ?p2 rdfs:subPropertyOf ?p1"},
	{name: "scm-eqp2", body: "?p1 rdfs:subPropertyOf ?p2 . ?p2 rdfs:subPropertyOf ?p1", head: "?p1 owl:equivalentProperty ?p2"},
	{name: "scm-dom1", body: "?p rdfs:domain ?c1 . ?c1 rdfs:subClassOf ?c2", head: "?p rdfs:domain ?c2"},
	{name: "scm-dom2", body: "?p2 rdfs:domain ?c . ?p1 rdfs:subPropertyOf ?p2", head: "?p1 rdfs:domain ?c"},
	{name: "scm-rng1", body: "?p rdfs:range ?c1 . ?c1 rdfs:subClassOf ?c2", head: "?p rdfs:range ?c2"},
	{name: "scm-rng2", body: "?p2 rdfs:range ?c . ?p1 rdfs:subPropertyOf ?p2", head: "?p1 rdfs:range ?c"},
	{name: "scm-hv", head: "?c1 rdfs:subClassOf ?c2",
		body: "?c1 owl:hasValue ?i . ?c1 owl:onProperty ?p1 . ?c2 owl:hasValue ?i . ?c2 owl:onProperty ?p2 . ?p1 rdfs:subPropertyOf ?p2"},
	{name: "scm-svf1", head: "?c1 rdfs:subClassOf ?c2",
		body: "?c1 owl:someValuesFrom ?y1 . ?c1 owl:onProperty ?p . ?c2 owl:someValuesFrom ?y2 . ?c2 owl:onProperty ?p . ?y1 rdfs:subClassOf ?y2"},
	{name: "scm-svf2", head: "?c1 rdfs:subClassOf ?c2",
		body: "?c1 owl:someValuesFrom ?y . ?c1 owl:onProperty ?p1 . ?c2 owl:someValuesFrom ?y . ?c2 owl:onProperty ?p2 . ?p1 rdfs:subPropertyOf ?p2"},
	{name: "scm-avf1", head: "?c1 rdfs:subClassOf ?c2",
		body: "?c1 owl:allValuesFrom ?y1 . ?c1 owl:onProperty ?p . ?c2 owl:allValuesFrom ?y2 . ?c2 owl:onProperty ?p . ?y1 rdfs:subClassOf ?y2"},
	{name: "scm-avf2", head: "?c2 rdfs:subClassOf ?c1",
		body: "?c1 owl:allValuesFrom ?y . ?c1 owl:onProperty ?p1 . ?c2 owl:allValuesFrom ?y . ?c2 owl:onProperty ?p2 . ?p1 rdfs:subPropertyOf ?p2"},
}

// IsBuiltIn reports whether a name has the form of one from the W3C's tables.
func IsBuiltIn(name string) bool {
	family, _, found := strings.Cut(name, "-")
	return found && slices.Contains([]string{"eq", "prp", "cls", "cax", "dt", "scm"}, family)
}
