package gyre

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/money"
)

func load(t *testing.T, text string) (Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ConfigFile), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadConfig(dir)
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	const clean = "[defaults]\nmax_cost_usd = 0.10\n\n[workers.\"réparateur\"]\ntype = \"command\"\ncommand = [\"sh\", \"修理.sh\"]\nprice = { input = 3, output = 15.5 }\n"
	want, err := load(t, clean)
	if err != nil || want.Limits().MaxCost.String() != "0.1" || want.Workers["réparateur"].Price.Input.String() != "3" {
		t.Fatalf("got %+v, %v", want, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16, "no last newline": strings.TrimSpace(clean),
	} {
		if got, err := load(t, text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
}

func TestBadConfigIsRefusedWithItsPlace(t *testing.T) {
	for _, c := range []struct{ text, code, shows string }{
		{"\n[defaults]\nmax_iter = 3", "unknown_setting", "config.toml:3:1: unknown setting defaults.max_iter"},
		{"[workers.a]\ntype = 'claude'\nengine = 'x'", "unknown_setting", "workers.a.engine"},
		{"[default]\nworker = 'a'", "unknown_setting", "default"},
		{"[defaults]\nmax_iters = '3'", "bad_config", "config.toml:2:"},
		{"[defaults]\nmax_iters = 2.5", "bad_config", "config.toml:2:"},
		{"[defaults]\nmax_cost_usd = '$5'", "bad_config", "$5"},
		{"[defaults\n", "bad_config", "config.toml:1:"},
		{"[defaults]\nmax_iters = 0", "invalid_limit", "max_iters"},
		{"[defaults]\nmax_cost_usd = -1", "invalid_limit", "max_cost_usd"},
		{"[server]\nquery_timeout_s = 0", "invalid_limit", "query_timeout_s"},
		{"[server]\nroots = ['src']", "invalid_setting", "absolute"},
		{"[workers.a]\ntype = 'shell'", "bad_worker", "workers.a"},
		{"[temporal]\nnamespace = 'a'", "bad_temporal", "address"},
	} {
		if _, err := load(t, c.text); err == nil || fault.From(err).Code != c.code || !strings.Contains(err.Error(), c.shows) {
			t.Errorf("%q: got %v, want %s with %q", c.text, err, c.code, c.shows)
		}
	}
}

func TestEmptyAllowListAllowsNothing(t *testing.T) {
	if config, err := load(t, "[server]\nallowed_commands = []"); err != nil || config.Server.AllowedCommands == nil {
		t.Errorf("an empty list was read as none: %v", err)
	}
}

func TestEnvironmentBeatsTheFile(t *testing.T) {
	for name, value := range map[string]string{
		"KG_LOOP": "on", "KG_LOOP_INTERVAL": "60", "KG_LOOP_TOPICS": "2", "KG_LOOP_BREADTH": "False", "KG_LOOP_DISCOVER": "1",
		"KG_LOOP_DISTILL": "yes", "KG_LOOP_STANDARDIZE": "true", "KG_GOLDEN_AUTO_MERGE": "true", "KG_GOLDEN_MERGE_THRESHOLD": "0.9",
		"TAO_MAX_ITERS": " 4 ", "TAO_MAX_COST_USD": "1.50", "TAO_OM1_ENABLED": "true", "TAO_PLANNER_HORIZON": "3", "TAO_PLANNER_MAX_REPLANS": "0",
	} {
		t.Setenv(name, value)
	}
	got, err := load(t, "[defaults]\nmax_iters = 9\nmax_rounds = 1\n[research]\ninterval_s = 9")
	if err != nil {
		t.Fatal(err)
	}
	want := DefaultConfig()
	r, d := &want.Research, &want.Defaults
	r.Background, r.IntervalS, r.MaxTopics, r.Breadth, r.Discover, r.Distill, r.Standardize = true, 60, 2, false, true, true, true
	d.MaxIters, d.MaxCost, d.MaxRounds, d.Planning, d.PlannerHorizon, d.MaxReplans = new(4), new(money.Cents(150)), new(1), true, new(3), new(0)
	want.AutoMerge, want.MergeThreshold = true, new(0.9)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadEnvironmentNamesItsVariable(t *testing.T) {
	for _, setting := range []string{
		"KG_LOOP=maybe", "KG_LOOP_INTERVAL=0", "TAO_MAX_ITERS=2.5", "TAO_MAX_ITERS=-1", "TAO_MAX_COST_USD=five",
		"TAO_MAX_COST_USD=0", "TAO_PLANNER_HORIZON=21", "KG_GOLDEN_MERGE_THRESHOLD=NaN",
	} {
		t.Run(setting, func(t *testing.T) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
			if _, err := LoadConfig(t.TempDir()); err == nil || fault.From(err).Class != fault.Input || !strings.Contains(err.Error(), name) {
				t.Errorf("got %v", err)
			}
		})
	}
}
