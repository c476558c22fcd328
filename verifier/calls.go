package verifier

import (
	"go/constant"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/effc/effc/effects"
)

func isDynamic(call *ssa.CallCommon) bool {
	switch call.Value.(type) {
	case *ssa.Function, *ssa.Builtin:
		return false
	}
	return true
}

// guestCallee returns the function or method of the guest API that a call names, or nil.
func (f *function) guestCallee(call *ssa.CallCommon) *types.Func {
	callee, static := call.Value.(*ssa.Function)
	if !static || callee.Parent() != nil {
		return nil
	}
	// A method expression is called through a thunk, which has the method as its object but another signature.
	object, _ := callee.Object().(*types.Func)
	if object == nil || object.Pkg() == f.pkg || object.Signature() != callee.Signature {
		return nil
	}
	return object
}

// coreName is the name of a top-level function of package guest, and empty for anything else.
func coreName(callee *types.Func) string {
	if callee == nil || callee.Pkg().Path() != GuestPath || callee.Signature().Recv() != nil {
		return ""
	}
	return callee.Name()
}

func (f *function) checkCall(call *ssa.CallCommon) *Error {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return checkBuiltin(builtin.Name())
	}
	callee := f.guestCallee(call)
	switch {
	case f.startup && !makesConstant(coreName(callee)):
		return refusal(RuleStartup, "Program and package variables run before the script starts, and may call only what makes constants")
	case callee != nil:
		return f.checkGuestCall(coreName(callee), call.Args)
	case isDynamic(call):
		return nil
	}
	return f.checkOperand(call.Value)
}

func checkBuiltin(name string) *Error {
	switch name {
	case "len", "min", "max", "ssa:deferstack":
		return nil
	case "append":
		return refusal(RuleAllocation, "append is an allocation of variable size, and is not allowed")
	}
	return refusal(RuleConstruct, "the built-in function %s is not allowed", name)
}

func makesConstant(name string) bool {
	switch name {
	case "Literal", "Int", "Double", "DoubleOfBits", "Bool", "Char", "Unit", "Null", "Ref":
		return true
	}
	return false
}

func (f *function) checkScriptFunction(fn *ssa.Function) *Error {
	if fn == f.ssa.Pkg.Func(entryName) {
		return refusal(RuleStartup, "only the runtime may refer to Program")
	}
	return nil
}

func (f *function) checkGuestCall(name string, args []ssa.Value) *Error {
	switch name {
	case "Attach", "Serve", "Exhaust":
		return refusal(RuleAPI, "guest.%s belongs to the process, not to the script", name)
	case "Literal":
		if !f.startup {
			return refusal(RuleStartup, "guest.Literal makes constants, and may be called only by Program and package variables")
		}
	case "Write":
		return f.checkGranted(effects.ConsoleWrite)
	case "Submit":
		operation, known := args[0].(*ssa.Const)
		if !known {
			return refusal(RuleManifest, "a host call must name its operation by a constant")
		}
		return f.checkGranted(constant.StringVal(operation.Value))
	case "Pay", "Reserve":
		if amount, known := args[0].(*ssa.Const); known && amount.Int64() < 0 {
			return refusal(RuleFuel, "guest.%s is given a negative amount", name)
		}
	}
	return nil
}

func (f *function) checkGranted(operation string) *Error {
	if !f.granted[operation] {
		return refusal(RuleManifest, "the host call %q is not in the manifest", operation)
	}
	return nil
}
