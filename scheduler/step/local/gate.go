package local

import (
	"context"
	"time"

	"github.com/gyre-rdf/gyre/scheduler/gate"
	"github.com/gyre-rdf/gyre/scheduler/internal/lines"
	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/workspace"
)

// Gate implements step.Executor.
func (e *Executor) Gate(ctx context.Context, request step.GateRequest) (step.GateResult, error) {
	return run(ctx, e, request.ID, request.Workspace, func(ctx context.Context, space *workspace.Space) (step.GateResult, error) {
		began := time.Now()
		if _, err := space.Enter(ctx, request.To); err != nil {
			return step.GateResult{}, err
		}
		env, err := e.environ(request.ID, space, e.options.Gate.PassEnv)
		if err != nil {
			return step.GateResult{}, err
		}
		result, err := gate.Gate{Config: e.options.Gate, Env: env, FindSecrets: e.secrets().Find}.Examine(ctx, space, request)
		for _, findings := range [][]step.Finding{result.Blockers, result.Warnings} {
			for i := range findings {
				findings[i].Message = lines.Cut(e.clean(findings[i].Message), maxMessage)
			}
		}
		result.Duration = time.Since(began)
		return result, err
	})
}
