package remote

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/grpc/codes"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/scheduler/step"
)

const (
	describeActivity = "gyre.describe"
	callActivity     = "gyre.call"
	gateActivity     = "gyre.gate"
	validateActivity = "gyre.validate"
)

const (
	maxPayload  = 500 << 10 // under the size at which Temporal warns
	maxAttempts = 5         // of one step, over workers that died
	askTimeout  = 20 * time.Second
	endTimeout  = time.Second      // for telling the server that a step is cancelled
	maxOutage   = 30 * time.Minute // after which a drive fails, and can be resumed
	setupTime   = time.Hour        // beside a step's own timeout, for fetching and setup_cmd
	redialDelay = 500 * time.Millisecond
)

// send runs a step and waits for it. Asked again under its key, it joins the step or returns its result.
func send[Result any](ctx context.Context, e *Executor, activity string, id step.ID, timeout time.Duration, request any) (result Result, err error) {
	if text, _ := json.Marshal(request); len(text) > maxPayload {
		return result, fault.New(fault.Input, "step_too_large", "a remote step's request is larger than %d KiB", maxPayload>>10).WithFix("shorten the objective or the skill")
	}
	c, err := e.connect()
	if err != nil {
		return result, err
	}
	if timeout <= 0 {
		timeout = 30 * 24 * time.Hour
	}
	options := client.StartActivityOptions{
		ID: id.Key, TaskQueue: e.config.TaskQueue, Summary: id.LoopID,
		StartToCloseTimeout: timeout + setupTime, HeartbeatTimeout: heartbeatTimeout(e.config),
		ActivityIDConflictPolicy: enums.ACTIVITY_ID_CONFLICT_POLICY_USE_EXISTING,
		ActivityIDReusePolicy:    enums.ACTIVITY_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
		RetryPolicy:              &temporal.RetryPolicy{MaximumAttempts: maxAttempts},
	}
	e.abandon(id.LoopID, id.Key)
	if err := e.note(id); err != nil {
		return result, err
	}
	for reached := time.Now(); ; {
		var handle client.ActivityHandle
		handle, err = c.ExecuteActivity(ctx, options, activity, request)
		if _, finished := errors.AsType[*serviceerror.ActivityExecutionAlreadyStarted](err); finished {
			handle, err = c.GetActivityHandle(client.GetActivityHandleOptions{ActivityID: id.Key}), nil
		}
		if err == nil {
			err = handle.Get(ctx, &result)
			reached = time.Now()
		}
		if err != nil && ctx.Err() != nil {
			e.abandon(id.LoopID, "")
			return result, ctx.Err()
		}
		if !outage(err) {
			_ = os.Remove(e.notePath(id.LoopID))
		}
		if !outage(err) || time.Since(reached) > maxOutage {
			return result, e.explain(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(redialDelay):
		}
	}
}

// outage reports whether the server is away, or has come back without the step.
func outage(err error) bool {
	if _, noNamespace := errors.AsType[*serviceerror.NamespaceNotFound](err); err == nil || noNamespace {
		return false
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	if answer, ok := errors.AsType[serviceerror.ServiceError](err); ok {
		switch answer.Status().Code() {
		case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.ResourceExhausted, codes.NotFound:
			return true
		}
	}
	return false
}

// explain returns the fault that a worker reported, or else describes Temporal's own error.
func (e *Executor) explain(err error) error {
	if err == nil {
		return nil
	}
	var reported fault.Error
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.HasDetails() && failure.Details(&reported) == nil {
		return &reported
	}
	if _, silent := errors.AsType[*temporal.TimeoutError](err); silent {
		return fault.New(fault.Retryable, "no_remote_worker", "no worker on the task queue %q answered: %w", e.config.TaskQueue, err).
			WithFix("start gyre worker with the same [temporal] section")
	}
	return serverError(e.config, err)
}

// ask puts a question to any worker, and gives up if none has answered in time.
func ask[Result any](ctx context.Context, e *Executor, activity string, timeout time.Duration, request any) (result Result, err error) {
	c, err := e.connect()
	if err != nil {
		return result, err
	}
	limited, cancel := context.WithTimeout(ctx, 2*timeout)
	defer cancel()
	handle, err := c.ExecuteActivity(limited, client.StartActivityOptions{
		ID: activity + "-" + rand.Text(), TaskQueue: questionQueue(e.config), ScheduleToCloseTimeout: timeout, StartToCloseTimeout: askTimeout / 5,
	}, activity, request)
	if err == nil {
		err = handle.Get(limited, &result)
	}
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	return result, e.explain(err)
}

// questionQueue is apart from the steps' queue, so that a worker whose slots are full still answers.
func questionQueue(config step.TemporalConfig) string { return config.TaskQueue + ".questions" }

// A note in the data directory names the step that a loop has out, for status and for whoever takes over the loop.
func (e *Executor) notePath(loopID string) string {
	sum := sha256.Sum256([]byte(loopID))
	return filepath.Join(e.notesDir(), hex.EncodeToString(sum[:12]))
}

func (e *Executor) notesDir() string { return filepath.Join(e.Workspaces().DataDir, "remote-steps") }

func (e *Executor) note(id step.ID) error {
	text, err := json.Marshal(id)
	return errors.Join(err, os.MkdirAll(e.notesDir(), 0o700), os.WriteFile(e.notePath(id.LoopID), text, 0o600))
}

func readNote(path string) (id step.ID, ok bool) {
	text, _ := os.ReadFile(path)
	return id, json.Unmarshal(text, &id) == nil
}

// abandon ends the step that a loop has out, unless it has the key to keep. Its worker learns so at its next heartbeat.
func (e *Executor) abandon(loopID, keep string) {
	out, ok := readNote(e.notePath(loopID))
	if !ok || out.Key == keep {
		return
	}
	c, err := e.connect()
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), endTimeout)
	defer cancel()
	err = c.GetActivityHandle(client.GetActivityHandleOptions{ActivityID: out.Key}).Terminate(ctx, client.TerminateActivityOptions{Reason: "the loop was stopped"})
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone || !outage(err) {
		_ = os.Remove(e.notePath(loopID))
	}
}
