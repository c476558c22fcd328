package godata

import (
	"encoding/json"
	"reflect"
)

// Opaque is embedded in a struct that crosses as a handle to a T. The struct must marshal itself as its token.
type Opaque[T any] struct{}

func (Opaque[T]) objectType() reflect.Type { return reflect.TypeFor[T]() }

type opaque interface{ objectType() reflect.Type }

// Generic is the JSON of the T in a generic operation's result.
type Generic json.RawMessage

// MarshalJSON implements json.Marshaler.
func (g Generic) MarshalJSON() ([]byte, error) { return json.RawMessage(g).MarshalJSON() }
