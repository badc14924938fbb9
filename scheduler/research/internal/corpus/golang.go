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
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// minRemark is the length from which a comment that documents no declaration is a passage.
const minRemark = 160

func packageIRI(importPath string) ontology.Term {
	return ontology.IRI("urn:gyre:go:" + (&url.URL{Path: importPath}).EscapedPath())
}

func symbolIRI(pkg ontology.Term, name string) ontology.Term {
	return ontology.IRI(pkg.Value() + "#" + name)
}

// goReader reads one Go file by its syntax alone, so no dependency has to be present and nothing is run.
type goReader struct {
	*source
	files   *token.FileSet
	file    *ast.File
	code    string
	pkg     ontology.Term
	subject map[*ast.CommentGroup]string // what each doc comment is about
	members map[*ast.CommentGroup]string // the text of the group that a comment heads
}

func readGo(_ context.Context, s *source, code string) error {
	r := goReader{source: s, files: token.NewFileSet(), code: code, subject: map[*ast.CommentGroup]string{}, members: map[*ast.CommentGroup]string{}}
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
	r.pkg = packageIRI(importPath)
	if strings.HasSuffix(s.location, "_test.go") {
		s.link(s.id, "tests", r.pkg)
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
	r.subject[r.file.Doc] = "package " + r.file.Name.Name
	for _, declaration := range r.file.Decls {
		r.declare(declaration)
	}
	if !ast.IsGenerated(r.file) {
		r.addComments()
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
		r.addSymbol(owner, d.Name, d.Doc)
	case *ast.GenDecl:
		if d.Lparen.IsValid() && d.Tok != token.IMPORT && d.Doc != nil {
			r.members[d.Doc] = r.code[r.files.Position(d.Lparen).Offset+1:][:max(0, min(d.Rparen, r.file.FileEnd)-d.Lparen-1)]
		}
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
			r.addSymbol("", name, docOr(spec.Doc))
		}
	case *ast.TypeSpec:
		r.addSymbol("", spec.Name, docOr(spec.Doc))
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
				r.addSymbol(spec.Name.Name, name, member.Doc)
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

func (r *goReader) addSymbol(owner string, ident *ast.Ident, doc *ast.CommentGroup) {
	name := strings.TrimPrefix(owner+"."+ident.Name, ".")
	qualified := r.file.Name.Name + "." + name
	if r.subject[doc] == "" {
		r.subject[doc] = qualified
	}
	if !ident.IsExported() {
		return
	}
	id := symbolIRI(r.pkg, name)
	r.classify(id, "Symbol")
	r.name(id, qualified)
	r.link(id, "declaredIn", r.id)
	if _, notice, found := strings.Cut("\n"+doc.Text(), "\nDeprecated:"); found {
		notice, _, _ = strings.Cut(notice, "\n\n")
		r.invalidate(id, "is deprecated ("+strings.TrimSuffix(words.Line(notice, 120), ".")+")")
	}
}

// addComments makes a passage of each doc comment and of each long remark. A licence before the package clause is neither.
func (r *goReader) addComments() {
	for _, comment := range r.file.Comments {
		text, subject := comment.Text(), r.subject[comment]
		if subject == "" && (len(text) < minRemark || comment.Pos() < r.file.Package) || strings.HasPrefix(text, "Copyright") {
			continue
		}
		if subject == "" {
			subject = r.file.Name.Name + "/" + filepath.Base(r.location)
		}
		line := r.files.PositionFor(comment.Pos(), false).Line
		start, open := line, ""
		for _, b := range paragraphs(text) {
			if len(open)+len(b.text) > passageSize && open != "" {
				r.addPassage(start, subject, strings.TrimSpace(open))
				start, open = line+b.place-1, ""
			}
			flat := words.Line(b.text, 4*passageSize)
			open += flat + "\n"
			r.tally.Add(r.analyzer, flat, words.InText)
		}
		if open += words.Line(r.members[comment], passageSize); open != "" {
			r.addPassage(start, subject, strings.TrimSpace(open))
		}
	}
}
