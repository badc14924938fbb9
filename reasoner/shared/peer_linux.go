package shared

import "golang.org/x/sys/unix"

func peerUser(fd int) (int, error) {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return int(peer.Uid), err
}
