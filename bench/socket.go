package main

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// echoer is a process at the other end of a blocking socket pair: the bare cost of asking another process anything.
type echoer struct {
	socket  *os.File
	process *exec.Cmd
}

func (b *bench) startEchoer() (*echoer, error) {
	binary, err := b.buildGo(".", "./plain/echo")
	if err != nil {
		return nil, err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	theirs := os.NewFile(uintptr(pair[1]), "theirs")
	defer theirs.Close()
	e := &echoer{socket: os.NewFile(uintptr(pair[0]), "ours"), process: exec.Command(binary)}
	e.process.Stdin = theirs
	return e, e.process.Start()
}

// roundTrips is a side whose answer is given.
func (e *echoer) roundTrips(count int, answer string) side {
	return func() (string, error) {
		message := make([]byte, 32)
		for range count {
			if _, err := e.socket.Write(message); err != nil {
				return "", err
			}
			if _, err := e.socket.Read(message); err != nil {
				return "", err
			}
		}
		return answer, nil
	}
}

func (e *echoer) Close() error { return errors.Join(e.socket.Close(), e.process.Wait()) }
