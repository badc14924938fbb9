package rules

import (
	"slices"

	"github.com/gyre-rdf/gyre/ontology"
)

// Clash is a rule that concludes false. Its matches are stored as triples of
// an internal predicate, so they are maintained like any other inference.
type Clash struct {
	Rule string
	// Message is a format for the two terms that identify a violation.
	Message string
}

// Clashes is in the order of the internal predicates, which stores keep.
var Clashes = []Clash{
	{"eq-diff1", "%[1]s is said to differ from a term that it equals"},
	{"eq-diff2", "%[1]s equals another member of the owl:AllDifferent %[2]s"},
	{"eq-diff3", "%[1]s equals another member of the owl:AllDifferent %[2]s"},
	{"prp-irp", "%[1]s is related to itself by the irreflexive property %[2]s"},
	{"prp-asyp", "%[1]s and %[2]s are related both ways by an asymmetric property"},
	{"prp-pdw", "%[1]s and %[2]s are related by two disjoint properties"},
	{"prp-adp", "%[1]s and %[2]s are related by two disjoint properties"},
	{"prp-npa1", "%[1]s has a property that the negative assertion %[2]s denies"},
	{"prp-npa2", "%[1]s has a value that the negative assertion %[2]s denies"},
	{"cls-nothing2", "%[1]s is a member of %[2]s"},
	{"cls-com", "%[1]s is a member of %[2]s and of its complement"},
	{"cls-maxc1", "%[1]s has the value %[2]s where it may have none"},
	{"cls-maxqc1", "%[1]s has the value %[2]s where it may have none of that class"},
	{"cls-maxqc2", "%[1]s has the value %[2]s where it may have none"},
	{"cax-dw", "%[1]s is a member of %[2]s and of a class disjoint with it"},
	{"cax-adc", "%[1]s is a member of %[2]s and of a class disjoint with it"},
	{"dt-diff", "the different values %[1]s and %[2]s are forced to be equal"},
	{"dt-not-type", "%[1]s is required to be a value of %[2]s, and is not"},
	{"dt-ill-typed", "%[1]s has the literal %[2]s, which is not valid for its datatype"},
}

// ClashPredicate returns the internal predicate of the clash with an index in Clashes.
func ClashPredicate(index int) ontology.ID { return ontology.FirstInternalID + ontology.ID(index) }

func clashOf(rule string) Node {
	index := slices.IndexFunc(Clashes, func(c Clash) bool { return c.Rule == rule })
	if index < 0 {
		panic("rules: " + rule + " is not a clash")
	}
	return Node(ClashPredicate(index))
}
