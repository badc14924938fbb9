package fulltext

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// shelf is a catalog in which a source's text is its version.
type shelf struct {
	texts map[string]string
	read  int // sources whose passages were asked for
}

func (s *shelf) Revision(context.Context) (string, error) { return fmt.Sprint(s.texts), nil }

func (s *shelf) Versions(context.Context) (map[string]string, error) { return maps.Clone(s.texts), nil }

func (s *shelf) Passages(_ context.Context, sources []string, emit func(Passage)) error {
	for _, id := range sources {
		s.read++
		for i, text := range strings.Split(s.texts[id], "|") {
			emit(Passage{Source: id, Number: i + 1, Text: text})
		}
	}
	return nil
}

func search(t rapid.TB, x *Index, terms ...string) Result {
	result, err := x.Search(context.Background(), Query{Terms: terms, Limit: 100, PerSource: 10})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRareWordsDecideTheOrder(t *testing.T) {
	x := New(filepath.Join(t.TempDir(), "index"), &shelf{texts: map[string]string{
		"a": "log log log", "b": "log|quorum log", "c": "log disk", "d": "disk",
	}})
	matches := search(t, x, "quorum", "log").Matches
	if len(matches) != 4 || matches[0].Source != "b" || matches[0].Number != 2 || matches[0].Coverage < 0.999 || matches[2].Coverage > 0.5 {
		t.Fatalf("got %+v", matches)
	}
	if beside := matches[1]; beside.Source != "b" || beside.Coverage <= matches[2].Coverage || beside.Coverage > 0.7 {
		t.Errorf("a word elsewhere in the source counts, but only in part: %+v", matches)
	}
}

func TestUpdatesGiveTheSameAnswersAsAFreshIndex(t *testing.T) {
	dir, run := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		run++
		s, path := &shelf{texts: map[string]string{}}, filepath.Join(dir, fmt.Sprint(run))
		processes := []*Index{New(path, s), New(path, s)}
		for range rapid.IntRange(1, 4).Draw(t, "rounds") {
			for range rapid.IntRange(1, 10).Draw(t, "changes") {
				id := rapid.StringMatching(`[a-l]`).Draw(t, "source")
				if s.texts[id] = rapid.StringMatching(`((log|disk|quorum)[ |]){0,4}`).Draw(t, "text"); s.texts[id] == "" {
					delete(s.texts, id)
				}
			}
			got := search(t, rapid.SampledFrom(processes).Draw(t, "process"), "log", "quorum")
			unwritable := filepath.Join(path, "below-a-file")
			if diff := cmp.Diff(search(t, New(unwritable, s), "log", "quorum"), got); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func TestOnlyWhatChangedIsIndexedAgain(t *testing.T) {
	s, path := &shelf{texts: map[string]string{}}, filepath.Join(t.TempDir(), "index")
	for i := range 50 {
		s.texts[fmt.Sprint(i)] = "log"
	}
	search(t, New(path, s), "log")
	s.texts["7"], s.read = "quorum", 0
	if got := search(t, New(path, s), "log"); len(got.Matches) != 49 || s.read != 1 {
		t.Errorf("%d matches after reading %d sources, want 49 after 1", len(got.Matches), s.read)
	}
}

func TestADamagedFileIsRebuilt(t *testing.T) {
	s, path := &shelf{texts: map[string]string{"a": "quorum log", "b": "disk"}}, filepath.Join(t.TempDir(), "index")
	want := search(t, New(path, s), "quorum")
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for offset := 0; offset < len(whole); offset += 13 {
		flipped := append([]byte{}, whole...)
		flipped[offset] ^= 0x40
		for _, damaged := range [][]byte{whole[:offset], flipped} {
			if err := os.WriteFile(path, damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			s.read = 0
			if diff := cmp.Diff(want, search(t, New(path, s), "quorum")); diff != "" || s.read != 2 {
				t.Fatalf("damage at %d, %d sources read: %s", offset, s.read, diff)
			}
		}
	}
}
