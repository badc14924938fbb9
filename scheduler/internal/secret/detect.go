// Package secret recognises keys and tokens, in text and in the environment.
package secret

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/DefangLabs/secret-detector/pkg/detectors/aws"
	"github.com/DefangLabs/secret-detector/pkg/detectors/github"
	"github.com/DefangLabs/secret-detector/pkg/detectors/helpers"
	"github.com/DefangLabs/secret-detector/pkg/detectors/mailchimp"
	"github.com/DefangLabs/secret-detector/pkg/detectors/npm"
	"github.com/DefangLabs/secret-detector/pkg/detectors/sendgrid"
	"github.com/DefangLabs/secret-detector/pkg/detectors/slack"
	"github.com/DefangLabs/secret-detector/pkg/detectors/square"
	"github.com/DefangLabs/secret-detector/pkg/detectors/stripe"
	"github.com/DefangLabs/secret-detector/pkg/secrets"
)

// The lengths between which a word can be a token.
const shortestToken, longestToken = 20, 400

// Only detectors of an issuer's own format are used: those that guess from entropy take every checksum for a key.
var detectors = sync.OnceValue(func() []secrets.Detector {
	format := func(kind, pattern string) secrets.Detector {
		return helpers.NewRegexDetectorBuilder(kind, pattern).Build()
	}
	return []secrets.Detector{
		aws.NewClientIdDetector(), github.NewDetector(), mailchimp.NewDetector(), npm.NewDetector(),
		sendgrid.NewDetector(), slack.NewDetector(), square.NewDetector(), stripe.NewDetector(),
		format("Anthropic key", `sk-ant-[\w-]{24,}`),
		format("OpenAI key", `sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|[A-Za-z0-9]{32,})`),
		format("GitHub token", `github_pat_\w{60,}`),
		format("GitLab token", `glpat-[\w.-]{20,}`),
		format("Google API key", `AIza[\w-]{35}`),
		format("Hugging Face token", `hf_[A-Za-z0-9]{34}`),
		format("PyPI token", `pypi-AgE[\w-]{50,}`),
		format("Stripe key", `[rs]k_live_[A-Za-z0-9]{25,}`),
	}
})

// Found is a secret in a text.
type Found struct {
	Kind    string
	Value   string
	Guessed bool // it only looks random; it is in no issuer's format
}

var (
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:secret|token|passw(?:or)?d|api_?key|access_?key)\w*(?: string)?["']?\]?\s*(?::=|=>|[:=])\s*` +
			`(?:\[\]byte\()?["'\x60]?([\w+/=-]{20,})(?:["'\x60\s,;]|$)`)
	})
	urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/\s:@]*:([^/\s@]+)@`) })
	privateKey  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|["'+]|[\w-]+: .*)*((?:[A-Za-z0-9+/=]{40,}(?:\s|\\[nr]|["'+])*)+[A-Za-z0-9+/=]*)`)
	})
)

// Find returns the secrets in text: tokens in a known format, the bodies of private keys,
// and random-looking passwords in URLs and in assignments to names such as api_key.
func Find(text string) []Found {
	var found []Found
	for word := range words(text) {
		for _, detector := range detectors() {
			if hits, _ := detector.ScanMap(map[string]string{"": word}); len(hits) > 0 && !placeholder(word) {
				found = append(found, Found{Kind: hits[0].Type, Value: word})
				break
			}
		}
	}
	for line := range strings.Lines(text) {
		if !hasRandomRun(line) {
			continue
		}
		for _, pattern := range []*regexp.Regexp{assignment(), urlPassword()} {
			for _, match := range pattern.FindAllStringSubmatch(line, -1) {
				if random(match[1]) && !placeholder(match[1]) {
					found = append(found, Found{Kind: "password or key", Value: match[1], Guessed: true})
				}
			}
		}
	}
	if strings.Contains(text, "PRIVATE KEY") {
		for _, match := range privateKey().FindAllStringSubmatch(text, -1) {
			found = append(found, Found{Kind: "private key", Value: strings.TrimSpace(match[1])})
		}
	}
	return found
}

func alphanumeric(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}

// words yields the words that could be tokens. Names and checksums are passed over, since the detectors are slow.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, `\n`, " "), `\t`, " ") // as inside JSON or a string literal
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !alphanumeric(r) && r != '_' && r != '-' && r != '.' }) {
			word = strings.Trim(word, ".")
			if len(word) < shortestToken || len(word) > longestToken {
				continue
			}
			if couldBeToken(word) && !yield(word) {
				return
			}
		}
	}
}

// couldBeToken reports whether a word has an issuer's short prefix and then a long run, or is one of the two other shapes.
func couldBeToken(word string) bool {
	if word[0] == 'A' && (strings.HasPrefix(word, "AIza") || len(word) == 20 && word == strings.ToUpper(word)) {
		return true
	}
	if len(word) > 34 && word[32:35] == "-us" {
		return true
	}
	prefix := strings.IndexAny(word[:7], "_-.")
	return prefix >= 2 && len(word) > 25 && (len(word) > 34 || strings.ContainsAny(word, "0123456789"))
}

func hasRandomRun(line string) bool {
	for word := range strings.FieldsSeq(line) {
		if len(word) < shortestToken {
			continue
		}
		for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(`:@"'`, r) }) {
			if random(run) {
				return true
			}
		}
	}
	return false
}

// random reports whether text moves between digits, capitals and small letters more often than names and prose do.
func random(text string) bool {
	changes, digits, last := 0, 0, 0
	for _, r := range text {
		class := last
		switch {
		case r >= '0' && r <= '9':
			class, digits = 1, digits+1
		case r >= 'A' && r <= 'Z':
			class = 2
		case r >= 'a' && r <= 'z':
			class = 3
		}
		if class != last {
			changes, last = changes+1, class
		}
	}
	return digits >= 2 && changes >= 8 && changes >= min(len(text), 40)/3
}

func placeholder(value string) bool {
	value = strings.ToLower(value)
	for _, sign := range []string{"example", "xxxxxx", "000000000000", "placeholder", "your_", "your-", "dummy", "${", "{{"} {
		if strings.Contains(value, sign) {
			return true
		}
	}
	return false
}
