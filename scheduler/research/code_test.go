package research_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestSecretsInGoLiteralsStayOut(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const random, weak = "q8Zr2LmX9vTb4KcW7yHn3PdF", "opensesame"
	code := "package a\n\nimport \"example.com/a2a/k8s/v2/s3/ec2\"\n\nconst tokenEnv, tokenKind = \"DEPLOY_TOKEN\", \"a: b@c\"\n\nfunc F() {\n"
	for i, line := range []string{
		`req.Header.Set("Authorization", "Bearer RANDOM")`, `x := []byte("RANDOM.x~y")`, "x := `first\n\tRANDOM\n`", `// sign("RANDOM")`,
		`password := "WEAK"`, `os.Setenv("DB_PASSWORD", "WEAK")`, `c := Config{ClientSecret: "WEAK"}`, `if apiKey == "WEAK-1234" {}`,
		`open("root:WEAK@tcp(db)/x")`, `open("postgres://bob:WEAK@db/x")`, `open("host=db password=WEAK user=bob")`,
	} {
		code += strings.NewReplacer("RANDOM", fmt.Sprint(i, random), "WEAK", weak).Replace(line) + "\n"
	}
	b.ingest("a.go", code+"}\n\ntype Later struct{ A int `rdf:\"@id,Tag\"` }\n", "cut.go", "package a\n\nvar x = \""+random)
	for text, want := range map[string]bool{random: false, weak: false, "DEPLOY_TOKEN": true, "a: b@c": true, "user=bob": true, "redacted]@id": false, "a.go:23": true} {
		if b.says(text) != want {
			t.Errorf("the graph has %q: want %v", text, want)
		}
	}
	if !b.holds(`ASK { ?package gyre:imports <urn:gyre:go:example.com/a2a/k8s/v2/s3/ec2> }`) {
		t.Error("an import path is no secret")
	}
}

func TestAGoModAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"\ufeffmodule example.com/kv\r\ngo 1.22\r\n", "module (\n\texample.com/kv\n)\ngo 1.22\n"} {
		b := newBench(t)
		if b.ingest("go.mod", text, "a.go", "package kv\n"); !b.holds(`ASK { <urn:gyre:go:example.com/kv> gyre:packageOf/gyre:requiresGo 22 }`) {
			t.Errorf("%q is misread", text)
		}
	}
}

func TestRepetitiveGoIsReadInLinearTime(t *testing.T) {
	t.Parallel()
	const n = 20_000 // its square would take minutes
	b, start := newBench(t), time.Now()
	b.ingest("a.go", "package a\n"+strings.Repeat("// One line of many.\n", n)+"const (\n"+strings.Repeat("A = 1\n", n)+")\n",
		"a_test.go", "package a\nfunc TestA(t *testing.T) {\n"+strings.Repeat("t.Skip()\n", n)+"}\n")
	if took := time.Since(start); took > 20*time.Second {
		t.Errorf("it took %v", took)
	}
}
