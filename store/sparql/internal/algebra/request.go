package algebra

import "github.com/gyre-rdf/gyre/ontology"

// Symbols describes the variables of a query, or of one operation of an update.
type Symbols struct {
	// Names has each variable's name, or "" for one that the parser made up.
	Names []string
	// Outer finds the variables of the outermost scope by name.
	Outer map[string]Var
	// Matched has every variable but those that a single expression binds.
	Matched Vars
	// Evaluated has the variables that expressions and ORDER BY read.
	Evaluated Vars
}

// Dataset is what FROM and FROM NAMED, or USING, select. If both lists are empty, nothing was selected.
type Dataset struct{ Default, Named []ontology.Term }

// IsZero reports whether nothing was selected.
func (d Dataset) IsZero() bool { return len(d.Default)+len(d.Named) == 0 }

// Form is the keyword with which a query begins.
type Form string

// The forms of query.
const (
	SelectForm    Form = "SELECT"
	AskForm       Form = "ASK"
	ConstructForm Form = "CONSTRUCT"
	DescribeForm  Form = "DESCRIBE"
)

// Query is a parsed query.
type Query struct {
	Symbols
	Form     Form
	Prefixes ontology.Prefixes
	From     Dataset
	Root     *Select
	// Template is that of a CONSTRUCT. Its blank nodes stand for new ones.
	Template []Quad
	Describe []Node
	// Graphs are the nodes that follow GRAPH anywhere in the query.
	Graphs []Node
	// Unsupported, if not nil, says why the query cannot run.
	Unsupported error
}

// Verb is the keyword with which an update operation begins.
type Verb string

// The operations of an update.
const (
	Modify Verb = "" // any form of DELETE and INSERT
	Load   Verb = "LOAD"
	Clear  Verb = "CLEAR"
	Drop   Verb = "DROP"
	Create Verb = "CREATE"
	Add    Verb = "ADD"
	Move   Verb = "MOVE"
	Copy   Verb = "COPY"
)

// Operation is one operation of an update. A zero graph is the default graph.
type Operation struct {
	Symbols
	Verb   Verb
	Silent bool
	// Source is the document of a LOAD, or the graph that ADD, MOVE or COPY reads.
	Source, Target ontology.Term
	// AllNamed widens CLEAR and DROP to the named graphs, and All to the default graph as well.
	AllNamed, All bool

	Delete, Insert []Quad
	Where          *Select // nil in the DATA forms
	With           ontology.Term
	Using          Dataset
	Unsupported    error
}
