package syntax

import (
	"regexp"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/ontology/syntax/lexer"
)

// headBytes is how much of a document is examined to tell what it is.
const headBytes = 4 << 10

// detect returns the notation of a document that begins with head. XML and
// JSON are known by their content, whatever the file is called. The zero
// Notation stands for any of N-Triples, N-Quads, Turtle and TriG.
func detect(name, head string) Notation {
	head = strings.TrimLeft(head, space)
	byName := NotationOf(name)
	switch {
	case startsLikeXML(head):
		return RDFXML
	case startsLikeJSON(head), byName == JSONLD && !startsLikeTurtle(head):
		return JSONLD
	case byName == RDFXML && head == "":
		return RDFXML
	case byName == RDFXML || byName == JSONLD:
		return ""
	}
	return byName
}

const space = " \t\r\n"

// startsLikeXML relies on an IRI holding no space, while a root element must declare a namespace.
func startsLikeXML(head string) bool {
	tag, ok := strings.CutPrefix(head, "<")
	if !ok {
		return false
	}
	if strings.HasPrefix(tag, "!--") {
		return true
	}
	end := strings.IndexAny(tag, space+">")
	if end <= 0 || tag[end] == '>' {
		return false
	}
	isProlog := tag[0] == '?' || tag[0] == '!'
	return isProlog || lexer.IsNCName(strings.Replace(tag[:end], ":", "", 1)) && strings.Contains(tag, "xmlns")
}

func startsLikeJSON(head string) bool {
	object, ok := strings.CutPrefix(strings.TrimLeft(head, "["+space), "{")
	return ok && strings.HasPrefix(strings.TrimLeft(object, space), `"`)
}

func startsLikeTurtle(head string) bool {
	return head != "" && strings.IndexByte("@<#_Pp", head[0]) >= 0
}

// A lookalike is something that people take for RDF.
type lookalike struct {
	start     *regexp.Regexp
	what, fix string
}

const saveAsRDF = "save it as RDF/XML or Turtle (in Protégé: File, Save as)"

var lookalikes = sync.OnceValue(func() []lookalike {
	const comments = `\A(\s|#.*\n)*`
	const prolog = `\A(\s|<\?[^>]*>|<!--(?s:.*?)-->)*`
	const unpack = "unpack it first; only gzip and zstd are read directly"
	return []lookalike{
		{regexp.MustCompile(`(?i)` + prolog + `<(!doctype\s+html|html|head|body)[\s>]`), "an HTML page", downloadAgain},
		{regexp.MustCompile(comments + `(Prefix|Ontology)\s*\(`), "OWL functional syntax", saveAsRDF},
		{regexp.MustCompile(comments + `(Prefix|Ontology):\s`), "OWL Manchester syntax", saveAsRDF},
		{regexp.MustCompile(`\Aformat-version:`), "an OBO flat file", saveAsRDF},
		{regexp.MustCompile(`\Aversion https://git-lfs`), "a Git LFS pointer", "run git lfs pull to get the file itself"},
		{regexp.MustCompile(`\APK\x03\x04`), "a zip archive", unpack},
		{regexp.MustCompile(`\ABZh\d`), "a bzip2 archive", unpack},
		{regexp.MustCompile(`\A.7zXZ\x00`), "an xz archive", unpack},
		{regexp.MustCompile(`\A(?s:.{257})ustar`), "a tar archive", unpack},
		{regexp.MustCompile(`\A%PDF-`), "a PDF document", "give an RDF file"},
		{regexp.MustCompile(`\A([^\x00]\x00|\x00[^\x00]){2}`), "UTF-16 without a byte order mark", "save it as UTF-8"},
	}
})

const downloadAgain = "a download probably saved a web page or an error in place of the file, so fetch the raw file"

// identify says what a document that failed to parse really is, or returns nil.
func identify(name, head string) error {
	for _, other := range lookalikes() {
		if other.start.MatchString(head) {
			return notRDF(name, other.what, other.fix)
		}
	}
	return nil
}

func notRDF(name, what, fix string) error {
	return fault.New(fault.Input, "not_rdf", "this is %s, not an RDF format that gyre reads", what).
		At(fault.Place{File: name}).WithFix("%s", fix)
}
