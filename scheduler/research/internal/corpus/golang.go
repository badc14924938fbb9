package corpus

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"net/url"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/internal/secret"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

func packageIRI(importPath string) ontology.Term {
	return ontology.IRI("urn:gyre:go:" + (&url.URL{Path: importPath}).EscapedPath())
}

func symbolIRI(pkg ontology.Term, name string) ontology.Term {
	return ontology.IRI(pkg.Value() + "#" + name)
}

// goReader reads one Go file by its syntax alone, so no dependency has to be present and nothing is run.
type goReader struct {
	*source
	files *token.FileSet
	file  *ast.File
	code  string
	pkg   ontology.Term
	parts []part
	// notices has the deprecation in each doc comment, or "", since any number of names may share one.
	notices map[*ast.CommentGroup]string
}

func readGo(_ context.Context, s *source, code string) error {
	code = strings.ReplaceAll(code, secret.Mask, "REDACTED") // what was masked may have been a name
	code = redactLiterals(code)
	r := goReader{source: s, files: token.NewFileSet(), code: code, notices: map[*ast.CommentGroup]string{}}
	var err error
	r.file, err = parser.ParseFile(r.files, "", code, parser.ParseComments|parser.SkipObjectResolution)
	if r.file.Name.Name == "" {
		return err
	}
	if err != nil {
		s.notes = append(s.notes, "read in part: "+err.Error())
	}
	relative, err := filepath.Rel(s.domain.dir, filepath.Dir(s.location))
	if err != nil {
		return err
	}
	importPath := path.Join(s.domain.name, filepath.ToSlash(relative))
	if r.domain.name == "std" { // the standard library's module is no part of its import paths
		importPath = filepath.ToSlash(relative)
	}
	r.pkg = packageIRI(importPath)
	if strings.HasSuffix(s.location, "_test.go") {
		s.link(s.id, "tests", r.pkg)
		r.addSkippedTests()
		return nil
	}
	s.link(s.id, "inPackage", r.pkg)
	s.classify(r.pkg, "Package")
	s.name(r.pkg, importPath)
	s.say(r.pkg, "packageName", r.file.Name.Name)
	s.link(r.pkg, "packageOf", s.domain.id)
	for _, spec := range r.file.Imports {
		if imported, err := strconv.Unquote(spec.Path.Value); err == nil {
			s.link(r.pkg, "imports", packageIRI(imported))
		}
	}
	r.beginPart("package "+r.file.Name.Name, r.file.Doc, r.file.Package)
	r.deprecate(r.pkg, r.file.Doc)
	for _, declaration := range r.file.Decls {
		r.declare(declaration)
	}
	if !ast.IsGenerated(r.file) {
		r.addParts()
		r.addDebts()
	}
	return nil
}

func (r *goReader) declare(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		owner := ""
		if d.Recv != nil && len(d.Recv.List) > 0 {
			owner = receiver(d.Recv.List[0].Type)
		}
		r.beginPart(r.addSymbol(owner, d.Name, d.Doc), d.Doc, d.Pos())
	case *ast.GenDecl:
		r.beginPart("", d.Doc, d.Pos())
		for _, spec := range d.Specs {
			r.declareSpec(spec, d)
		}
	}
}

func (r *goReader) declareSpec(spec ast.Spec, group *ast.GenDecl) {
	docOr := func(own *ast.CommentGroup) *ast.CommentGroup {
		if own == nil {
			return group.Doc
		}
		return own
	}
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			r.beginMember(r.addSymbol("", name, docOr(spec.Doc)), spec.Doc)
		}
	case *ast.TypeSpec:
		r.beginMember(r.addSymbol("", spec.Name, docOr(spec.Doc)), spec.Doc)
		var members *ast.FieldList
		switch t := spec.Type.(type) {
		case *ast.StructType:
			members = t.Fields
		case *ast.InterfaceType:
			members = t.Methods
		default:
			return
		}
		for _, member := range members.List {
			for _, name := range member.Names {
				r.beginMember(r.addSymbol(spec.Name.Name, name, member.Doc), member.Doc)
			}
		}
	}
}

// receiver returns the name of a method's type.
func receiver(t ast.Expr) string {
	for node := range ast.Preorder(t) {
		if name, ok := node.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// addSymbol records a declaration if it is exported, and returns its name within its package's.
func (r *goReader) addSymbol(owner string, ident *ast.Ident, doc *ast.CommentGroup) (qualified string) {
	name := strings.TrimPrefix(owner+"."+ident.Name, ".")
	qualified = r.file.Name.Name + "." + name
	if ident.IsExported() {
		id := symbolIRI(r.pkg, name)
		r.classify(id, "Symbol")
		r.name(id, qualified)
		r.link(id, "declaredIn", r.id)
		r.deprecate(id, doc)
	}
	return qualified
}

// deprecation returns why a doc comment makes its subject invalid, or "".
func (r *goReader) deprecation(doc *ast.CommentGroup) string {
	if doc == nil {
		return ""
	}
	reason, known := r.notices[doc]
	if !known {
		if _, notice, found := strings.Cut("\n"+doc.Text(), "\nDeprecated:"); found {
			notice, _, _ = strings.Cut(notice, "\n\n")
			reason = "is deprecated (" + strings.TrimSuffix(words.Line(notice, 120), ".") + ")"
		}
		r.notices[doc] = reason
	}
	return reason
}

func (r *goReader) deprecate(id ontology.Term, doc *ast.CommentGroup) {
	if reason := r.deprecation(doc); reason != "" {
		r.invalidate(id, reason)
	}
}

// text returns the code between two positions, which may lie past the end of a file that is cut short.
func (r *goReader) text(from, to token.Pos) string {
	file := r.files.File(r.file.FileStart)
	return r.code[file.Offset(from):file.Offset(max(from, to))]
}

func (r *goReader) line(at token.Pos) int { return r.files.PositionFor(at, false).Line }
