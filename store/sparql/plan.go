package sparql

import (
	"fmt"
	"math"
	"strings"

	"github.com/gyre-rdf/gyre/store/sparql/internal/engine"
)

func planOf(step *engine.Step) *Plan {
	if step.Operator == "join" && len(step.Inputs) == 1 {
		return planOf(step.Inputs[0])
	}
	plan := &Plan{Operator: step.Operator, Detail: step.Detail, Estimated: int(math.Ceil(step.Estimated)), Rows: step.Rows}
	for _, input := range step.Inputs {
		plan.Inputs = append(plan.Inputs, planOf(input))
	}
	return plan
}

// String draws the plan, an operator to a line and its inputs indented below it.
func (p *Plan) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%10s %10s  %s\n", "estimated", "rows", "operator")
	p.draw(&out, "")
	return out.String()
}

func (p *Plan) draw(out *strings.Builder, indent string) {
	fmt.Fprintf(out, "%10d %10d  %s%s\n", p.Estimated, p.Rows, indent, strings.TrimSpace(p.Operator+" "+p.Detail))
	for _, input := range p.Inputs {
		input.draw(out, indent+"  ")
	}
}
