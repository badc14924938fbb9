package memory

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

const maxConventionBytes = 3 << 10 // of one guide

// guides are the files in which a repository tells agents and contributors how to work.
var guides = []string{"AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md", "CONTRIBUTING.md"}

// toolSigns are files whose presence alone tells a convention.
var toolSigns = []struct{ files, advice string }{
	{".editorconfig", "Indent and end lines as .editorconfig says."},
	{".golangci.yml .golangci.yaml .golangci.toml", "Go code must pass golangci-lint."},
	{"ruff.toml .ruff.toml", "Python code must pass ruff."},
	{".prettierrc .prettierrc.json prettier.config.js", "Format with Prettier."},
	{"eslint.config.js eslint.config.mjs .eslintrc.json", "JavaScript and TypeScript must pass ESLint."},
	{"pnpm-lock.yaml", "Manage packages with pnpm, not npm."},
	{"yarn.lock", "Manage packages with Yarn, not npm."},
	{"uv.lock", "Manage packages with uv, not pip."},
	{"poetry.lock", "Manage packages with Poetry, not pip."},
}

// convention is a rule of a repository.
type convention struct {
	ID        ontology.Term `rdf:"@id,Convention"`
	Namespace namespace     `rdf:"inNamespace,shared"`
	Advice    string        `rdf:"advice"`
	File      string        `rdf:"readFrom"`
}

// readConventions reads the user's checkout, which no maker has written to, and follows no link out of it.
func readConventions(workspace string) []convention {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return nil
	}
	defer root.Close()

	ns := namespaceOf(workspace)
	var found []convention
	add := func(file, advice string) {
		found = append(found, convention{record.Mint("convention", string(ns.ID), file, advice), ns, advice, file})
	}
	for _, sign := range toolSigns {
		for file := range strings.FieldsSeq(sign.files) {
			if _, err := root.Stat(file); err == nil {
				add(file, sign.advice)
				break
			}
		}
	}
	var texts []string // one guide is often a link to another
	for _, file := range guides {
		text, err := readText(root.FS(), file)
		if text = strings.TrimSpace(text); err == nil && text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
			add(file, "From "+file+":\n"+clip(text, maxConventionBytes))
		}
	}
	return found
}

// recallConventions gives those that users stated as triples, then those of the
// files as they are now, and has the graph follow the files.
func (m *Memory) recallConventions(ctx context.Context, upkeep *record.Change, workspace string) ([]string, error) {
	here := record.Bindings{"namespace": namespaceOf(workspace).ID}
	advice, err := record.Select[string](ctx, m.graph, record.Closure(`
		SELECT DISTINCT ?advice {
		  { ?rule gyre:appliesIn ?namespace } UNION { ?rule gyre:appliesIn gyre:Everywhere }
		  ?rule a gyre:Convention ; gyre:advice ?advice .
		  FILTER NOT EXISTS { ?rule gyre:readFrom ?file }
		} ORDER BY ?advice`, here))
	if err != nil {
		return nil, err
	}
	stale, err := record.Select[ontology.Term](ctx, m.graph, record.System(
		`SELECT ?rule { ?rule gyre:inNamespace ?namespace ; a gyre:Convention }`, here))
	if err != nil {
		return nil, err
	}
	for _, c := range readConventions(workspace) {
		advice = append(advice, c.Advice)
		if i := slices.Index(stale, c.ID); i >= 0 {
			stale = slices.Delete(stale, i, i+1)
		} else {
			upkeep.Add(c)
		}
	}
	for _, id := range stale {
		upkeep.Delete = append(upkeep.Delete, ontology.Triple{S: id})
	}
	return advice, nil
}
