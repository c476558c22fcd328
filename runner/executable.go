package runner

import (
	"os/exec"
	"sync"
	"sync/atomic"

	"github.com/effc/effc/internal/priority"
)

// executable is a Program's own copy of its binary. go-plugin's SecureConfig is no substitute: it hashes a path,
// and runs whatever is there later.
type executable struct {
	mutex sync.RWMutex
	// image is nil once the executable is closed.
	image *image
	// over is set before the executable is closed, and can be read while a slow start holds the mutex.
	over atomic.Bool
}

func newExecutable(binary []byte) (*executable, error) {
	image, err := newImage(binary)
	return &executable{image: image}, err
}

// start points the command at the binary, and then has it launched.
func (e *executable) start(command *exec.Cmd, class priority.Class, launch func() error) error {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	if e.image == nil {
		return ErrClosed
	}
	command.SysProcAttr = processAttributes()
	return e.image.start(command, class, launch)
}

func (e *executable) closed() bool { return e.over.Load() }

func (e *executable) close() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.image == nil {
		return nil
	}
	image := e.image
	e.image = nil
	return image.close()
}
