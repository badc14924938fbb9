package api

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler"
	"github.com/gyre-rdf/gyre/scheduler/memory"
	"github.com/gyre-rdf/gyre/scheduler/research"
)

// The files of a data directory that hold a server's generated tokens.
const (
	TokenFile     = "token"
	ReadTokenFile = "read-token"
)

// skillsDir is the part of a data directory that holds saved skills.
const skillsDir = "skills"

// confine refuses a server's client a path outside the roots. It makes the
// path absolute and clean, so that what is used is what was checked.
// For any caller a file: IRI, which is how results name a document, becomes its path.
func (s *Session) confine(path *string) error {
	if address, err := url.Parse(*path); err == nil && strings.HasPrefix(*path, "file:///") {
		*path = address.Path
	}
	if !s.remote() {
		return nil
	}
	if !filepath.IsAbs(*path) {
		*path = filepath.Join(s.Engine.WorkDir, *path)
	}
	*path = filepath.Clean(*path)
	roots := s.Engine.Config.Server.Roots
	if len(roots) == 0 {
		roots = []string{s.Engine.WorkDir}
	}
	if !slices.ContainsFunc(roots, func(root string) bool { return contains(root, *path) }) {
		return fault.New(fault.Refused, "outside_roots", "%s is outside the directories that this server may use: %s", *path, strings.Join(roots, ", ")).
			WithFix("add its directory to server.roots in config.toml, or start the server there")
	}
	// A root such as the home directory holds the data directory, and a parser's error would quote these.
	for _, name := range []string{TokenFile, ReadTokenFile, gyre.ConfigFile} {
		if contains(filepath.Join(s.Engine.Dir, name), *path) {
			return fault.New(fault.Refused, "outside_roots", "%s is private to the server", *path)
		}
	}
	return nil
}

func (s *Session) confineAll(paths []string) error {
	for i := range paths {
		if err := s.confine(&paths[i]); err != nil {
			return err
		}
	}
	return nil
}

// contains reports whether path is root or lies under it, once links are followed.
func contains(root, path string) bool {
	root, rootErr := followLinks(root)
	path, pathErr := followLinks(path)
	inside, err := filepath.Rel(root, path)
	return errors.Join(rootErr, pathErr, err) == nil && filepath.IsLocal(inside)
}

// followLinks resolves as much of an absolute path as exists: ingesting a deleted file retracts it.
// A link that leads nowhere is an error, since its target could appear anywhere.
func followLinks(path string) (string, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return filepath.EvalSymlinks(path)
	}
	parent, err := followLinks(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// shellSyntax is what lets an argument become another command, or a write to a file.
const shellSyntax = ";&|<>()$`\\\n\r"

// allowCommands refuses a server's client a command that the allow-list, if there is one, lacks.
// An entry is a whole command, or ends in " *" to admit plain arguments after it.
func (s *Session) allowCommands(commands ...string) error {
	allowed := s.Engine.Config.Server.AllowedCommands
	if !s.remote() || allowed == nil {
		return nil
	}
	for _, command := range commands {
		matches := func(entry string) bool {
			stem, open := strings.CutSuffix(entry, " *")
			rest, begins := strings.CutPrefix(command, stem+" ")
			return command == stem || open && begins && !strings.ContainsAny(rest, shellSyntax)
		}
		if command != "" && !slices.ContainsFunc(allowed, matches) {
			return fault.New(fault.Refused, "command_not_allowed", "the command %q is not in server.allowed_commands", command).
				WithFix("use one of %q", allowed)
		}
	}
	return nil
}

func (s *Session) confineSubmission(request *scheduler.SubmitRequest) error {
	if request.Capped = s.capped(); !s.remote() {
		return nil
	}
	if request.Workspace != "" || request.Kind.Edits() {
		if err := s.confine(&request.Workspace); err != nil {
			return err
		}
	}
	if strings.ContainsAny(request.GitRemote, `:/\`) || strings.HasPrefix(request.GitRemote, "-") || strings.HasPrefix(request.GitRemote, ".") {
		return fault.New(fault.Refused, "outside_roots", "git_remote is an address, and this server sends code only to a repository's own remotes").
			WithFix("give a remote's name, such as origin")
	}
	if err := s.confineSkill(request.SkillRef, request.Workspace); err != nil {
		return err
	}
	return s.allowCommands(request.ValidationCmd, request.HoldoutCmd, request.SetupCmd, request.MetricCmd)
}

// confineSkill checks the files of a skill or workflow and the commands that they hold.
// The data directory's own skills are the operator's, and are let through.
func (s *Session) confineSkill(ref, workspace string) error {
	if ref == "" {
		return nil
	}
	confineFile := func(path string) error {
		if contains(filepath.Join(s.Engine.Dir, skillsDir), path) {
			return nil
		}
		return s.confine(&path)
	}
	// Before it is read, so that no error quotes a file outside the roots.
	path := ref
	if !filepath.IsAbs(ref) {
		path = filepath.Join(cmp.Or(workspace, s.Engine.WorkDir), ref)
	}
	if err := confineFile(path); err != nil {
		return err
	}
	skill, err := memory.ReadSkill(ref, workspace, s.Engine.Dir)
	if err != nil {
		return err
	}
	for _, part := range append(skill.Steps, skill) {
		if err := cmp.Or(confineFile(part.Path), s.allowCommands(part.Check)); err != nil {
			return err
		}
	}
	return nil
}

// confineSource lets a paper's address through: it is looked up in the graph, and never fetched.
func (s *Session) confineSource(request *research.SourceRequest) error {
	if strings.HasPrefix(request.Source, "https://") || strings.HasPrefix(request.Source, "http://") {
		return nil
	}
	return s.confine(&request.Source)
}
