package effc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/internal/admission"
	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/runner"
)

type (
	// Diagnostics is the error of a script that does not compile. Find it with errors.As.
	Diagnostics = diag.List
	// Diagnostic is one error or warning in a script.
	Diagnostic = diag.Diagnostic
	// RunError is the error of a run that ended badly. It has the script's stack trace, or the spent budget's name.
	RunError = runner.Error
	// Status is the way that compiling or running a script ended.
	Status = runner.Status
)

// The statuses.
const (
	StatusOK                = runner.OK
	StatusFailed            = runner.Failed     // an uncaught exception
	StatusInvalid    Status = "invalid"         // a bad option, contract or input, or no suitable Go; nothing ran
	StatusRejected   Status = "rejected"        // a syntax, type or effect error; nothing ran
	StatusUnverified        = runner.Unverified // the verifier or the artifact check refused; nothing ran
	StatusDenied            = runner.Denied     // an uncaught Denied
	StatusExhausted         = runner.Exhausted  // a spent budget
	StatusWaiting           = runner.Waiting    // suspended until someone approves a call, or settles a write
	StatusBusy       Status = "busy"            // a quota or the machine had no room; nothing ran
	StatusCancelled         = runner.Cancelled  // the context ended, or the host was closed
	StatusInternal          = runner.Internal   // a fault in effc or in the machine
)

// ErrClosed is the error for using a Host or a Program after Close.
var ErrClosed = errors.New("the host or the program is closed")

// StatusOf classifies an error of this package.
func StatusOf(err error) Status {
	if err == nil {
		return StatusOK
	}
	if classified, ok := errors.AsType[*statusError](err); ok {
		return classified.status
	}
	if ending, ok := errors.AsType[*RunError](err); ok {
		return ending.Status
	}
	switch {
	case is[*BusyError](err):
		return StatusBusy
	case is[Diagnostics](err), errors.Is(err, toolchain.ErrBudget):
		return StatusRejected
	case is[*runner.InputError](err), errors.Is(err, ErrClosed), errors.Is(err, toolchain.ErrSetup):
		return StatusInvalid
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return StatusCancelled
	}
	return cmp.Or(statusOfEvidence(err), StatusInternal)
}

func is[E error](err error) bool { return errors.As(err, new(E)) }

// statusError gives a status to an error whose type does not tell one.
type statusError struct {
	error
	status Status
}

func (e *statusError) Unwrap() error { return e.error }

func withStatus(status Status, err error) error {
	if err == nil {
		return nil
	}
	return &statusError{err, status}
}

func invalidf(format string, args ...any) error {
	return withStatus(StatusInvalid, fmt.Errorf(format, args...))
}

// PanicError is a bug in the compiler. Its message leaves out the stack, which means nothing to a script's author.
type PanicError struct {
	Value any
	Stack []byte
}

// Error gives the start of the panic's value, without the stack.
func (e *PanicError) Error() string {
	return diag.Printable(fmt.Sprintf("the compiler failed, which is a bug in effc and not in the script: %.300s", fmt.Sprint(e.Value)))
}

// guarded keeps a stage of the compiler from crashing the host or outlasting the context. The stages take no
// context, so an abandoned one runs on to its end, which the compiler's budgets bound.
func guarded[T any](ctx context.Context, stage func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	if ctx.Err() != nil {
		return *new(T), ctx.Err()
	}
	done := make(chan outcome, 1)
	release := admission.Prolong(ctx)
	go func() {
		var ended outcome
		defer func() {
			release()
			if value := recover(); value != nil {
				ended.err = &PanicError{Value: value, Stack: debug.Stack()}
			}
			done <- ended
		}()
		ended.value, ended.err = stage()
	}()
	select {
	case ended := <-done:
		return ended.value, ended.err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
