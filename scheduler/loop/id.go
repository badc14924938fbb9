package loop

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/gyre-rdf/gyre/ontology"
)

// ID is loop:KIND:SLUG, which is also the loop's IRI.
type ID string

// NewID joins a kind and a slug.
func NewID(kind Kind, slug string) ID { return ID(ontology.Loop + string(kind) + ":" + slug) }

// Term returns the loop's IRI.
func (id ID) Term() ontology.Term { return ontology.IRI(string(id)) }

// Slug returns the part after the kind.
func (id ID) Slug() string { return string(id[strings.LastIndexByte(string(id), ':')+1:]) }

// maxSlug keeps branch and directory names short.
const maxSlug = 48

// Slugify reduces an objective to a-z, 0-9 and single inner hyphens. The slug is
// not whole if words were cut off, or letters had no Latin form.
func Slugify(objective string) (slug string, whole bool) {
	whole = true
	var kept strings.Builder
	for _, r := range norm.NFKD.String(strings.ToLower(objective)) {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			kept.WriteRune(r)
		case unicode.Is(unicode.Mn, r):
		default:
			whole = whole && !unicode.IsLetter(r) && !unicode.IsNumber(r)
			kept.WriteByte(' ')
		}
	}
	slug = strings.Join(strings.Fields(kept.String()), "-")
	if len(slug) > maxSlug {
		end := strings.LastIndexByte(slug[:maxSlug+1], '-')
		if end < 0 {
			end = maxSlug
		}
		return slug[:end], false
	}
	return slug, whole && slug != ""
}
