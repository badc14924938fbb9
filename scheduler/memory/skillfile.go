package memory

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

const (
	maxFileBytes       = 1 << 20
	maxNameLength      = 64
	maxDescriptionSize = 1024
	fence              = "---"
)

// frontMatter is the part of a skill's YAML that gyre reads. Other tools add keys of their own.
type frontMatter struct {
	Name        string   `yaml:"name"`
	Description string   `yaml:"description"`
	Skills      list     `yaml:"skills,omitempty"`
	Forbidden   list     `yaml:"forbidden_paths,omitempty"`
	Metadata    metadata `yaml:"metadata,omitempty"`
}

type metadata struct {
	Check         string `yaml:"check,omitempty"`
	ValidationCmd string `yaml:"validation_cmd,omitempty"` // the check, under the name that a loop gives it
	EndState      string `yaml:"end_state,omitempty"`
	Forbidden     list   `yaml:"forbidden_paths,omitempty"`
	Skills        list   `yaml:"skills,omitempty"`
	Trigger       string `yaml:"trigger_failure,omitempty"`
	Workspace     string `yaml:"workspace,omitempty"`
}

// UnmarshalYAML takes keys with hyphens too.
func (m *metadata) UnmarshalYAML(node *yaml.Node) error {
	type plain metadata
	return decodeKeys(node, (*plain)(m))
}

// UnmarshalYAML takes keys with hyphens too.
func (f *frontMatter) UnmarshalYAML(node *yaml.Node) error {
	type plain frontMatter
	return decodeKeys(node, (*plain)(f))
}

// decodeKeys lets keys have hyphens, as the format's own do. Unknown keys belong to
// other tools, but forbidden paths under one would silently protect nothing.
func decodeKeys(node *yaml.Node, into any) error {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		key := node.Content[i]
		key.Value = strings.ReplaceAll(key.Value, "-", "_")
		if name := strings.ToLower(key.Value); key.Value != "forbidden_paths" && (strings.HasPrefix(name, "forbid") || strings.HasPrefix(name, "protect")) {
			return fmt.Errorf("line %d: %s would protect nothing; the key is forbidden_paths", key.Line, key.Value)
		}
	}
	return node.Decode(into)
}

// list is a YAML sequence or, as metadata values have to be, a string with commas or line breaks between the items.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(l))
	}
	braces := 0 // a comma in *.{pem,key} is a part of the glob
	separates := func(r rune) bool {
		switch r {
		case '{':
			braces++
		case '}':
			braces--
		}
		return r == '\n' || r == ',' && braces <= 0
	}
	for item := range strings.FieldsFuncSeq(node.Value, separates) {
		if item = strings.TrimSpace(item); item != "" {
			*l = append(*l, item)
		}
	}
	return nil
}

func (l list) MarshalYAML() (any, error) { return strings.Join(l, "\n"), nil }

func invalidSkill(path, format string, args ...any) *fault.Error {
	return fault.New(fault.Input, ErrSkillInvalid.Code, format, args...).At(fault.Place{File: path})
}

// readText reads a small text file, whichever Unicode encoding and line ends it was saved with.
func readText(dir fs.FS, name string) (string, error) {
	info, err := fs.Stat(dir, name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", fmt.Errorf("it is not a text file of at most %d bytes", maxFileBytes)
	}
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		return "", errors.New("it is not Unicode text; save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

// splitFrontMatter keeps the first fence with the YAML, so that its errors count lines as the file does.
func splitFrontMatter(text string) (front, body string, found bool) {
	end, fences := 0, 0
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimRight(line, " \t\n"); {
		case trimmed == fence && fences == 1:
			return text[:end], text[end+len(line):], true
		case trimmed == fence:
			fences++
		case trimmed != "" && fences == 0:
			return "", "", false
		}
		end += len(line)
	}
	return "", "", false
}

// readSkillFile reads Markdown with front matter, or a workflow that is YAML alone. It also returns the skills that it lists.
func readSkillFile(path string) (Skill, []string, error) {
	text, err := readText(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return Skill{}, nil, invalidSkill(path, "the skill cannot be read: %w", err)
	}
	front, body, found := text, "", true
	if ext := filepath.Ext(path); ext != ".yaml" && ext != ".yml" {
		front, body, found = splitFrontMatter(text)
	}
	if !found {
		return Skill{}, nil, invalidSkill(path, "the skill has no front matter").
			WithFix("begin it with its name and description in YAML, between two lines of %s", fence)
	}
	var f frontMatter
	if err := yaml.Unmarshal([]byte(front), &f); err != nil {
		return Skill{}, nil, invalidSkill(path, "the skill's front matter, which is YAML, cannot be read: %w", err)
	}
	skill := Skill{
		Name: f.Name, Description: strings.TrimSpace(f.Description), Path: path, Instructions: strings.TrimSpace(body),
		Check:    strings.TrimSpace(cmp.Or(f.Metadata.Check, f.Metadata.ValidationCmd)),
		EndState: strings.TrimSpace(f.Metadata.EndState), Forbidden: append(f.Forbidden, f.Metadata.Forbidden...),
		Trigger: f.Metadata.Trigger, Workspace: f.Metadata.Workspace,
	}
	return skill, append(f.Skills, f.Metadata.Skills...), skill.validate(path)
}

func (k Skill) validate(path string) error {
	dir := filepath.Base(filepath.Dir(path))
	switch length := utf8.RuneCountInString(k.Description); {
	case !validName(k.Name):
		return invalidSkill(path, "the skill's name %q is not 1 to %d lower-case letters, digits and single inner hyphens", k.Name, maxNameLength).
			WithFix("name it %s, for example", skillName(cmp.Or(k.Name, dir)))
	case filepath.Base(path) == skillFileName && k.Name != dir:
		return invalidSkill(path, "the skill's name %q is not that of its directory, %q", k.Name, dir).WithFix("rename one of them")
	case length == 0 || length > maxDescriptionSize:
		return invalidSkill(path, "the skill's description has %d characters", length).
			WithFix("say what it does and when to use it, in 1 to %d", maxDescriptionSize)
	}
	return nil
}

func formatSkill(path string, k Skill) ([]byte, error) {
	k.Description = oneLine(k.Description, maxDescriptionSize-1)
	if err := k.validate(path); err != nil {
		return nil, err
	}
	front, err := yaml.Marshal(frontMatter{Name: k.Name, Description: k.Description, Metadata: metadata{
		Check: k.Check, EndState: k.EndState, Forbidden: k.Forbidden, Trigger: k.Trigger, Workspace: k.Workspace,
	}})
	return fmt.Appendf(nil, "%s\n%s%[1]s\n\n%[3]s\n", fence, front, strings.TrimSpace(k.Instructions)), err
}

func validName(name string) bool { return name == skillName(name) }

// skillName makes a valid name for a skill out of any text.
func skillName(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return cmp.Or(strings.TrimSuffix(name[:min(len(name), maxNameLength)], "-"), "skill")
}
