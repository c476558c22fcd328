package toolchain

import (
	"context"
	"os"
	"runtime"
)

const standardInput = "/proc/self/fd/0"

// waitingLinker has been started while the compiler runs. It waits for the list of archives, which it reads before it
// opens the script's object, and gets that only once the script is compiled and proved.
type waitingLinker struct {
	imports *os.File
	kill    context.CancelFunc
	done    chan struct{}
	err     error
}

// startLinker may return nil, which loses only time.
func (j *scriptJob) startLinker(ctx context.Context) *waitingLinker {
	if _, err := os.Lstat(standardInput); runtime.GOOS != "linux" || err != nil {
		return nil
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil
	}
	w := &waitingLinker{imports: writer, done: make(chan struct{})}
	ctx, w.kill = context.WithCancel(ctx)
	go func() {
		defer close(w.done)
		defer reader.Close()
		w.err = j.runLinker(ctx, reader)
	}()
	return w
}

// release lets the linker work, and waits for it.
func (w *waitingLinker) release(ctx context.Context, importPath string) error {
	list, err := os.ReadFile(importPath)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, w.kill)()
	_, _ = w.imports.Write(list) // a linker that has ended says why
	_ = w.imports.Close()
	<-w.done
	return w.err
}

// stop ends the linker before it closes the pipe, whose end would set it going.
func (w *waitingLinker) stop() {
	if w != nil {
		w.kill()
		<-w.done
		_ = w.imports.Close()
	}
}
