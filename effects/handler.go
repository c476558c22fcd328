package effects

import (
	"context"
	"encoding/json"
	"errors"
)

// Handler provides one host effect. It must be safe for concurrent use.
type Handler interface {
	Signature() Signature
	// Handle performs an operation. The arguments are an object, already checked against the signature.
	Handle(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error)
}

// HostError is a handler's failure, as the script catches it. Any other error has the code "error".
type HostError struct {
	Code      string
	Message   string
	Retryable bool
}

// Error gives the message alone.
func (e *HostError) Error() string { return e.Message }

// Denied is a refusal by policy, as the script catches it.
type Denied struct{ Reason string }

// Error gives the reason.
func (e *Denied) Error() string { return e.Reason }

// ErrOutcomeUnknown is wrapped by a handler that cannot tell whether its write was made. The script never sees
// it, because it might try again.
var ErrOutcomeUnknown = errors.New("the outcome is unknown")

// SettingError is a fault in a handler's settings, at the place that Keys lead to, as Settings.Fault takes them.
type SettingError struct {
	Keys  []string
	Cause error
}

// Error gives the cause's message.
func (e *SettingError) Error() string { return e.Cause.Error() }

// Unwrap gives the cause.
func (e *SettingError) Unwrap() error { return e.Cause }

// BadSetting makes a *SettingError.
func BadSetting(cause error, keys ...string) error { return &SettingError{keys, cause} }

// ErrInvalidAnswer is wrapped by a handler whose operation was done, but whose result cannot be given.
var ErrInvalidAnswer = errors.New("the answer cannot be passed on")

// Fake is a Handler that reaches nothing outside itself, so a script's tests may call it.
type Fake interface {
	Handler
	Fake()
}
