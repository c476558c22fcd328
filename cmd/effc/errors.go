package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/effc/effc"
	"github.com/effc/effc/diag"
)

var exitCodes = map[effc.Status]int{
	effc.StatusOK:         0,
	effc.StatusFailed:     1,
	effc.StatusInvalid:    2,
	effc.StatusRejected:   3,
	effc.StatusUnverified: 4,
	effc.StatusDenied:     5,
	effc.StatusExhausted:  6,
	effc.StatusWaiting:    7,
	effc.StatusInternal:   70,
	effc.StatusBusy:       75,
	effc.StatusCancelled:  130,
}

// failure is an error of a command's work, rather than of its usage.
type failure struct{ error }

func (f *failure) Unwrap() error { return f.error }

// shown is an error that the command's output has told already.
type shown struct{ error }

func (s *shown) Unwrap() error { return s.error }

// refusal is an error that the command finds by itself, and so must classify.
type refusal struct {
	error
	status effc.Status
}

func usagef(format string, args ...any) error {
	return &refusal{fmt.Errorf(format, args...), effc.StatusInvalid}
}

func statusOf(err error) effc.Status {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	return effc.StatusOf(err)
}

// explain leaves alone what begins with a place in the script, for the sake of editors.
func explain(err error) string {
	status := statusOf(err)
	switch {
	case status == effc.StatusRejected && errors.As(err, new(effc.Diagnostics)):
		return err.Error()
	case status == effc.StatusInvalid:
		return "effc: " + printable(err.Error())
	}
	return fmt.Sprintf("effc: %s: %s", status, printable(err.Error()))
}

// printable keeps file names and the like from steering the terminal.
func printable(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = diag.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// showInternals adds what a report of a bug in the compiler needs.
func showInternals(err error) {
	if crash, ok := errors.AsType[*effc.PanicError](err); ok {
		fmt.Fprintf(os.Stderr, "%s\n", crash.Stack)
	}
	if refused, ok := errors.AsType[*effc.TranslationError](err); ok {
		fmt.Fprintf(os.Stderr, "%s\n", refused.Go)
	}
}
