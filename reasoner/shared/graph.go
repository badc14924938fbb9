// Package shared lets any number of processes use one store at once.
//
// A store has one exclusive lock. The process that gets it, the holder, serves
// the graph on a Unix socket in the store's directory, and the others send
// their calls there. When the holder exits or dies, the next process to make a
// call takes the lock, and calls that were cut off are made again: a write
// under the same commit id, so that it applies once, and a read provided that
// it has not passed on any rows yet.
package shared

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// Errors that come from sharing a store, beside those of the graph itself.
var (
	// ErrClosed is returned by calls made after Close.
	ErrClosed = fault.New(fault.Failure, "graph_closed", "the graph is closed")
	// ErrInterrupted is returned by a read whose holder went after some rows had been passed on.
	ErrInterrupted = fault.New(fault.Retryable, "stream_interrupted",
		"the process that held the store ended before the answer was complete").WithFix("run it again")
)

const (
	maxIdleConns = 16
	maxBackoff   = 20 * time.Millisecond
)

// patience bounds the waits on another process.
type patience struct {
	holder time.Duration // for a holder to begin answering
	stall  time.Duration // for a client to take its rows, once the holder wants to exit
	cancel time.Duration // for the outcome of a write that was cancelled
}

var defaultPatience = patience{holder: 30 * time.Second, stall: 10 * time.Second, cancel: time.Second}

// Graph is a reasoner.Graph over a directory that other processes may be using.
// The options in force are those of whichever process holds the store.
type Graph struct {
	dir      string
	options  reasoner.Options
	patience patience

	mu struct {
		sync.Mutex
		closed bool
		held   *holder         // set for good once this process has the lock
		empty  *reasoner.Local // answers reads while the directory has no store
		idle   []*client
	}
}

var _ reasoner.Graph = (*Graph)(nil)

// Open joins the store in dir. If there is none yet, nothing is created until
// the first write, and reads see an empty graph.
func Open(dir string, options reasoner.Options) (*Graph, error) {
	return open(dir, options, defaultPatience)
}

func open(dir string, options reasoner.Options, patience patience) (*Graph, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	g := &Graph{dir: dir, options: options, patience: patience}
	if store.Exists(dir) {
		if _, err := g.call(context.Background(), &request{Op: opJoin}, nil); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Holds reports whether this process holds the store and serves the others.
func (g *Graph) Holds() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.mu.held != nil
}

// Err returns what has put the store out of use, if this process holds it.
// Every process then gets that error, until this one ends.
func (g *Graph) Err() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.mu.held == nil {
		return nil
	}
	return g.mu.held.graph.Err()
}

// Close leaves the store. A holder first finishes the calls that it has begun
// for other processes; it does not wait for processes that are merely connected.
func (g *Graph) Close() error {
	g.mu.Lock()
	held, empty := g.mu.held, g.mu.empty
	g.mu.closed, g.mu.held, g.mu.empty = true, nil, nil
	g.mu.Unlock()

	g.dropIdle()
	var err error
	if empty != nil {
		err = empty.Close()
	}
	if held != nil {
		err = errors.Join(err, held.close())
	}
	return err
}

// call runs a request wherever the store is, following it across hand-overs.
func (g *Graph) call(ctx context.Context, req *request, sink sparql.Sink) (result, error) {
	var waited time.Duration
	for backoff := time.Duration(0); ; backoff = min(2*backoff+time.Millisecond, maxBackoff) {
		res, err := g.attempt(ctx, req, sink)
		if !errors.Is(err, errNoHolder) {
			return res, err
		}
		if waited += backoff; waited > g.patience.holder {
			return result{}, errSilentHolder(g.dir)
		}
		select {
		case <-ctx.Done():
			return result{}, ctx.Err()
		case <-time.After(backoff):
		}
	}
}

// errNoHolder says that the store is between holders and the call can safely be made again.
var errNoHolder = errors.New("no process is serving the store")

func errSilentHolder(dir string) error {
	return fault.New(fault.Retryable, "holder_silent", "another process holds the store in %s but does not answer", dir).
		WithFix("resume or end that process; a Go program shares a store by opening it with gyre.Open or shared.Open")
}

func (g *Graph) attempt(ctx context.Context, req *request, sink sparql.Sink) (result, error) {
	local, remote, err := g.route(ctx, req.Op.writes())
	if err != nil {
		return result{}, err
	}
	if local != nil {
		return req.run(ctx, local, sink)
	}
	if id := req.commitID(); id != nil && *id == "" {
		*id = rand.Text()
	}
	res, err := remote.call(ctx, req, sink, g.patience.cancel)
	g.release(remote)
	if errors.Is(err, errNoHolder) {
		g.dropIdle()
	}
	return res, err
}

// route returns either a graph in this process or a connection to the holder.
func (g *Graph) route(ctx context.Context, write bool) (*reasoner.Local, *client, error) {
	if local, remote, err := g.known(); !errors.Is(err, errNoHolder) {
		return local, remote, err
	}
	remote, err := dial(ctx, g.dir, g.patience.holder)
	if !errors.Is(err, errNoHolder) {
		return nil, remote, err
	}
	local, err := g.takeOver(write)
	return local, nil, err
}

// known returns the route that an earlier call found.
func (g *Graph) known() (*reasoner.Local, *client, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch last := len(g.mu.idle) - 1; {
	case g.mu.closed:
		return nil, nil, ErrClosed
	case g.mu.held != nil:
		return g.mu.held.graph, nil, nil
	case last >= 0:
		remote := g.mu.idle[last]
		g.mu.idle = g.mu.idle[:last]
		return nil, remote, nil
	}
	return nil, nil, errNoHolder
}

// takeOver tries for the lock, unless a read would have to create the store to get it.
func (g *Graph) takeOver(write bool) (*reasoner.Local, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.mu.closed:
		return nil, ErrClosed
	case g.mu.held != nil:
		return g.mu.held.graph, nil
	case !write && !store.Exists(g.dir):
		var err error
		if g.mu.empty == nil {
			g.mu.empty, err = reasoner.OpenMemory(g.options)
		}
		return g.mu.empty, err
	}
	local, err := reasoner.Open(g.dir, g.options)
	if errors.Is(err, store.ErrLocked) {
		return nil, errNoHolder
	}
	if err != nil {
		return nil, err
	}
	g.mu.held = hold(g.dir, local, g.patience.stall)
	return local, nil
}

// release keeps a connection for the next call, if it is fit for one.
func (g *Graph) release(remote *client) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if remote.spent || g.mu.closed || len(g.mu.idle) >= maxIdleConns {
		remote.conn.Close()
		return
	}
	g.mu.idle = append(g.mu.idle, remote)
}

func (g *Graph) dropIdle() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, remote := range g.mu.idle {
		remote.conn.Close()
	}
	g.mu.idle = nil
}
