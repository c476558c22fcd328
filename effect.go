package effc

import (
	"context"
	"encoding/json"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

type (
	// Handler provides one effect to scripts. Effect makes one from Go functions.
	Handler = effects.Handler
	// HostError is a handler's failure, with the code that the script sees.
	HostError = effects.HostError
	// Denied is a refusal by policy. A handler may return one too.
	Denied = effects.Denied
	// Enum is a string type that scripts see as an enum class with the given entries.
	Enum = godata.Enum
	// Generic is the JSON of the T in the result of an operation whose arguments end with a TypeArgument.
	Generic = godata.Generic
)

// TypeArgument is embedded last in an operation's arguments to give it a type parameter, T.
type TypeArgument struct {
	// Schema is the JSON Schema of the type that the script wants.
	Schema json.RawMessage `json:"$schema"`
}

// Member is a part of an effect: an Op, a Doc or Stateful.
type Member interface{ addTo(*effectParts) }

type effectParts struct {
	signature  effects.Signature
	operations []godata.Operation
}

type member func(*effectParts)

func (m member) addTo(parts *effectParts) { m(parts) }

// OpOption describes an operation: ReadOnly, Idempotent or a Doc.
type OpOption interface{ describe(*effects.Operation) }

type opOption func(*effects.Operation)

func (o opOption) describe(op *effects.Operation) { o(op) }

// Doc documents an effect or an operation, for Host.Describe. A struct field takes a `doc` tag.
type Doc string

func (d Doc) addTo(parts *effectParts)       { parts.signature.Doc = string(d) }
func (d Doc) describe(op *effects.Operation) { op.Doc = string(d) }

// ReadOnly marks an operation that does not change the world. Any other counts as a write.
func ReadOnly() OpOption { return opOption(func(op *effects.Operation) { op.ReadOnly = true }) }

// Idempotent marks a write that acts once for each IdempotencyKey, so that it may be made again after a crash.
func Idempotent() OpOption { return opOption(func(op *effects.Operation) { op.Idempotent = true }) }

// IdempotencyKey names the call that a handler's context belongs to. It is the same if the call is made again.
func IdempotencyKey(ctx context.Context) string { return effects.CallOf(ctx).Key }

// Stateful marks an effect whose state dies with the process, so that a run that has used it cannot go on in another.
func Stateful() Member { return member(func(parts *effectParts) { parts.signature.Stateful = true }) }

// Effect makes a handler from operations. If their types cannot cross to a script, NewHost says why.
func Effect(name string, members ...Member) Handler {
	parts := gather(effects.Signature{Name: name}, members)
	effect, fault := godata.NewEffect(parts.signature, parts.operations...)
	return &goEffect{effect, fault}
}

// Implement is Effect for a signature that is given, as `effc bindgen` writes it. Each operation needs an Op whose Go
// types have the declared JSON. The signature alone describes the operations, so their options count for nothing.
func Implement(signature effects.Signature, members ...Member) Handler {
	parts := gather(signature, members)
	effect, fault := godata.Implement(parts.signature, parts.operations...)
	return &goEffect{effect, fault}
}

func gather(signature effects.Signature, members []Member) *effectParts {
	parts := &effectParts{signature: signature}
	for _, m := range members {
		m.addTo(parts)
	}
	return parts
}

// Op makes an operation from a function, which must be safe for concurrent use and should return once its context
// is done. The fields of the struct A are the parameters, and a result of struct{} is Unit. Names follow json tags,
// and are otherwise lowerCamel; a pointer is nullable, and omitempty is optional.
func Op[A, R any](name string, perform func(context.Context, A) (R, error), options ...OpOption) Member {
	op := godata.Op(name, "", perform)
	for _, option := range options {
		option.describe(&op.Operation)
	}
	return member(func(parts *effectParts) { parts.operations = append(parts.operations, op) })
}

// goEffect keeps what is wrong with an effect until a host is given it.
type goEffect struct {
	*godata.Effect
	fault error
}
