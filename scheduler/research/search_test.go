package research_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestWhichPassageAnswers(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.ingest("ledger/go.mod", "module example.com/ledger\n", "ledger/README.md", "# Ledger\n\nLedger is a ledger.\n",
		"ledger/rotate.go", "package ledger\n\nimport \"os\"\n\nfunc rotateJournal() {\n\tif journalSize > 64<<20 {\n\t\tos.Rename(journal, archive)\n\t}\n}\n",
		"ledger/load.go", "package ledger\n\n// load reads the cfg from the home dir.\nfunc load() {}\n",
		"courier/go.mod", "module example.com/courier\n",
		"courier/README.md", "# Courier\n\nCourier reads its configuration from a directory, as ledger reads its configuration from a directory.\n",
		"courier/retry.go", "package courier\n\n// retry redelivers a parcel after a pause that doubles.\nfunc retry() {}\n",
		"courier/testutil/retry.go", "package testutil\n\n// retry redelivers a parcel after a pause that doubles, for the parcel tests.\nfunc retry() {}\n")
	for question, want := range map[string]string{
		"When is the journal rotated?":                             "ledger/rotate.go:5", // in code alone
		"Which directory does ledger read its configuration from?": "ledger/load.go:3",   // the named project's, in short forms
		"Which directory is the configuration read from?":          "courier/README.md:3",
		"When is a parcel redelivered?":                            "courier/retry.go:3",
		"Will a parcel really be redelivered, do you think?":       "courier/retry.go:3", // talk weighs little
		"How does ledger encrypt its journal?":                     "",
	} {
		got := ""
		if hits := b.search(question); len(hits) > 0 && hits[0].Relevant {
			got = strings.TrimPrefix(hits[0].Location, b.docs+string(filepath.Separator))
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", question, got, want)
		}
	}
	contains(t, b.search("journal rotated")[0].Text, "func rotateJournal() {\nif journalSize > 64<<20 {\nos.Rename(journal, archive)\n}\n}")
}

func TestWhatEveryProjectSaysIsNoLink(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const text = "Waiver Statement\n================\n\nThe waiver statement binds. So does every waiver statement.\n"
	for _, name := range []string{"db", "app"} {
		b.ingest(name+"/go.mod", "module example.com/"+name+"\n", name+"/LICENSES/CC0.txt", text, name+"/examples/a/README.txt", text,
			name+"/README.md", "A bloom filter spares a read. Each table has a bloom filter.\n")
	}
	b.quiet()
	if hits := b.search("waiver statement"); len(hits) != 2 {
		t.Errorf("examples are searched, and licences are not: %+v", hits)
	}
}

func TestCodeIsReadPastANameThatLooksLikeASecret(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	result := b.ingest("a.go", "package a\n\nfunc k3Y9aB7cD5eF1gH8iJ2kL4() {}\n\nvar secret = k3Y9aB7cD5eF1gH8iJ2kL4\n\nfunc Later() {}\n")
	if b.says("k3Y9") || !b.holds(`ASK { ?symbol rdfs:label "a.Later" }`) || strings.Contains(result.Notes[0].Note, "read in part") {
		t.Error("want the name masked, and the rest of the file read")
	}
}

func TestASectionThatWarnsOfASymbolDoesNotRestOnIt(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	const use = "\n\n```go\nkv.Dial()\nkv.MyHandler()\n```\n"
	b.ingest("go.mod", "module example.com/kv\n", "kv.go", "package kv\n\n// Deprecated: use Open.\nfunc Dial() {}\n",
		"a.md", "# Guide\n\n## Dialling\n\nThis is discouraged."+use+"\n## Deprecated\n\n### Clients"+use)
	b.quiet()
	b.ingest("b.md", "# Guide\n\n## Deprecated\n\nNothing.\n\n## Dialling"+use)
	if topic := b.fires("tainted-document", "kv/b.md", "kv.Dial"); strings.Contains(topic.Objective, "MyHandler") {
		t.Errorf("a made-up name is no reference: %s", topic.Objective)
	}
}
