package godata

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/effc/effc/effects"
)

// Operation is a Go function as an operation. NewEffect fills in its parameters and result.
type Operation struct {
	effects.Operation
	args, result reflect.Type
	call         call
}

type call func(context.Context, json.RawMessage) (json.RawMessage, error)

// Op makes an operation that may change the world. The fields of the struct A are its parameters.
func Op[A, R any](name, doc string, perform func(context.Context, A) (R, error)) Operation {
	op := Operation{Operation: effects.Operation{Name: name, Doc: doc}, args: reflect.TypeFor[A](), result: reflect.TypeFor[R]()}
	op.call = func(ctx context.Context, data json.RawMessage) (json.RawMessage, error) {
		var args A
		if err := Decode(data, &args); err != nil {
			return nil, &effects.HostError{Code: "invalid_argument", Message: err.Error()}
		}
		result, err := perform(ctx, args)
		if err != nil {
			return nil, err
		}
		answer, err := Encode(result)
		if err != nil {
			return nil, fmt.Errorf("%w: %s gave a number that is not finite, or a value that is not data", effects.ErrInvalidAnswer, name)
		}
		return answer, nil
	}
	return op
}

// Query is Op for an operation that is read-only.
func Query[A, R any](name, doc string, perform func(context.Context, A) (R, error)) Operation {
	op := Op(name, doc, perform)
	op.ReadOnly = true
	return op
}

// Effect is an effects.Handler made of Go functions.
type Effect struct {
	signature effects.Signature
	calls     map[string]call
}

// NewEffect adds operations to a signature that has none, and describes them by their Go types.
func NewEffect(signature effects.Signature, operations ...Operation) (*Effect, error) {
	var types Types
	var faults []error
	for _, op := range operations {
		if err := op.reflect(&types); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", effects.Qualify(signature.Name, op.Name), err))
			continue
		}
		signature.Operations = append(signature.Operations, op.Operation)
	}
	signature.Types = types.Definitions
	effect, err := Implement(signature, operations...)
	return effect, errors.Join(append(faults, err)...)
}

// Implement serves a signature as it stands. The operations' Go types must have the JSON that it declares.
func Implement(signature effects.Signature, operations ...Operation) (*Effect, error) {
	e := &Effect{signature: signature, calls: map[string]call{}}
	for _, op := range operations {
		e.calls[op.Name] = op.call
	}
	for _, declared := range signature.Operations {
		if e.calls[declared.Name] == nil {
			return e, fmt.Errorf("%s is declared, and has no function", effects.Qualify(signature.Name, declared.Name))
		}
	}
	return e, nil
}

func (op *Operation) reflect(types *Types) (err error) {
	if op.args.Kind() != reflect.Struct {
		return fmt.Errorf("its arguments must be a struct, whose fields name the parameters, not %s", op.args)
	}
	if op.Params, err = types.Fields(op.args); err != nil {
		return err
	}
	op.Result, err = types.Of(op.result, op.Name+" Result")
	return err
}

// Signature implements effects.Handler.
func (e *Effect) Signature() effects.Signature { return e.signature }

// Handle implements effects.Handler.
func (e *Effect) Handle(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	perform := e.calls[operation]
	if perform == nil {
		return nil, fmt.Errorf("there is no operation %s", effects.Qualify(e.signature.Name, operation))
	}
	return perform(ctx, args)
}

// Respell rewrites one argument, if the call has it, for an effects.Canonicalizer.
func Respell[T any](args json.RawMessage, name string, respell func(T) (T, error)) (json.RawMessage, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(args, &members); err != nil || members[name] == nil {
		return args, err
	}
	var given T
	if err := Decode(members[name], &given); err != nil {
		return nil, err
	}
	canonical, err := respell(given)
	if err != nil {
		return nil, err
	}
	if reflect.DeepEqual(canonical, given) {
		return args, nil
	}
	if members[name], err = Encode(canonical); err != nil {
		return nil, err
	}
	return Encode(members)
}
