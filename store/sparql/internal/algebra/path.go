package algebra

import "github.com/gyre-rdf/gyre/ontology"

// PathOp is the kind of a property path.
type PathOp uint8

// The kinds of path. Inversion is pushed down to the links.
const (
	Link    PathOp = iota // by Predicates[0]
	Negated               // a link by any predicate but Predicates
	Sequence
	Alternative
	ZeroOrOne
	ZeroOrMore
	OneOrMore
)

// Path is a property path.
type Path struct {
	Op         PathOp
	Predicates []ontology.Term
	Backward   bool // a link is followed from object to subject
	Parts      []*Path
}

// Inverse returns the path that leads the other way.
func (p *Path) Inverse() *Path {
	inverse := &Path{Op: p.Op, Predicates: p.Predicates, Backward: !p.Backward, Parts: make([]*Path, len(p.Parts))}
	for i, part := range p.Parts {
		inverse.Parts[len(p.Parts)-1-i] = part.Inverse()
	}
	return inverse
}

// Reach matches the pairs of nodes that a path with ?, * or + connects, each
// pair once. The parser turns all other paths into triples and unions.
type Reach struct {
	Scope
	S, O, G Node
	Path    *Path
	// Grounded says that an end is always matched by a triple of the same
	// graph, so a path of no steps need not check that the graph has the node.
	Grounded bool
}

// NewReach makes a Reach.
func NewReach(s Node, path *Path, o, g Node) *Reach {
	return &Reach{Scope: binding(VarsOf(s.Var, o.Var), g), S: s, O: o, G: g, Path: path}
}
