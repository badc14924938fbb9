package shared

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"

	"github.com/gyre-rdf/gyre/ontology/fault"
)

const (
	socketName = "graph.sock"
	// maxSocketPath fits in a socket address on Linux (107) and macOS (103).
	maxSocketPath = 100
)

// socketPath is in the store's directory, so whoever can reach the store finds
// it, by any path and whatever their environment.
func socketPath(dir string) string { return filepath.Join(dir, socketName) }

// withAddress calls use with an address of dir's socket. For a long path that
// is a symbolic link to the directory, which lasts until use returns.
func withAddress(dir string, use func(*net.UnixAddr) error) error {
	if len(socketPath(dir)) > maxSocketPath {
		name := "gyre-" + rand.Text()
		link := filepath.Join(os.TempDir(), name)
		if len(socketPath(link)) > maxSocketPath {
			link = filepath.Join("/tmp", name)
		}
		if err := os.Symlink(dir, link); err != nil {
			return err
		}
		defer os.Remove(link)
		dir = link
	}
	return use(&net.UnixAddr{Net: "unix", Name: socketPath(dir)})
}

// listenSocket replaces any socket that a dead holder left. The caller has the store's lock.
func listenSocket(dir string) (listener *net.UnixListener, err error) {
	os.Remove(socketPath(dir))
	err = withAddress(dir, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(socketPath(dir), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func dialSocket(dir string) (conn *net.UnixConn, err error) {
	if _, err := os.Lstat(socketPath(dir)); err != nil {
		return nil, err
	}
	err = withAddress(dir, func(address *net.UnixAddr) (err error) {
		conn, err = net.DialUnix("unix", nil, address)
		return err
	})
	return conn, err
}

// checkPeer refuses a process of any other user. It returns errNoHolder if the peer has gone.
func checkPeer(conn *net.UnixConn, user int) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return errNoHolder
	}
	var peer int
	if raw.Control(func(fd uintptr) { peer, err = peerUser(int(fd)) }) != nil || err != nil {
		return errNoHolder
	}
	if peer != user {
		return fault.New(fault.Refused, "holder_user", "the store is held by a process of another user (uid %d)", peer).
			WithFix("run as that user, or choose another data directory")
	}
	return nil
}
