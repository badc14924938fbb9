package shared

import "golang.org/x/sys/unix"

func peerUser(fd int) (int, error) {
	peer, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	return int(peer.Uid), err
}
