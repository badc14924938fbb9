package corpus

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/scheduler/research/internal/words"
)

// git runs a command that only reads. It gets no part of the environment that could
// redirect it or hold a key, and runs no program that the repository's settings name.
func git(ctx context.Context, dir, input string, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}, arguments...)...)
	command.Dir, command.Stdin = dir, strings.NewReader(input)
	command.Env = []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1"}
	for _, name := range []string{"PATH", "HOME", "XDG_CONFIG_HOME"} {
		command.Env = append(command.Env, name+"="+os.Getenv(name))
	}
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git: %s: %w", words.Line(string(exit.Stderr), maxTitle), err)
	}
	return string(output), err
}

const (
	// maxCommits is how much of a repository's history is kept, from its newest commit.
	maxCommits = 2000
	// maxTouched is the number of files past which a commit is a sweep that says nothing of any one.
	maxTouched = 100
	// maxFixed is the number of files past which a fix cannot be laid to one of them.
	maxFixed = 6
)

var subjects = sync.OnceValue(func() (p struct{ fix, cosmetic *regexp.Regexp }) {
	p.fix = regexp.MustCompile(`(?i)\b((bug|hot)?fix(es|ed)?|bug|regression|panic|crash|deadlock)\b`)
	p.cosmetic = regexp.MustCompile(`(?i)\b(typos?|spelling|grammar|comments?|(go)?docs?|documentation|lint\w*|\w*fmt|formatting|style|links?|warnings?)\b`)
	return p
})

func commitIRI(repository, hash string) ontology.Term {
	return ontology.IRI(FileIRI(filepath.Join(repository, ".git")).Value() + "?commit=" + hash)
}

// recentCommits lists a repository's commits. One that has none yet has no HEAD to list.
func recentCommits(ctx context.Context, repository string) ([]string, error) {
	hashes, err := git(ctx, repository, "", "rev-list", "--ignore-missing", "--no-merges", "--max-count="+strconv.Itoa(maxCommits), "HEAD", "--")
	return strings.Fields(hashes), err
}

// readCommits returns a source for each commit: its message, its date and the files that it touched.
func readCommits(ctx context.Context, repository string, in *domain, root ontology.Term, hashes []string) ([]*source, error) {
	log, err := git(ctx, repository, strings.Join(hashes, "\n")+"\n",
		"log", "--stdin", "--no-walk=unsorted", "--no-renames", "--name-only", "-z", "--format=%x00%x00%H%x00%cI %B")
	if err != nil {
		return nil, err
	}
	var sources []*source
	analyzer := new(words.Analyzer)
	for entry := range strings.SplitSeq(log, "\x00\x00") {
		fields := strings.Split(strings.Trim(entry, "\x00"), "\x00")
		if len(fields) < 2 {
			continue
		}
		hash, files := fields[0], fields[2:]
		s := &source{
			id: commitIRI(repository, hash), version: hash, domain: in, analyzer: analyzer,
			location: fmt.Sprintf("%s, commit %.12s", repository, hash), label: fmt.Sprintf("commit %.12s", hash),
		}
		date, message, _ := strings.Cut(s.clean(fields[1]), " ")
		s.title, _, _ = strings.Cut(message, "\n")
		s.link(s.id, "published", ontology.Typed(date, ontology.XSDDateTime))
		s.addPassage(0, "", words.Line(message, 2*passageSize))
		if _, reverted, found := strings.Cut(message, "\nThis reverts commit "); found && len(reverted) >= len(hash) && isHex(reverted[:len(hash)]) {
			s.invalidate(commitIRI(repository, reverted[:len(hash)]), "was reverted")
		}
		if len(files) <= maxTouched {
			for _, file := range files {
				s.link(s.id, "touched", FileIRI(filepath.Join(repository, strings.TrimPrefix(file, "\n"))))
			}
		}
		if len(files) <= maxFixed && subjects().fix.MatchString(s.title) && !subjects().cosmetic.MatchString(s.title) {
			s.classify(s.id, "Fix")
		}
		s.finish("Commit", root)
		sources = append(sources, s)
	}
	return sources, nil
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }
