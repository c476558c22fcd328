package runner

import (
	"errors"
	"net/netip"
	"os"
	"syscall"
)

func socketParent() string { return os.TempDir() }

// mayDial accepts only this machine: on Windows, go-plugin listens on TCP.
func mayDial(network, address, _ string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return network == "tcp" && err == nil && parsed.Addr().IsLoopback()
}

func blockingPipe() (reader, writer *os.File, err error) {
	return nil, nil, errors.New("a lean script cannot run on Windows; build it with --portable")
}

// processAttributes gives the guest a group of its own, so that a console's Ctrl-C reaches only the host.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// newSpool makes none, since a guest inherits no files here.
func newSpool() (*os.File, error) { return nil, nil }

func killedByFilter(*os.ProcessState) bool { return false }
