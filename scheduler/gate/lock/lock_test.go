package lock

import "testing"

func TestMatch(t *testing.T) {
	for target, want := range map[string]string{
		"auth": "auth", "internal/auth/token.go": "auth", "Auth.java": "auth", "auth_test.go": "auth", `src\vault\a.cs`: "vault",
		".secrets.yml": "secrets", "hash-chain.ts": "hashchain", "judge_threshold": "judge", "loosen the Hash Chain.": "hashchain", "floors": "floors",
		"author.go": "", "oauth/a.go": "", "internal/secret/detect.go": "", "math/identity_matrix.py": "", "math/floor.go": "", "the author's judgement": "", "sealed": "", "": "",
	} {
		if got, locked := Match(target); got != want || locked != (want != "") {
			t.Errorf("Match(%q) = %q, %v; want %q", target, got, locked, want)
		}
	}
}
