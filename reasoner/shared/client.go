package shared

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/gyre-rdf/gyre/ontology/fault"
	"github.com/gyre-rdf/gyre/store/sparql"
)

// client is one connection to the holder.
type client struct {
	conn  *net.UnixConn
	out   *gob.Encoder
	in    *gob.Decoder
	spent bool // a call was cut off, so no other can follow
}

// dial connects to the holder of dir and checks who and what it is. It returns
// errNoHolder if nothing is listening.
func dial(ctx context.Context, dir string, patience time.Duration) (*client, error) {
	conn, err := dialSocket(dir)
	if err != nil {
		return nil, errNoHolder
	}
	reader := bufio.NewReader(conn)
	if err := awaitGreeting(ctx, dir, conn, reader, patience); err != nil {
		conn.Close()
		return nil, err
	}
	return &client{conn: conn, out: gob.NewEncoder(conn), in: gob.NewDecoder(reader)}, nil
}

func awaitGreeting(ctx context.Context, dir string, conn *net.UnixConn, reader *bufio.Reader, patience time.Duration) error {
	if err := checkPeer(conn, os.Geteuid()); err != nil {
		return err
	}
	_ = conn.SetReadDeadline(time.Now().Add(patience)) // fails only on a closed connection, and then so does the read
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	line, err := reader.ReadSlice('\n')
	switch {
	case !stop():
		return ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errSilentHolder(dir)
	case err != nil:
		return errNoHolder
	}
	var theirs string
	var pid int
	if _, err := fmt.Sscanf(string(line), greetingFormat, &theirs, &pid); err != nil || theirs != version() {
		return fault.New(fault.Conflict, "holder_version",
			"process %d holds the store in %s and is a different version of gyre", pid, dir).
			WithFix("restart that process, so that both run the same version")
	}
	return conn.SetReadDeadline(time.Time{})
}

// call makes one call. It returns errNoHolder if the holder went before anything reached the sink.
func (c *client) call(ctx context.Context, req *request, sink sparql.Sink, cancelWait time.Duration) (result, error) {
	if err := ctx.Err(); err != nil {
		return result{}, err
	}
	stop := context.AfterFunc(ctx, func() {
		// A write may land all the same, and its caller should hear of it.
		if !req.Op.writes() {
			cancelWait = 0
		}
		_ = c.conn.CloseWrite()
		_ = c.conn.SetDeadline(time.Now().Add(cancelWait))
	})
	last, err := c.exchange(req, sink)
	cancelled := !stop()
	c.spent = cancelled || err != nil
	switch {
	case err == nil && last.Err == nil:
		return *last.Result, nil
	case cancelled:
		return result{}, ctx.Err()
	case err != nil:
		return result{}, err
	}
	return *last.Result, last.Err
}

// exchange sends a request, passes rows to the sink and returns the last reply.
func (c *client) exchange(req *request, sink sparql.Sink) (*reply, error) {
	if c.out.Encode(req) != nil || req.Op == opLoad && sendBatch(c.out, req.batch) != nil {
		return nil, errNoHolder
	}
	for broken := errNoHolder; ; broken = ErrInterrupted {
		part := new(reply)
		if c.in.Decode(part) != nil {
			return nil, broken
		}
		if err := part.deliver(sink); err != nil || part.Done {
			return part, err
		}
	}
}
