package scheduler

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

const (
	slugLetters = "abcdefghijklmnopqrstuvwxyz0123456789-"
	maxSlug     = 128
)

// Resolve returns the loop that an id or a bare slug names. A slug names a loop
// of the current workspace, or one that has none; after resubmissions, the newest.
func (s *Scheduler) Resolve(ctx context.Context, name string) (loop.ID, error) {
	if strings.Trim(name, slugLetters+":") != "" || name == "" {
		return "", unknownLoop(name)
	}
	if strings.HasPrefix(name, ontology.Loop) {
		found, err := s.exists(ctx, loop.ID(name))
		if err == nil && !found {
			err = unknownLoop(name)
		}
		return loop.ID(name), err
	}
	near, far, err := s.bySlug(ctx, name)
	switch {
	case err != nil:
		return "", err
	case len(near) == 1:
		return loop.ID(near[0]), nil
	case len(near) > 1:
		return "", fault.New(fault.Input, "ambiguous_loop", "%s could be %s", name, strings.Join(near, " or ")).WithFix("give the whole id")
	case len(far) > 0:
		return "", unknownLoop(name).WithFix("in another workspace there is %s; give its whole id", far[0])
	}
	return "", unknownLoop(name)
}

// bySlug returns the ids that a slug could mean here, and those of other workspaces.
func (s *Scheduler) bySlug(ctx context.Context, slug string) (near, far []string, err error) {
	type match struct{ ID, Workspace string }
	matches, err := record.Select[match](ctx, s.graph, record.System(`
		SELECT ?id ?workspace { ?series gyre:slug ?slug ; gyre:latestLoop ?id OPTIONAL { ?series gyre:seriesWorkspace ?workspace } }`,
		record.Bindings{"slug": ontology.String(slug)}))
	if err != nil {
		return nil, nil, err
	}
	here, _ := s.directory("") // with no current directory, no workspace is current
	place := func(matches []match) {
		for _, m := range matches {
			if relative, err := filepath.Rel(m.Workspace, here); m.Workspace == "" || err == nil && filepath.IsLocal(relative) {
				near = append(near, m.ID)
			} else {
				far = append(far, m.ID)
			}
		}
	}
	place(matches)
	// Objectives that collide share a slug, which then means the one whose id has no suffix.
	if plain := slices.DeleteFunc(slices.Clone(near), func(id string) bool { return loop.ID(id).Slug() != slug }); len(plain) == 1 && sameKind(near) {
		return plain, far, nil
	}
	if len(near) > 0 {
		return slices.Sorted(slices.Values(near)), far, nil
	}
	for _, kind := range loop.Kinds() {
		id := loop.NewID(kind, slug)
		matches, err := record.Select[match](ctx, s.graph, record.System(
			`SELECT ?id ?workspace { ?loop gyre:status ?status OPTIONAL { ?loop gyre:workspace ?workspace } BIND(?loop AS ?id) }`,
			record.Bindings{"loop": id.Term()}))
		if err != nil {
			return nil, nil, err
		}
		place(matches)
	}
	return near, far, nil
}

func sameKind(ids []string) bool {
	kind := func(id string) string { return strings.TrimSuffix(id, loop.ID(id).Slug()) }
	return !slices.ContainsFunc(ids, func(id string) bool { return kind(id) != kind(ids[0]) })
}

func (s *Scheduler) exists(ctx context.Context, id loop.ID) (bool, error) {
	return record.Ask(ctx, s.graph, record.System(`ASK { ?loop gyre:status ?status }`, record.Bindings{"loop": id.Term()}))
}

func unknownLoop(name string) *fault.Error {
	return fault.New(ErrUnknownLoop.Class, ErrUnknownLoop.Code, "there is no loop %.200q", name).WithFix("see gyre loop list --all")
}
