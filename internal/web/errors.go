package web

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
)

// Error is the answer to a request that was not carried out.
type Error struct {
	Status int `json:"-"`
	// Code is for programs, and Message for people.
	Code    string `json:"code"`
	Message string `json:"error"`
	// RetryAfter, unless zero, says when the same request may succeed.
	RetryAfter time.Duration `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalidf is the error for a request that can never succeed as it is written.
func Invalidf(format string, args ...any) error {
	return Errorf(http.StatusBadRequest, "invalid", format, args...)
}

// ErrorOf classifies the errors of a host and its journal. One that it does not know has the status 500.
func ErrorOf(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	status, code := http.StatusInternalServerError, "internal"
	switch class := effc.StatusOf(err); {
	case errors.Is(err, journal.ErrNotFound):
		status, code = http.StatusNotFound, "not_found"
	case errors.Is(err, journal.ErrNotPending):
		status, code = http.StatusConflict, "not_pending"
	case errors.Is(err, journal.ErrErased):
		status, code = http.StatusGone, "erased"
	case errors.Is(err, effc.ErrClosed), class == effc.StatusCancelled:
		return &Error{http.StatusServiceUnavailable, "unavailable", err.Error(), time.Second}
	case class == effc.StatusInvalid:
		status, code = http.StatusBadRequest, "invalid"
	case class == effc.StatusDenied:
		status, code = http.StatusForbidden, "denied"
	case class == effc.StatusRejected, class == effc.StatusUnverified:
		status, code = http.StatusUnprocessableEntity, string(class)
	}
	return Errorf(status, code, "%s", err)
}

// Refuse answers with an error.
func Refuse(w http.ResponseWriter, err error) {
	// The server goes on to discard the body, which a client could otherwise hold back for ever.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(headerTimeout))
	refusal := ErrorOf(err)
	if refusal.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="effc"`)
	}
	if refusal.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(refusal.RetryAfter.Seconds()))))
	}
	_ = Reply(w, refusal.Status, refusal) // two strings can be encoded
}
