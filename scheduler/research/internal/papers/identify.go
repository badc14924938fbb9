package papers

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

var arxivPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^/(?:abs/|pdf/|10\.48550/arxiv\.)(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})(?:v\d+)?(?:\.pdf)?/?$`)
})

// Identify returns the one IRI for the paper at an arXiv, DOI or OpenAlex address,
// whatever its version or format, or "" for any other address.
func Identify(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	path := strings.ToLower(u.Path)
	within := func(domain string) bool { return strings.HasSuffix("."+strings.ToLower(u.Host), "."+domain) }
	switch arxiv := arxivPath().FindStringSubmatch(path); {
	case arxiv != nil && (within("arxiv.org") || within("doi.org")):
		return "https://arxiv.org/abs/" + arxiv[1]
	case within("doi.org") && strings.HasPrefix(path, "/10."):
		return (&url.URL{Scheme: "https", Host: "doi.org", Path: path}).String()
	case within("openalex.org") && strings.HasPrefix(path, "/w"):
		return (&url.URL{Scheme: "https", Host: "openalex.org", Path: strings.ToUpper(path)}).String()
	}
	return ""
}
