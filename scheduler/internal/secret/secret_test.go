package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestEnviron(t *testing.T) {
	kept := []string{"PATH=/bin", "GIT_AUTHOR_NAME=a", "KEYBOARD=us", "TOKENIZERS_PARALLELISM=false", "GIT_CONFIG_KEY_0=a.b", "HTTPS_PROXY=http://u:proxy-password@proxy", "ANTHROPIC_API_KEY=vendor-value"}
	dropped := []string{"GYRE_TOKEN=x", "AWS_SECRET_ACCESS_KEY=x", "PGPASSWORD=x", "npm_config__authToken=x", "DB=postgres://u:p@h/db", "ODD=named-value", "INNOCENT=ghp_" + strings.Repeat("a1B", 12)}
	environ := slices.Concat(kept, dropped)
	k := NewKeeper(environ, environ, []string{"ODD"})
	if got := k.Environ("ANTHROPIC_*"); !slices.Equal(got, kept) {
		t.Errorf("a child gets %v", got)
	}
	if got := k.Redact("vendor-value, named-value, proxy-password, /bin, x"); got != "[redacted], [redacted], [redacted], /bin, x" {
		t.Errorf("Redact: %s", got)
	}
}

func TestAPatchKeepsOrdinaryWords(t *testing.T) {
	k := NewKeeper(nil, []string{"PGPASSWORD=postgres", "KEY_VAULT_NAME=shop-prod", "API_TOKEN=value-1234"}, nil)
	if got := k.RedactCode("+postgres shop-prod value-1234"); got != "+postgres shop-prod [redacted]" {
		t.Error(got)
	}
}

func TestRedactFindsKeysInsideOtherText(t *testing.T) {
	k := NewKeeper(nil, nil, nil)
	body := strings.Repeat("q8Zr2LmX", 8)
	for _, text := range []string{
		`{"out":"line\nsk-proj-` + body + `\n"}`,
		"see https://user:" + body + "@host/path.",
		"export MY_SECRET=" + body,
		`"key:\tsk-proj-` + body + `"`,
		"const apiKey string = `" + body + "`",
		`settings["password"] = []byte("` + body + `")`,
		`"-----BEGIN ` + `PRIVATE KEY-----\n` + body + `\n` + body + `\n-----END PRIVATE KEY-----"`,
		"+-----BEGIN " + "PRIVATE KEY-----\r\n+" + body + "\r\n+" + body + "\r\n",
	} {
		if got := k.Redact(text); strings.Contains(got, body[:8]) || !strings.Contains(got, Mask) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	text := strings.Repeat("\tif err := scheduler.LoadIteration(ctx, loop.Identifier); err != nil { // see https://example.com/a/b_c.html\n\t\treturn fault.New(fault.Input, \"bad_workspace_name_v2\")\n", 5000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Find(text)
	}
}
