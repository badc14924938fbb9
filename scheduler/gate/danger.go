package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/scheduler/step"
)

type language int

const (
	notCode language = iota
	golang
	python
	javascript // and TypeScript
	rust
	jvm
	shell // and the files that hold shell commands
	otherCode
)

func languageOf(file string) language {
	switch name := path.Base(file); path.Ext(name) {
	case ".go":
		return golang
	case ".py", ".pyi":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return javascript
	case ".rs":
		return rust
	case ".java", ".kt", ".scala":
		return jvm
	case ".sh", ".bash", ".zsh", ".mk", ".yml", ".yaml":
		return shell
	case ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".rb", ".php", ".swift", ".m", ".lua", ".pl", ".ex", ".exs", ".erl", ".hs", ".ml", ".dart", ".zig", ".jl", ".r", ".R", ".clj":
		return otherCode
	default:
		if slices.Contains([]string{"Makefile", "Dockerfile", "justfile", "package.json"}, name) {
			return shell
		}
		return notCode
	}
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "//") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "/*") ||
		strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "#[")
}

// danger is a kind of dangerous line.
type danger struct {
	in      language // shell also stands for a command that other code runs
	hint    string   // text that every match holds, to spare the pattern
	pattern *regexp.Regexp
	does    string
	warns   bool // it is often meant
}

var dangers = sync.OnceValue(func() []danger {
	const everything = `["']?(?:/|~|\$HOME|\$\{HOME\}|/(?:etc|usr|var|home|bin|root))/?\*?["']?(?:[\s;)&|\]]|$)`
	re := regexp.MustCompile
	return []danger{
		{shell, "rm", re(`\brm(?:["',\s]+-[\w-]+)*["',\s]+-\w*[rR]\w*(?:["',\s]+-[\w-]+)*["',\s]+` + everything), "deletes the system or the home directory", false},
		{shell, "sh", re(`\b(?:curl|wget)\b[^|;]*\|\s*(?:sudo\s+)?(?:ba|z)?sh\b`), "runs a script straight from the network", false},
		{shell, "/dev/", re(`\b(?:mkfs\S*\s.*|dd\s.*of=)/dev/(?:sd|nvme|disk|vd|xvd)`), "overwrites a disk", false},
		{shell, "/dev/tcp/", re(`sh -i .*/dev/tcp/`), "opens a shell to the network", false},
		{shell, "push", re(`\bgit["',\s]+push\b.*["',\s](?:--force|-f)(?:["',\s]|$)`), "overwrites a remote's history", true},
		{shell, "777", re(`\bchmod\s+(?:-R\s+)?0?777\b`), "lets anyone write to a file", true},
		{golang, "RemoveAll", re(`\bos\.RemoveAll\((?:"/(?:etc|usr|var|home|bin|root)?/?"|os\.Getenv\("HOME"\))\)`), "deletes the system or the home directory", false},
		{golang, "InsecureSkipVerify", re(`\bInsecureSkipVerify\s*[:=]\s*true`), "turns off certificate checks", false},
		{golang, `"-c"`, re(`\bexec\.Command(?:Context)?\(.*sh", "-c", (?:.*\+|fmt\.Sprintf)`), "builds a shell command from pieces", true},
		{python, "rmtree", re(`\brmtree\((?:["']/["']|os\.path\.expanduser\(["']~["']\)|Path\.home\(\))\s*[,)]`), "deletes the system or the home directory", false},
		{python, "e", re(`(?:^\s*|[=(,:\[]\s*|return\s+)(?:eval|exec)\(\s*[^"')\s]`), "runs text as code", false},
		{python, "verify", re(`\b(?:requests|httpx|session)\.\w+\(.*\bverify\s*=\s*False`), "turns off certificate checks", false},
		{python, "s", re(`\bos\.system\(|\bshell\s*=\s*True`), "runs a shell command", true},
		{python, ".load", re(`\b(?:pickle|marshal)\.loads?\(`), "loads data that can run code", true},
		{javascript, "(", re(`(?:^\s*|[=(,:\[>]\s*|return\s+)(?:eval|new Function)\(\s*[^"')\s]`), "runs text as code", false},
		{javascript, "rejectUnauthorized", re(`(?:^|[\s{,])rejectUnauthorized\s*:\s*false`), "turns off certificate checks", false},
		{javascript, "exec", re("\\bexec(?:Sync)?\\(`[^`]*\\$\\{"), "builds a shell command from pieces", true},
	}
})

var runsCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:exec\.Command\w*|system|popen|subprocess\.\w+|exec(?:Sync|File)?|spawn(?:Sync)?|Command::new)\(`)
})

// quoted reports whether a place in a line is inside a string literal that starts on that line.
func quoted(line string, at int) bool {
	var quote byte
	for i := 0; i < at; i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '`':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\'' || c == '`'):
			quote = c
		}
	}
	return quote != 0
}

func (d danger) matches(in language, line string) bool {
	if d.in != in && d.in != shell || !strings.Contains(line, d.hint) {
		return false
	}
	match := d.pattern.FindStringIndex(line)
	if match != nil && d.in != in {
		match = runsCommand().FindStringIndex(line)
	}
	return match != nil && (in == shell || !quoted(line, match[0]))
}

// maxCodeLine is the length past which a line is generated, not written.
const maxCodeLine = 2000

func dangerousCalls(file, text string) (found []finding) {
	in := languageOf(file)
	if in == notCode && strings.HasPrefix(text, "#!") {
		in = shell
	}
	if in == notCode {
		return nil
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; isComment(line) || len(line) > maxCodeLine {
			continue
		}
		for _, d := range dangers() {
			if d.matches(in, line) {
				f := blocker(step.DangerousCall, file, "this line %s: %.200s", d.does, strings.TrimSpace(line))
				f.Line, f.identity, f.warns = number, strings.Join(strings.Fields(line), ""), d.warns || isTestFile(file) && !strings.HasPrefix(d.does, "deletes")
				found = append(found, f)
			}
		}
	}
	return found
}
