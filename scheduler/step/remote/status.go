package remote

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/gyre-rdf/gyre/scheduler/step"
	"github.com/gyre-rdf/gyre/scheduler/worker"
)

const (
	statusTimeout = 5 * time.Second
	// A worker that does not answer within pingTimeout is taken to be gone. An answer stands for pingInterval.
	pingTimeout  = 2 * time.Second
	pingInterval = 10 * time.Second
	// A worker polls at least once a minute, and Temporal lists one for some minutes after it has gone.
	pollerAge = 75 * time.Second
)

// Status says who is polling and where each remote step runs. Trouble is reported in it, not as an error.
func (e *Executor) Status(ctx context.Context) step.RemoteStatus {
	status := step.RemoteStatus{Address: e.config.Address, TaskQueue: e.config.TaskQueue}
	c, err := e.connect()
	if err != nil {
		status.Problem = err.Error()
		return status
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	queue, err := c.DescribeTaskQueue(ctx, questionQueue(e.config), enums.TASK_QUEUE_TYPE_ACTIVITY)
	if err != nil {
		status.Problem = serverError(e.config, err).Error()
		return status
	}
	status.Reachable = true
	for _, poller := range queue.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) < pollerAge {
			status.Workers = append(status.Workers, poller.GetIdentity())
		}
	}
	if slices.Sort(status.Workers); len(status.Workers) == 0 || !e.anyoneAnswers(ctx) {
		status.Workers = nil
		status.Problem = "no worker is polling the task queue " + e.config.TaskQueue + "; start gyre worker with the same [temporal] section"
	}
	notes, _ := os.ReadDir(e.notesDir())
	for _, note := range notes {
		id, ok := readNote(filepath.Join(e.notesDir(), note.Name()))
		if !ok {
			continue
		}
		about, err := c.GetActivityHandle(client.GetActivityHandleOptions{ActivityID: id.Key}).Describe(ctx, client.DescribeActivityOptions{})
		if err != nil || about.Status != enums.ACTIVITY_EXECUTION_STATUS_RUNNING {
			continue
		}
		out := step.RemoteStep{LoopID: id.LoopID, Iteration: id.Iteration, Step: strings.TrimPrefix(about.ActivityType, "gyre."), Attempt: int(about.Attempt)}
		if about.RunState == enums.PENDING_ACTIVITY_STATE_STARTED {
			out.Worker = about.LastWorkerIdentity
		}
		status.Steps = append(status.Steps, out)
	}
	slices.SortFunc(status.Steps, func(a, b step.RemoteStep) int { return strings.Compare(a.LoopID, b.LoopID) })
	return status
}

// anyoneAnswers asks about a worker with no name, which any live process refuses.
func (e *Executor) anyoneAnswers(ctx context.Context) bool {
	if time.Since(time.Unix(0, e.answered.Load())) < pingInterval {
		return true
	}
	if _, err := ask[worker.Info](ctx, e, describeActivity, pingTimeout, step.DescribeRequest{}); err != nil && !errors.Is(err, step.ErrUnknownWorker) {
		return false
	}
	e.answered.Store(time.Now().UnixNano())
	return true
}
