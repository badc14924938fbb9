package shared

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/reasoner"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// holder serves an open store to other processes.
//
// It leaves in two steps. While the calls that had begun before are running,
// it still takes new ones, so that one long query does not hold up everyone.
// Then it finishes those and takes no more, so that busy clients cannot keep it
// for ever. The calls that it did not take are cut off once the lock is free,
// and their clients make them again.
type holder struct {
	dir      string
	graph    *reasoner.Local
	listener *net.UnixListener // nil if the directory cannot hold a socket
	stall    time.Duration
	leaving  atomic.Bool
	running  sync.WaitGroup // every goroutine

	mu struct {
		sync.Mutex
		conns map[*net.UnixConn]struct{} // nil once closed
		calls *sync.WaitGroup            // that a new call joins; nil if none is taken
	}
}

// hold begins to serve a graph whose lock this process has. Where no socket can
// be made, as on a full disk, the store is still of use to this process, and the
// others are told that its holder does not answer.
func hold(dir string, graph *reasoner.Local, stall time.Duration) *holder {
	h := &holder{dir: dir, graph: graph, stall: stall}
	h.mu.conns, h.mu.calls = map[*net.UnixConn]struct{}{}, new(sync.WaitGroup)
	if listener, err := listenSocket(dir); err == nil {
		h.listener = listener
		h.running.Go(h.accept)
	}
	return h
}

func (h *holder) accept() {
	for {
		conn, err := h.listener.AcceptUnix()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, for now
			time.Sleep(maxBackoff)
		default:
			h.running.Go(func() { h.serve(conn) })
		}
	}
}

// serve answers a connection's calls. It keeps reading while one runs, because
// the end of the input is what cancels it.
func (h *holder) serve(conn *net.UnixConn) {
	defer conn.Close()
	if checkPeer(conn, os.Geteuid()) != nil || !h.track(conn) {
		return
	}
	defer h.forget(conn)
	if _, err := fmt.Fprintf(conn, greetingFormat, version(), os.Getpid()); err != nil {
		return
	}
	in, out := gob.NewDecoder(conn), gob.NewEncoder(conn)
	send := func(part *reply) error {
		if h.leaving.Load() {
			_ = conn.SetWriteDeadline(time.Now().Add(h.stall))
		}
		err := out.Encode(part)
		if err != nil {
			conn.Close()
		}
		return err
	}

	var answering sync.WaitGroup
	defer answering.Wait()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for {
		req, err := receiveRequest(in)
		if err != nil {
			return
		}
		answering.Wait()
		if calls := h.admit(); calls != nil {
			answering.Go(func() {
				defer calls.Done()
				rows := rowPacker{send: send}
				_ = rows.finish(h.run(ctx, req, &rows)) // a client that has gone needs no answer
			})
		}
	}
}

func receiveRequest(in *gob.Decoder) (*request, error) {
	req := new(request)
	err := in.Decode(req)
	if err == nil && req.Op == opLoad {
		req.batch, err = receiveBatch(in)
	}
	return req, err
}

// run keeps one client's bad luck from ending this process, and then, as the
// client tried again, each of its successors.
func (h *holder) run(ctx context.Context, req *request, sink sparql.Sink) (res result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.Failure, "holder_panic", "internal error in process %d, which holds the store: %v", os.Getpid(), cause)
		}
	}()
	return req.run(ctx, h.graph, sink)
}

func (h *holder) track(conn *net.UnixConn) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.mu.conns != nil {
		h.mu.conns[conn] = struct{}{}
	}
	return h.mu.conns != nil
}

func (h *holder) forget(conn *net.UnixConn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.mu.conns, conn)
}

// admit counts a call in, and returns the group to tell when it is done; nil if it is not taken.
func (h *holder) admit() *sync.WaitGroup {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.mu.calls != nil {
		h.mu.calls.Add(1)
	}
	return h.mu.calls
}

// drain waits for the calls admitted so far. Those that come meanwhile join next.
func (h *holder) drain(next *sync.WaitGroup) {
	h.mu.Lock()
	calls := h.mu.calls
	h.mu.calls = next
	for conn := range h.mu.conns {
		_ = conn.SetWriteDeadline(time.Now().Add(h.stall))
	}
	h.mu.Unlock()
	calls.Wait()
}

func (h *holder) close() error {
	h.leaving.Store(true)
	h.drain(new(sync.WaitGroup))
	h.drain(nil)
	if h.listener != nil {
		// Once the lock is free, the name belongs to the next holder.
		os.Remove(socketPath(h.dir))
		h.listener.Close()
	}
	err := h.graph.Close()

	h.mu.Lock()
	for conn := range h.mu.conns {
		conn.Close()
	}
	h.mu.conns = nil
	h.mu.Unlock()
	h.running.Wait()
	return err
}
