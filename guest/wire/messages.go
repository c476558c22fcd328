package wire

// The names of the budgets.
const (
	BudgetFuel    = "fuel"
	BudgetMemory  = "memory"
	BudgetStack   = "stack"
	BudgetWall    = "wall"
	BudgetOutput  = "output"
	BudgetCalls   = "calls"
	BudgetMessage = "message"
	BudgetStorage = "storage"
)

// The entries of a first Start that make a process an actor's. After each End that has Returned it takes another Start.
const (
	// CreateEntry runs the top-level code.
	CreateEntry = "(create)"
	// WakeEntry restores stored state. Two frames of KindState follow: the names of the variables and fields that may be
	// dropped, one on each line, and the state.
	WakeEntry = "(wake)"
)

// TidyEntry has an actor's process collect its garbage, between calls. It sends nothing back.
const TidyEntry = "(tidy)"

// Start begins a run. It holds the budgets that the guest keeps itself.
type Start struct {
	Fuel, Memory, Stack, Output, Message int64

	Entry string
	Input []byte
}

func (s Start) appendTo(dst []byte) []byte {
	for _, limit := range [...]int64{s.Fuel, s.Memory, s.Stack, s.Output, s.Message} {
		dst = appendInt(dst, limit)
	}
	return append(appendText(dst, s.Entry), s.Input...)
}

// ParseStart reads the payload of KindStart.
func ParseStart(payload []byte) (Start, error) {
	f := fields{rest: payload}
	s := Start{Fuel: f.int(), Memory: f.int(), Stack: f.int(), Output: f.int(), Message: f.int(), Entry: f.text()}
	s.Input = f.rest
	return s, f.err()
}

// Call asks the host to perform an "effect.operation".
type Call struct {
	Operation string
	Line      int64
	Args      []byte
}

func (c Call) appendTo(dst []byte) []byte {
	return append(appendInt(appendText(dst, c.Operation), c.Line), c.Args...)
}

// ParseCall reads the payload of KindCall or KindCallNow.
func ParseCall(payload []byte) (Call, error) {
	f := fields{rest: payload}
	c := Call{Operation: f.text(), Line: f.int()}
	c.Args = f.rest
	return c, f.err()
}

// Failure answers a call with an exception: Denied, or else HostError.
type Failure struct {
	Denied, Retryable bool
	Code, Message     string
}

func (e Failure) appendTo(dst []byte) []byte {
	dst = appendBool(appendBool(dst, e.Denied), e.Retryable)
	return appendText(appendText(dst, Clip(e.Code, MaxText)), Clip(e.Message, MaxText))
}

// ParseFailure reads the payload of KindFailure.
func ParseFailure(payload []byte) (Failure, error) {
	f := fields{rest: payload}
	e := Failure{Denied: f.bool(), Retryable: f.bool(), Code: f.clipped(MaxText), Message: f.clipped(MaxText)}
	f.atMost(0, uint64(len(f.rest)))
	return e, f.err()
}

// Ending is the way that a guest says its run ended.
type Ending uint8

// The endings, with what End.Message holds for each.
const (
	Returned  Ending = iota // nothing
	Threw                   // the exception
	Denied                  // the exception
	Exhausted               // the budget's name
	BadInput                // where and why the input could not be decoded
	Broke                   // the runtime's own fault
	Unfit                   // why an actor's stored state does not fit the program
)

// Usage is what a guest has spent.
type Usage struct{ Fuel, PeakMemory int64 }

// Place is a line of a stack trace.
type Place struct {
	Function, File string
	Line           int64
}

// MaxTrace bounds the places in a stack trace.
const MaxTrace = 128

// maxName bounds the names in a place, so that a whole trace fits in the envelope.
const maxName = 512

// End is a guest's last frame.
type End struct {
	Ending  Ending
	Usage   Usage
	Message string
	Trace   []Place // innermost first
	Result  []byte  // empty for Unit
}

func (e End) appendTo(dst []byte) []byte {
	dst = appendInt(appendInt(append(dst, byte(e.Ending)), e.Usage.Fuel), e.Usage.PeakMemory)
	trace := e.Trace[:min(len(e.Trace), MaxTrace)]
	dst = append(appendText(dst, Clip(e.Message, MaxText)), byte(len(trace)))
	for _, place := range trace {
		dst = appendText(appendText(dst, Clip(place.Function, maxName)), Clip(place.File, maxName))
		dst = appendInt(dst, place.Line)
	}
	return append(dst, e.Result...)
}

// ParseEnd reads the payload of KindEnd.
func ParseEnd(payload []byte) (End, error) {
	f := fields{rest: payload}
	e := End{Ending: Ending(f.uint(1)), Usage: Usage{f.int(), f.int()}, Message: f.clipped(MaxText)}
	for range f.atMost(MaxTrace, f.uint(1)) {
		e.Trace = append(e.Trace, Place{f.clipped(maxName), f.clipped(maxName), f.int()})
	}
	e.Result = f.rest
	if e.Ending > Unfit {
		return e, ErrMalformed
	}
	return e, f.err()
}
