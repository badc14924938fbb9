package secret

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// shortestValue is the length below which a variable's value is too common a word to redact.
const shortestValue = 8

// Keeper knows the secrets in an environment, and keeps them from children and out of text.
type Keeper struct {
	environ []string
	named   []string
	values  []string // longest first, so that one inside another leaves nothing over
}

// NewKeeper returns a Keeper that passes on environ, and redacts the secrets among the
// known entries. The named variables are secret whatever they are called.
func NewKeeper(environ, known, named []string) *Keeper {
	k := &Keeper{environ: environ, named: named}
	for _, entry := range known {
		name, value, _ := strings.Cut(entry, "=")
		if password := passwordIn(value); password != "" {
			value = password
		} else if !k.secret(name, value) || describesSecret(name, value) {
			continue
		}
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortestValue {
				k.values = append(k.values, line)
			}
		}
	}
	slices.SortFunc(k.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return k
}

// describesSecret reports whether a variable only says where a secret is, or what it is called.
func describesSecret(name, value string) bool {
	if slices.Contains([]string{"NAME", "PATH", "FILE", "DIR", "MODE", "TYPE", "HOST", "USER", "PROVIDER"}, name[strings.LastIndex(name, "_")+1:]) {
		return true
	}
	_, err := os.Stat(value)
	return strings.HasPrefix(value, "/") && err == nil
}

func passwordIn(value string) string {
	if match := urlPassword().FindStringSubmatch(value); match != nil {
		return match[1]
	}
	return ""
}

func (k *Keeper) secret(name, value string) bool {
	upper := strings.ToUpper(name)
	switch {
	case slices.Contains(k.named, name):
		return true
	case strings.HasPrefix(name, "GIT_CONFIG_"), name == "SSH_AUTH_SOCK":
		return false
	case strings.HasSuffix(upper, "PROXY"), strings.HasSuffix(upper, "INDEX_URL"), strings.HasSuffix(upper, "REGISTRY"):
		return false // no build works without these, even if they hold a password
	}
	for word := range strings.SplitSeq(upper, "_") {
		if slices.Contains([]string{"KEY", "KEYS", "PAT", "AUTH", "PASS", "DSN", "COOKIE"}, word) {
			return true
		}
		for _, end := range []string{"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL", "CREDENTIALS"} {
			if strings.HasSuffix(word, end) {
				return true
			}
		}
	}
	return name == "MYSQL_PWD" || passwordIn(value) != "" || len(Find(value)) > 0
}

// Environ returns the environment without its secrets, except the variables to pass. One that ends in * is a prefix.
func (k *Keeper) Environ(pass ...string) []string {
	return slices.DeleteFunc(slices.Clone(k.environ), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		passed := slices.ContainsFunc(pass, func(p string) bool {
			prefix, wild := strings.CutSuffix(p, "*")
			return p == name || wild && strings.HasPrefix(name, prefix)
		})
		return !passed && k.secret(name, value)
	})
}

// Redact masks the environment's secrets, and whatever Find finds.
func (k *Keeper) Redact(text string) string { return redact(text, k.values) }

// RedactCode is Redact for a patch, which must still apply. It spares a password that is an ordinary word, such as "postgres".
func (k *Keeper) RedactCode(text string) string {
	return redact(text, slices.DeleteFunc(slices.Clone(k.values), func(value string) bool {
		return len(value) < 2*shortestValue && strings.TrimFunc(value, unicode.IsLower) == ""
	}))
}

func redact(text string, values []string) string {
	for _, value := range values {
		text = strings.ReplaceAll(text, value, Mask)
	}
	found := Find(text)
	if len(found) == 0 {
		return text
	}
	pairs := make([]string, 0, 2*len(found))
	for _, f := range found {
		pairs = append(pairs, f.Value, Mask)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// Find returns what the function Find does, and the environment's secrets that are in text.
func (k *Keeper) Find(text string) []Found {
	found := Find(text)
	for _, value := range k.values {
		// A password such as "postgres" is also an ordinary word.
		if random(value) && strings.Contains(text, value) {
			found = append(found, Found{Kind: "secret from the environment", Value: value})
		}
	}
	return found
}
