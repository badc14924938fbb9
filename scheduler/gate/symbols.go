package gate

import (
	"context"
	"go/ast"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/gyre-rdf/gyre/scheduler/internal/process"
	"github.com/gyre-rdf/gyre/scheduler/internal/secret"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

// explain turns a type error into a finding, with the symbol that it is about.
func explain(pkg *packages.Package, e types.Error, unlisted map[string]string) finding {
	place := e.Fset.Position(e.Pos)
	f := blocker(step.TypeError, place.Filename, "%s", strings.Join(strings.Fields(e.Msg), " "))
	f.Line = place.Line
	var around []ast.Node // from the error outwards
	for _, file := range pkg.Syntax {
		if file.FileStart <= e.Pos && e.Pos < file.FileEnd {
			around, _ = astutil.PathEnclosingInterval(file, e.Pos, e.Pos+1)
		}
	}
	switch {
	case strings.HasPrefix(e.Msg, "could not import "):
		if spec, ok := nearest[*ast.ImportSpec](around); ok {
			imported, _ := strconv.Unquote(spec.Path.Value)
			why, _, _ := strings.Cut(unlisted[imported], "\n")
			if why != "" {
				f.Message = "could not import " + imported + ": " + strings.TrimSuffix(why, "; to add it:")
			}
			if strings.Contains(why, "no required module provides") || strings.Contains(why, "is not in std") || strings.Contains(why, "cannot find module") {
				f.Rule, f.Symbol = step.InventedSymbol, imported
			}
		}
	case strings.HasPrefix(e.Msg, "undefined: "), strings.Contains(e.Msg, " undefined (type "), strings.HasPrefix(e.Msg, "unknown field "):
		if f.Symbol = missingSymbol(pkg, around, e.Msg); f.Symbol != "" {
			f.Rule = step.InventedSymbol
		}
	case strings.HasPrefix(e.Msg, "not enough arguments"), strings.HasPrefix(e.Msg, "too many arguments"):
		f.Rule = step.WrongArity
		// The error is at the closing bracket or at the first argument too many, which may itself be a call.
		for _, node := range around {
			if call, ok := node.(*ast.CallExpr); ok && call.Lparen < e.Pos {
				f.Symbol = nameOf(typeutil.Callee(pkg.TypesInfo, call))
				break
			}
		}
	case strings.HasPrefix(e.Msg, "assignment mismatch") && strings.Contains(e.Msg, " returns "):
		f.Rule = step.WrongArity
		if assignment, ok := nearest[*ast.AssignStmt](around); ok {
			if call, ok := assignment.Rhs[0].(*ast.CallExpr); ok {
				f.Symbol = nameOf(typeutil.Callee(pkg.TypesInfo, call))
			}
		}
	}
	return f
}

func nearest[T ast.Node](around []ast.Node) (found T, ok bool) {
	for _, node := range around {
		if found, ok = node.(T); ok {
			break
		}
	}
	return found, ok
}

// missingSymbol names what the identifier at an error refers to. It is empty for a forgotten import.
func missingSymbol(pkg *packages.Package, around []ast.Node, message string) string {
	name, ok := nearest[*ast.Ident](around)
	if !ok {
		return ""
	}
	if literal, ok := nearest[*ast.CompositeLit](around); ok && strings.HasPrefix(message, "unknown field ") {
		return memberOf(pkg.TypesInfo.TypeOf(literal), name.Name)
	}
	selector, selects := around[1].(*ast.SelectorExpr)
	switch {
	case !selects:
		return strings.TrimSuffix(pkg.PkgPath, "_test") + "." + name.Name
	case selector.Sel != name:
		return ""
	}
	if qualifier, ok := selector.X.(*ast.Ident); ok {
		if imported, ok := pkg.TypesInfo.Uses[qualifier].(*types.PkgName); ok {
			return imported.Imported().Path() + "." + name.Name
		}
	}
	return memberOf(pkg.TypesInfo.TypeOf(selector.X), name.Name)
}

func memberOf(owner types.Type, member string) string {
	if pointer, ok := types.Unalias(owner).(*types.Pointer); ok {
		owner = pointer.Elem()
	}
	if named, ok := types.Unalias(owner).(*types.Named); ok && named.Obj().Pkg() != nil {
		return nameOf(named.Obj()) + "." + member
	}
	return ""
}

func nameOf(object types.Object) string {
	if object == nil || object.Pkg() == nil {
		return ""
	}
	if function, ok := object.(*types.Func); ok && function.Signature().Recv() != nil {
		return memberOf(function.Signature().Recv().Type(), object.Name())
	}
	return object.Pkg().Path() + "." + object.Name()
}

// Existing returns those of the findings' symbols that exist in the project in dir. Go symbols are
// looked up with the type checker. A checker's, such as "py:name", exists if a file of that type defines the name.
func Existing(ctx context.Context, dir string, symbols []string) ([]string, error) {
	env := secret.NewKeeper(os.Environ(), nil, nil).Environ()
	var paths []string
	for _, symbol := range symbols {
		// The dots of a package's own name cannot be told from the others.
		for end := strings.LastIndexByte(symbol, '/') + 1; end <= len(symbol); end++ {
			if (end == len(symbol) || symbol[end] == '.') && module.CheckImportPath(symbol[:end]) == nil && !slices.Contains([]string{"all", "std", "cmd", "tool", "work"}, symbol[:end]) {
				paths = append(paths, symbol[:end])
			}
		}
	}
	var loaded []*packages.Package
	if len(paths) > 0 {
		var err error
		if loaded, err = load(ctx, dir, env, loadTypes&^packages.NeedTypesInfo, paths...); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(symbols), func(symbol string) bool {
		if extension, name, ok := strings.Cut(symbol, ":"); ok {
			return !defined(ctx, dir, env, extension, name)
		}
		return !slices.ContainsFunc(loaded, func(pkg *packages.Package) bool { return declares(pkg, symbol) })
	}), ctx.Err()
}

func declares(pkg *packages.Package, symbol string) bool {
	path := strings.TrimSuffix(pkg.PkgPath, "_test")
	rest, inside := strings.CutPrefix(symbol, path+".")
	if len(pkg.GoFiles) == 0 || !inside {
		return len(pkg.GoFiles) > 0 && symbol == path
	}
	name, member, hasMember := strings.Cut(rest, ".")
	object := pkg.Types.Scope().Lookup(name)
	if object != nil && hasMember {
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, pkg.Types, member)
	}
	return object != nil
}

func defined(ctx context.Context, dir string, env []string, extension, name string) bool {
	name = regexp.QuoteMeta(name)
	definition := `(def|class|function|const|let|var|type|interface|enum|fn|struct) +` + name + `([^[:alnum:]_]|$)|^` + name + ` *[:=]`
	exitCode, err := process.Run(ctx, process.Command{
		Args: []string{"git", "grep", "--quiet", "--no-index", "--exclude-standard", "-E", "-e", definition, "--", "*." + extension},
		Dir:  dir, Env: env, Stdout: io.Discard,
	})
	return err == nil && exitCode == 0
}
