package algebra

import "slices"

// Group joins its elements and keeps the solutions that pass its filters.
// Optional, Minus and Bind are barriers: each applies to all that precedes it.
// Their Sensitive variables say which later elements may not move before them.
type Group struct {
	Scope
	Elements []Pattern
	Filters  []*Expr
}

// Optional extends a solution where it can. The body's filters see that solution.
type Optional struct {
	Scope
	Body *Group
}

// Minus removes the solutions that agree with one of its body on a Shared variable.
type Minus struct {
	Scope
	Body   *Group
	Shared Vars
	// Overlaps says that some variable is always bound on both sides.
	Overlaps bool
}

// Bind gives a variable the value of an expression, unless that is an error.
type Bind struct {
	Scope
	Var  Var
	Expr *Expr
}

// NewOptional makes an Optional.
func NewOptional(elements []Pattern, filters []*Expr) *Optional {
	// Unlike the filters, barriers must not see the solution that is being extended.
	body := NewGroup([]Pattern{NewGroup(elements, nil)}, filters)
	return &Optional{Scope{Possible: body.Possible, Mentioned: body.Mentioned, Volatile: body.Volatile}, body}
}

// NewMinus makes a Minus.
func NewMinus(body *Group) *Minus {
	return &Minus{Scope: Scope{Mentioned: body.Mentioned, Volatile: body.Volatile}, Body: body}
}

// NewBind makes a Bind.
func NewBind(v Var, e *Expr) *Bind {
	return &Bind{Scope{Possible: VarsOf(v), Mentioned: e.Vars.Union(VarsOf(v)), Volatile: e.Volatile}, v, e}
}

// IsBarrier reports whether p applies to what precedes it rather than joining with it.
func IsBarrier(p Pattern) bool {
	switch p.(type) {
	case *Optional, *Minus, *Bind:
		return true
	}
	return false
}

// NewGroup makes a Group, and tells each barrier what precedes it. Inner
// groups whose braces make no difference are dissolved.
func NewGroup(elements []Pattern, filters []*Expr) *Group {
	g := &Group{Elements: make([]Pattern, 0, len(elements))}
	for _, element := range elements {
		inner, ok := element.(*Group)
		if !ok || !inner.Sensitive.IsEmpty() || inner.Volatile || slices.ContainsFunc(inner.Elements, IsBarrier) {
			g.add(element)
			continue
		}
		for _, element := range inner.Elements {
			g.add(element)
		}
		g.filter(inner.Filters)
	}
	g.filter(filters)
	for _, f := range g.Filters {
		g.mention(f.Vars, f.Volatile)
		g.Sensitive = g.Sensitive.Union(f.Vars.Minus(g.Certain))
	}
	return g
}

func (g *Group) add(element Pattern) {
	scope := element.Variables()
	if IsBarrier(element) {
		scope.Sensitive = scope.Mentioned.Minus(g.Certain)
		g.Sensitive = g.Sensitive.Union(scope.Sensitive)
	}
	if minus, ok := element.(*Minus); ok {
		minus.Shared, minus.Overlaps = g.Possible.Intersect(minus.Body.Possible), g.Certain.Meets(minus.Body.Certain)
	}
	g.Certain, g.Possible = g.Certain.Union(scope.Certain), g.Possible.Union(scope.Possible)
	g.mention(scope.Mentioned, scope.Volatile)
	g.Elements = append(g.Elements, element)
}

// filter splits conjunctions, so that each part can be tested as early as it is able.
func (g *Group) filter(filters []*Expr) {
	for _, f := range filters {
		if f.Op == "&&" {
			g.filter(f.Args)
		} else {
			g.Filters = append(g.Filters, f)
		}
	}
}
