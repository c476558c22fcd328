package runner

import (
	"os/exec"
	"sync"
)

// executable is a Program's own copy of its binary. go-plugin's SecureConfig is no substitute: it hashes a path,
// and runs whatever is there later.
type executable struct {
	mutex sync.RWMutex
	// image is nil once the executable is closed.
	image *image
}

func newExecutable(binary []byte) (*executable, error) {
	image, err := newImage(binary)
	return &executable{image: image}, err
}

func (e *executable) start(command *exec.Cmd) error {
	e.mutex.RLock()
	defer e.mutex.RUnlock()
	if e.image == nil {
		return ErrClosed
	}
	command.SysProcAttr = processAttributes()
	return e.image.start(command)
}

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
