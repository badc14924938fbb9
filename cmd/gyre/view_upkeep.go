package main

import (
	"github.com/dustin/go-humanize"

	"github.com/gyre-rdf/gyre/api"
	"github.com/gyre-rdf/gyre/scheduler/memory"
)

func (p *page) upkeepView(result any) bool {
	switch r := result.(type) {
	case api.DoctorResult:
		p.findings(r.Checks)
		p.linef("\nThe five blocks of a loop that can be left alone:")
		p.findings(r.Blocks)
	case api.VerifyResult:
		switch {
		case !r.OK:
			p.linef("Damaged. Restore a backup into a new directory with gyre restore.")
		case r.NoStore:
			p.linef("There is no graph to verify. If you expected one, check --data and GYRE_DATA.")
		default:
			p.linef("Sound: the indexes, the closure, %s and %s.", count(r.Blobs, "blob"), count(r.Seals, "seal"))
		}
		p.list("Faults", r.Faults)
	case api.Copy:
		p.linef("Copied to %s.", r.Dir)
	case api.CollectResult:
		p.linef("Removed %s and %s (%s).", count(len(r.Released), "working tree"), count(r.Blobs, "blob"), humanize.Bytes(uint64(r.Bytes)))
	case api.InitResult:
		p.linef("Wrote %s.", r.Path)
		p.notes(r.Notes)
		p.linef("Next: gyre doctor")
	case memory.Skill:
		p.linef("Saved the skill %s in %s.", r.Name, r.Path)
	case build:
		p.linef("gyre version %s", r.Version)
	case listening:
		p.linef("gyre is listening on %s\nSign in to the console: %s", r.URL, r.SignIn)
	default:
		return false
	}
	return true
}

func (p *page) findings(findings []api.Finding) {
	var rows [][]string
	for _, finding := range findings {
		rows = append(rows, []string{string(finding.Health), finding.Name, finding.Detail})
		if finding.Fix != "" {
			rows = append(rows, []string{"", "", "fix: " + finding.Fix})
		}
	}
	p.table(rows)
}
