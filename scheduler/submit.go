package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gyre-rdf/gyre/ontology"
	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/internal/machine"
	"github.com/gyre-rdf/gyre/scheduler/loop"
	"github.com/gyre-rdf/gyre/scheduler/money"
	"github.com/gyre-rdf/gyre/scheduler/record"
)

// Submit creates a loop. If the same loop is live it is returned, or with other settings ErrExists.
func (s *Scheduler) Submit(ctx context.Context, request SubmitRequest) (View, error) {
	return s.Create(ctx, Draft{SubmitRequest: request})
}

// Create is the one way in which a loop comes to be, whoever asks.
func (s *Scheduler) Create(ctx context.Context, draft Draft) (view View, err error) {
	spec, notes, err := s.specify(ctx, draft)
	if err != nil {
		return view, err
	}
	if err := s.Install(ctx); err != nil {
		return view, err
	}
	fresh := loop.Loop{
		Spec:     spec,
		Lineage:  loop.Lineage{Origin: cmp.Or(draft.Origin, loop.OriginRequest), SpawnedBy: draft.SpawnedBy, Proposed: draft.Proposed},
		Standing: loop.Standing{Status: loop.Pending, Stage: draft.Stage},
	}
	fresh.Series = record.Mint("series", string(spec.Kind), spec.Objective, spec.Workspace, draft.Slug, draft.Distinct)
	err = untilSettled(ctx, func() error {
		series, err := loadOr(ctx, s.graph, fresh.Series, loop.Series{})
		if err != nil {
			return err
		}
		if view, err = s.existing(ctx, draft, spec, series); err != nil || view.Existing {
			return err
		}
		var change record.Change
		if view.Loop, err = s.mint(ctx, &change, fresh, series, draft.Slug); err != nil {
			return err
		}
		if draft.Facts != nil {
			change.Merge(draft.Facts(view.ID))
		}
		return record.Commit(ctx, s.graph, change)
	})
	if err != nil {
		return View{}, err
	}
	if spec.Kind.Edits() && spec.Worker == "" {
		notes = append(notes, machine.NoWorkerAdvice)
	}
	view.Notes, view.BlockedBy = notes, nil
	if !view.Existing && s.options.OnEvent != nil {
		s.options.OnEvent(newEvent(EventStatus, view.Loop, "submitted"))
	}
	err = s.noteBlockers(ctx, &view)
	return view, err
}

// existing returns the loop that a draft asks for, marked Existing, if it is already there.
func (s *Scheduler) existing(ctx context.Context, draft Draft, spec loop.Spec, series loop.Series) (View, error) {
	id := series.Latest
	if draft.Slug != "" {
		id = loop.NewID(spec.Kind, draft.Slug)
	}
	if id == "" {
		return View{}, nil
	}
	view, err := s.view(ctx, id)
	switch {
	case errors.Is(err, ErrUnknownLoop):
		return View{}, nil
	case err != nil:
		return View{}, err
	case draft.Slug != "":
	case !view.Status.Live():
		return View{}, nil
	case len(differences(view.Spec, spec)) > 0:
		return View{}, fault.New(ErrExists.Class, ErrExists.Code, "%s is %s with other settings: %s",
			id, view.Status, strings.Join(differences(view.Spec, spec), ", ")).
			WithFix("change its limits with gyre loop resume, or cancel it first")
	}
	view.Existing = true
	return view, nil
}

// differences names the properties in which two specifications differ.
func differences(a, b loop.Spec) []string {
	a.CostCapSet = b.CostCapSet
	var change record.Change
	change.Update(loop.Loop{ID: "loop:", Spec: a}, loop.Loop{ID: "loop:", Spec: b})
	var names []string
	for _, triple := range slices.Concat(change.Delete, change.Insert) {
		name := snakeCase(strings.TrimPrefix(triple.P.Value(), ontology.Gyre))
		if triple.P != ontology.RDFType && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// snakeCase turns a property's name into its field's: maxIters into max_iters.
func snakeCase(name string) string {
	var b strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

// mint names l as the next of its series and adds it to a change, whose preconditions keep the name its own.
func (s *Scheduler) mint(ctx context.Context, change *record.Change, l loop.Loop, series loop.Series, slug string) (loop.Loop, error) {
	stem, whole := loop.Slugify(l.Objective)
	after := loop.Series{ID: l.Series, Slug: cmp.Or(slug, stem), Workspace: l.Workspace, Count: series.Count + 1}
	var err error
	if after.Latest = loop.NewID(l.Kind, slug); slug == "" {
		if after.Latest, err = s.freeID(ctx, l.Kind, after, whole); err != nil {
			return l, err
		}
	}
	l.ID, l.Created, l.Cost = after.Latest, time.Now().UTC(), &money.USD{}
	l.Updated = l.Created
	if l.Kind.Edits() {
		l.Stage = loop.StagePrepare
	}
	change.Forbid = append(change.Forbid, ontology.Triple{S: l.ID.Term(), P: record.Vocab("status")})
	change.Add(l)
	replace(change, l.Series, "latestLoop", series.Latest != "", series.Latest.Term(), series, after)
	return l, nil
}

// freeID gives a series' first loop its plain slug if that is whole and free. Any other gets a suffix.
func (s *Scheduler) freeID(ctx context.Context, kind loop.Kind, series loop.Series, whole bool) (loop.ID, error) {
	hash := record.Hash(string(series.ID))
	for digits := 0; ; digits += 6 {
		parts := []string{series.Slug, hash[:min(digits, len(hash))]}
		if series.Count > 1 {
			parts = append(parts, strconv.Itoa(series.Count))
		}
		id := loop.NewID(kind, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "-"))
		if digits == 0 && !whole {
			continue
		}
		if taken, err := s.exists(ctx, id); err != nil || !taken || digits >= len(hash) {
			return id, err
		}
	}
}

// recur adds the next occurrence of a loop that has just ended, due at the next beat of its cadence.
func (s *Scheduler) recur(ctx context.Context, change *record.Change, ended loop.Loop, now time.Time) (loop.ID, error) {
	series, err := record.Load[loop.Series](ctx, s.graph, ended.Series)
	if err != nil || series.Latest != ended.ID {
		return "", err
	}
	every, last := time.Duration(ended.EveryS)*time.Second, cmp.Or(ended.Due, ended.Created)
	due := last.Add((now.Sub(last)/every + 1) * every)
	next, err := s.mint(ctx, change, loop.Loop{
		Spec:    ended.Spec,
		Lineage: loop.Lineage{Origin: loop.OriginRecurrence, SpawnedBy: ended.ID, Series: ended.Series, Due: due},
		Standing: loop.Standing{
			Status: loop.Waiting, Reason: loop.ReasonNotReady, WaitingOn: loop.WaitSchedule, NotBefore: due,
			Detail: "due at " + due.UTC().Format(time.RFC3339),
		},
	}, series, "")
	return next.ID, err
}

// replace adds to a change the update of a record that several loops write. It
// applies only if the record's guard property still has the value that was read, or still has none.
func replace[T any](change *record.Change, id ontology.Term, guard string, existed bool, value ontology.Term, before, after T) {
	if !existed {
		change.Forbid = append(change.Forbid, ontology.Triple{S: id, P: record.Vocab(guard)})
		change.Add(after)
		return
	}
	change.Require = append(change.Require, ontology.Triple{S: id, P: record.Vocab(guard), O: value})
	change.Update(before, after)
}

// loadOr reads a record that may not have been written yet.
func loadOr[T any](ctx context.Context, g record.Graph, id ontology.Term, otherwise T) (T, error) {
	found, err := record.Load[T](ctx, g, id)
	if errors.Is(err, record.ErrNotFound) {
		return otherwise, nil
	}
	return found, err
}
