package effc

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Handle stands for an object that stays in the host. Scripts see an external class named after T, whose values they
// can only keep, compare and pass back. A Handle is good for the run that it was made in, and no other.
type Handle[T any] struct {
	godata.Opaque[T]
	token string
}

// NewHandle keeps an object for the run that ctx belongs to. If the object is an io.Closer, it is closed when the
// handle is, or else when the run ends.
func NewHandle[T any](ctx context.Context, object T) (Handle[T], error) {
	token, err := effects.CallOf(ctx).Scope.Hold(handleClass[T](), object)
	return Handle[T]{token: token}, err
}

// Value returns the object. A handle that is forged, closed or from another run gives a *Denied.
func (h Handle[T]) Value(ctx context.Context) (T, error) {
	object, err := effects.CallOf(ctx).Scope.Find(handleClass[T](), h.token)
	value, _ := object.(T)
	return value, err
}

// Close lets the object go before the run ends.
func (h Handle[T]) Close(ctx context.Context) error {
	return effects.CallOf(ctx).Scope.Release(handleClass[T](), h.token)
}

// MarshalJSON implements json.Marshaler.
func (h Handle[T]) MarshalJSON() ([]byte, error) {
	if h.token == "" {
		return nil, errors.New("the handle was not made by NewHandle")
	}
	return json.Marshal(h.token)
}

// UnmarshalJSON implements json.Unmarshaler.
func (h *Handle[T]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &h.token) }

// handleClass differs for each T, because the name of an instance spells its type argument with the package's path.
func handleClass[T any]() string { return reflect.TypeFor[Handle[T]]().Name() }
