package algebra

import (
	"github.com/gyre-rdf/gyre/store/sparql/internal/function"
)

// Expr is an expression: a Node if Op is empty, and otherwise a call.
type Expr struct {
	Node
	Op   string // as function.Lookup names it, a function's IRI, or "EXISTS"
	Args []*Expr
	// Pattern is that of an EXISTS, which the evaluator knows by the number Slot.
	Pattern *Group
	Slot    Var

	Eval      function.Func
	Vars      Vars
	Volatile  bool
	HasExists bool
}

// Leaf makes the expression for a term or a variable.
func Leaf(n Node) *Expr {
	e := &Expr{Node: n, Vars: VarsOf(n.Var)}
	if slot := int(n.Var); slot != 0 {
		e.Eval = func(env function.Env) function.Value { return env.Var(slot) }
	} else {
		constant := function.Of(n.Term)
		e.Eval = func(function.Env) function.Value { return constant }
	}
	return e
}

// Call applies an operator or a built-in function.
func Call(op string, args ...*Expr) *Expr {
	builtin, _ := function.Lookup(op)
	return Apply(op, builtin, args)
}

// Apply makes a call of any function.
func Apply(op string, f function.Builtin, args []*Expr) *Expr {
	e := &Expr{Op: op, Args: args, Volatile: f.Volatile}
	compiled := make([]function.Func, len(args))
	for i, arg := range args {
		compiled[i] = arg.Eval
		e.Vars, e.Volatile, e.HasExists = e.Vars.Union(arg.Vars), e.Volatile || arg.Volatile, e.HasExists || arg.HasExists
	}
	e.Eval = f.Compile(compiled)
	return e
}

// Exists makes an EXISTS.
func Exists(slot Var, pattern *Group) *Expr {
	return &Expr{
		Op: "EXISTS", Pattern: pattern, Slot: slot, Eval: function.Exists(int(slot)),
		Vars: pattern.Mentioned, Volatile: pattern.Volatile, HasExists: true,
	}
}
