package runner

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/effc/effc/guest/wire"
	"github.com/effc/effc/internal/priority"
)

const (
	fixedSize = unix.F_SEAL_SHRINK | unix.F_SEAL_GROW | unix.F_SEAL_SEAL
	// firstExtraFile is the number that a child has for the first of its ExtraFiles.
	firstExtraFile = 3
	ownDescriptors = "/proc/self/fd"
)

// image is a binary in sealed memory, which nothing can change and no path leads to.
type image struct{ file *os.File }

func newImage(binary []byte) (*image, error) {
	file, err := memoryFile(wire.ProcessName, unix.MFD_EXEC)
	if errors.Is(err, unix.EINVAL) { // before Linux 6.3, every memory file may be executed
		file, err = memoryFile(wire.ProcessName, 0)
	}
	if err != nil {
		return nil, fmt.Errorf("%w (the setting vm.memfd_noexec must be below 2)", err)
	}
	if _, err = file.Write(binary); err == nil {
		err = seal(file, fixedSize|unix.F_SEAL_WRITE)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &image{file}, nil
}

// start gives the child the image under a number of its own, since the host's may be reused while the child's files
// are put in place. The guest closes it.
func (i *image) start(command *exec.Cmd, class priority.Class, launch func() error) error {
	command.Path = fmt.Sprintf("%s/%d", ownDescriptors, firstExtraFile+len(command.ExtraFiles))
	command.ExtraFiles = append(command.ExtraFiles, i.file)
	command.Dir = "/"
	return onLaunchThread(class, launch)
}

func (i *image) close() error { return i.file.Close() }

// launchThreads last as long as the host. Linux sends the death signal when the thread that started a process ends,
// and Go ends threads when it likes. Each class has its own, so that no start waits behind those of a lower one.
var launchThreads [priority.Count]struct {
	started  sync.Once
	launches chan func()
}

func onLaunchThread(class priority.Class, launch func() error) error {
	thread := &launchThreads[class]
	thread.started.Do(func() {
		thread.launches = make(chan func())
		go func() {
			runtime.LockOSThread()
			for launch := range thread.launches {
				launch()
			}
		}()
	})
	ended := make(chan error, 1)
	thread.launches <- func() { ended <- launch() }
	return <-ended
}

// processAttributes gives the guest a group of its own, so that a terminal's Ctrl-C reaches only the host.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func newSpool() (*os.File, error) {
	file, err := memoryFile("effc-spool", 0)
	if err != nil {
		return nil, err
	}
	if err = file.Truncate(wire.SpoolSize); err == nil {
		err = seal(file, fixedSize)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func memoryFile(name string, flags int) (*os.File, error) {
	descriptor, err := unix.MemfdCreate(name, flags|unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(descriptor), name), nil
}

func seal(file *os.File, seals int) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, seals)
	return os.NewSyscallError("fcntl", err)
}
