package effc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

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
)

// Member is a part of an effect: an Op or a Doc.
type Member interface{ addTo(*goEffect) }

// OpOption describes an operation: ReadOnly or a Doc.
type OpOption interface{ describe(*effects.Operation) }

// Doc documents an effect or an operation, for Host.Describe. A struct field takes a `doc` tag.
type Doc string

func (d Doc) addTo(e *goEffect)              { e.signature.Doc = string(d) }
func (d Doc) describe(op *effects.Operation) { op.Doc = string(d) }

type readOnly struct{}

func (readOnly) describe(op *effects.Operation) { op.ReadOnly = true }

// ReadOnly marks an operation that does not change the world. Any other counts as a write.
func ReadOnly() OpOption { return readOnly{} }

// Effect makes a handler from operations. If their types cannot cross to a script, NewHost says why.
func Effect(name string, members ...Member) Handler {
	e := &goEffect{signature: effects.Signature{Name: name}, calls: map[string]call{}}
	for _, member := range members {
		member.addTo(e)
	}
	e.signature.Types = e.types.Definitions
	return e
}

// Op makes an operation from a function, which must be safe for concurrent use and should return once its context
// is done. The fields of the struct A are the parameters, and a result of struct{} is Unit. Names follow json tags,
// and are otherwise lowerCamel; a pointer is nullable, and omitempty is optional.
func Op[A, R any](name string, perform func(context.Context, A) (R, error), options ...OpOption) Member {
	op := goOperation{Operation: effects.Operation{Name: name}, args: reflect.TypeFor[A](), result: reflect.TypeFor[R]()}
	for _, option := range options {
		option.describe(&op.Operation)
	}
	op.call = func(ctx context.Context, data json.RawMessage) (json.RawMessage, error) {
		var args A
		if err := godata.Decode(data, &args); err != nil {
			return nil, &HostError{Code: "invalid_argument", Message: err.Error()}
		}
		result, err := perform(ctx, args)
		if err != nil {
			return nil, err
		}
		return godata.Encode(result)
	}
	return op
}

type call func(context.Context, json.RawMessage) (json.RawMessage, error)

type goOperation struct {
	effects.Operation
	args, result reflect.Type
	call         call
}

func (op goOperation) addTo(e *goEffect) {
	if err := op.reflect(&e.types); err != nil {
		e.fault = errors.Join(e.fault, fmt.Errorf("%s: %w", effects.Qualify(e.signature.Name, op.Name), err))
		return
	}
	e.signature.Operations = append(e.signature.Operations, op.Operation)
	e.calls[op.Name] = op.call
}

func (op *goOperation) reflect(types *godata.Types) (err error) {
	if op.args.Kind() != reflect.Struct {
		return fmt.Errorf("its arguments must be a struct, whose fields name the parameters, not %s", op.args)
	}
	if op.Params, err = types.Fields(op.args); err != nil {
		return err
	}
	op.Result, err = types.Of(op.result, op.Name+" Result")
	return err
}

type goEffect struct {
	signature effects.Signature
	types     godata.Types
	calls     map[string]call
	fault     error
}

func (e *goEffect) Signature() effects.Signature { return e.signature }

func (e *goEffect) Handle(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	perform := e.calls[operation]
	if perform == nil {
		return nil, fmt.Errorf("there is no operation %s", effects.Qualify(e.signature.Name, operation))
	}
	return perform(ctx, args)
}
