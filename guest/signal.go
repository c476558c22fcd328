package guest

import "math/bits"

// A throw, an abort and a capture all leave a function in the same way: they set the signal and return.
// Generated code tests the signal after each call that may set it.
type signalKind uint8

const (
	running signalKind = iota
	throwing
	aborting
	capturing
	// forwarding leaves only a clause that runs in place, and asks for the next handler to take its operation.
	forwarding
)

var signal signalKind

// Outcome is a throw or an abort on its way up the stack.
type Outcome struct {
	kind signalKind
	// target is the prompt that an abort stops at.
	target any
	// value is the thrown object or the abort's result.
	value Value
	// fault is set in place of value when the runtime threw, since exception classes belong to the script.
	fault Fault
	// trace holds the sites that a throw has passed, innermost first.
	trace []int32
	// deferred is a throw from a clause. It aborts to the clause's handler and continues from there.
	deferred *Outcome
}

var outcome Outcome

// FaultKind names an exception class that the runtime throws. The library's exceptionFor makes the instance.
type FaultKind int64

// The kinds of fault.
const (
	noFault FaultKind = iota
	ArithmeticFault
	IndexFault
	StringIndexFault
	ArrayIndexFault
	NoSuchElementFault
	IllegalArgumentFault
	IllegalStateFault
	NumberFormatFault
	NullFault
	CastFault
	UnsupportedFault
	ConcurrentModificationFault
	UninitializedFault
	JSONFault
	HostErrorFault
	DeniedFault
	formatFault
	formatConversionFault
	formatArgumentFault
	unknownConversionFault
)

var faultClasses = [...]string{
	"", "ArithmeticException", "IndexOutOfBoundsException", "StringIndexOutOfBoundsException",
	"ArrayIndexOutOfBoundsException", "NoSuchElementException", "IllegalArgumentException", "IllegalStateException",
	"NumberFormatException", "NullPointerException", "ClassCastException", "UnsupportedOperationException",
	"ConcurrentModificationException", "UninitializedPropertyAccessException", "JsonException", "HostError", "Denied",
	"IllegalFormatException", "IllegalFormatConversionException", "MissingFormatArgumentException", "UnknownFormatConversionException",
}

// Fault is an exception thrown by the runtime.
type Fault struct {
	kind      FaultKind
	message   string // empty stands for null
	code      string
	retryable bool
}

// maxTrace bounds a stack trace, so that a throw from deep recursion stays cheap.
const maxTrace = 64

// Signalled reports whether the last call ended in a throw, an abort or a capture.
func Signalled() bool { return signal != running }

// Throwing reports whether the signal is a throw.
func Throwing() bool { return signal == throwing }

// Capturing reports whether the signal is a capture.
func Capturing() bool { return signal == capturing }

// Raise throws an exception from the runtime. The caller then returns at once, with any result.
func Raise(kind FaultKind, message string) {
	signal = throwing
	outcome = Outcome{fault: Fault{kind: kind, message: message}, trace: outcome.trace[:0]}
}

// RaiseHost throws the failure of a host call.
func RaiseHost(kind FaultKind, message, code string, retryable bool) {
	Raise(kind, message)
	outcome.fault.code, outcome.fault.retryable = code, retryable
}

// Overflow throws the exception for a result that does not fit in an Int.
//
//go:noinline
func Overflow() { Raise(ArithmeticFault, "integer overflow") }

// DivisionByZero throws the exception for an Int divided by zero.
//
//go:noinline
func DivisionByZero() { Raise(ArithmeticFault, "/ by zero") }

// ProductOverflows reports whether a times b does not fit in an Int.
func ProductOverflows(a, b int64) bool {
	if uint64(a|b) < 1<<31 {
		return false
	}
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(high)-(a>>63&b)-(b>>63&a) != int64(low)>>63
}

// CastFailed throws the exception for a value that does not have the named type.
func CastFailed(v Value, target *String) {
	Pay(StringLength(target))
	if v.Ref == nil {
		Raise(NullFault, "null cannot be cast to non-null type "+target.UTF8())
		return
	}
	Raise(CastFault, "class "+ClassName(v).UTF8()+" cannot be cast to class "+target.UTF8())
}

// Throw throws a script's exception. Throwing the one caught last continues its stack trace.
func Throw(exception any) {
	signal = throwing
	if partsOf(outcome.value.Ref) != partsOf(exception) {
		outcome.trace = outcome.trace[:0]
	}
	if outcome.fault.kind != noFault || outcome.target != nil || outcome.deferred != nil {
		outcome = Outcome{trace: outcome.trace}
	}
	outcome.value = Ref(exception)
}

// Trace notes that the signal is leaving a function from the given site.
func Trace(site int32) {
	if signal == throwing {
		addToTrace(site)
	}
}

//go:noinline
func addToTrace(site int32) {
	if site != 0 && len(outcome.trace) < maxTrace {
		outcome.trace = append(outcome.trace, site)
	}
}

// Catch stops a throw and returns the exception, or nil for a fault, which Caught then describes.
func Catch() any {
	signal = running
	return outcome.value.Ref
}

// CaughtKind is the kind of the fault that Catch stopped.
func CaughtKind() int64 { return int64(outcome.fault.kind) }

// CaughtMessage is the message of the fault that Catch stopped, or nil.
func CaughtMessage() *String {
	if outcome.fault.message == "" {
		return nil
	}
	return NewString(outcome.fault.message)
}

// CaughtCode is the code of the HostError that Catch stopped.
func CaughtCode() *String { return NewString(outcome.fault.code) }

// CaughtRetryable reports whether the HostError that Catch stopped may be retried.
func CaughtRetryable() bool { return outcome.fault.retryable }

// Adopt makes the given instance stand for the fault that Catch stopped, so that it keeps the fault's trace.
func Adopt(exception any) { outcome.value = Ref(exception) }

// Suspend stops a throw or an abort while a finally block runs.
func Suspend() *Outcome {
	suspended := outcome
	suspended.kind = signal
	signal, outcome = running, Outcome{}
	return &suspended
}

// Proceed continues what Suspend stopped. It may do so many times, once for each resumption.
func Proceed(suspended *Outcome) {
	signal, outcome = suspended.kind, *suspended
	outcome.trace = outcome.trace[:len(outcome.trace):len(outcome.trace)]
}

// Abort unwinds to the handler or exit with the given prompt, which then gives the value. Only finally blocks run.
func Abort(prompt any, value Value) {
	signal = aborting
	outcome.target, outcome.value, outcome.deferred = prompt, value, nil
}

// Arrived stops an abort that is aimed at the prompt, and reports whether there was one.
func Arrived(prompt any) bool {
	if signal != aborting || outcome.target != prompt {
		return false
	}
	signal = running
	return true
}

// deferThrow turns a throw into an abort to the prompt, from where the throw continues.
func deferThrow(prompt any) {
	thrown := Suspend()
	Abort(prompt, Value{})
	outcome.deferred = thrown
}

// arrive gives the result of an abort that is aimed at the prompt, and otherwise v.
func arrive(prompt any, v Value) Value {
	if !Arrived(prompt) {
		return v
	}
	if outcome.deferred != nil {
		Proceed(outcome.deferred)
	}
	return outcome.value
}
