package guest

import "github.com/effc/effc/guest/wire"

// callCost is the fuel for a host call, apart from its data.
const callCost = 100

// calls holds the host calls between Submit and Await.
var calls struct {
	// args is the object of the next call's arguments, without its closing brace.
	args []byte
	last int64
	// pending holds the calls that have not been awaited. Those in flight have an answer of no kind.
	pending  map[int64]answer
	inFlight int
	// woken holds the parked calls whose answers have come, in that order.
	woken []int64
}

type answer struct {
	kind    wire.Kind
	payload []byte
	parked  bool
}

// Arg adds an argument to the next call. If it raises, the arguments so far are dropped.
func Arg(name string, v Value) {
	if _, absent := v.Ref.(AbsentTag); absent || Signalled() {
		return
	}
	Pay(1 + int64(len(name))/bytesPerCopyUnit)
	// Encoding may run script code, which must not find a call half made.
	args, separator := calls.args, byte(',')
	calls.args = nil
	if len(args) == 0 {
		separator = '{'
	}
	args = AppendJSON(append(args, separator), Ref(NewString(name)))
	args = AppendJSON(append(args, ':'), v)
	if !Signalled() {
		checkMessage(args)
		calls.args = args
	}
}

// OptionalArg is Arg for a parameter that null leaves out.
func OptionalArg(name string, v Value) {
	if v.Ref != nil {
		Arg(name, v)
	}
}

func checkMessage(data []byte) {
	if int64(len(data)) > host.start.Message {
		Exhaust(wire.BudgetMessage)
	}
}

// Submit starts a call of an "effect.operation" with the arguments given to Arg, and returns its id.
func Submit(operation string, line int) int64 {
	if Signalled() {
		return 0
	}
	args := calls.args
	if len(args) == 0 {
		args = append(args, '{')
	}
	args = append(args, '}')
	checkMessage(args)
	Pay(callCost + int64(len(operation)+len(args))/bytesPerCopyUnit)
	awaitInFlight(wire.MaxInFlight - 1)
	if calls.pending == nil {
		calls.pending = map[int64]answer{}
	}
	calls.last++
	calls.inFlight++
	calls.pending[calls.last] = answer{}
	if call := (wire.Call{Operation: operation, Line: int64(line)}); len(args) > keptBuffer {
		post(wire.KindCall, calls.last, call)
		wire.Lengthen(host.outbox[host.lastFrame:], len(args))
		flush()
		host.outbox = args
	} else {
		call.Args = args
		post(wire.KindCall, calls.last, call)
	}
	calls.args = emptied(args)
	if len(host.outbox) > keptBuffer {
		flush()
	}
	return calls.last
}

// Await waits for a call's answer and decodes it by the shape, or raises HostError or Denied.
func Await(id int64, shape int) Value {
	if Signalled() {
		return Value{}
	}
	Spend()
	got, submitted := calls.pending[id]
	if !submitted {
		Raise(IllegalStateFault, "a host call was awaited twice")
		return Value{}
	}
	for ; got.kind == 0; got = calls.pending[id] {
		markAwaited(id)
		receiveAnswer()
	}
	delete(calls.pending, id)
	Pay(int64(len(got.payload)) / bytesPerCopyUnit)
	if got.kind == wire.KindFailure {
		raiseFailure(got.payload)
		return Value{}
	}
	return decodeAnswer(got.payload, shape)
}

// Park sends a call for which a task is about to be suspended. NextWoken will name it once it has been answered.
func Park(id int64) {
	Spend()
	if got, submitted := calls.pending[id]; submitted && got.kind == 0 {
		calls.pending[id] = answer{parked: true}
		flush()
	}
}

// NextWoken waits for the answer to a parked call, and returns its id, or 0 if no call is in flight. What it returns
// depends only on the order of the answers, never on their timing.
func NextWoken() int64 {
	Spend()
	for len(calls.woken) == 0 {
		if calls.inFlight == 0 {
			return 0
		}
		receiveAnswer()
	}
	id := calls.woken[0]
	calls.woken = calls.woken[1:]
	return id
}

// markAwaited tells the host that nothing follows the last call, which saves it a switch of threads.
func markAwaited(id int64) {
	postOutput()
	if id == calls.last && len(host.outbox) > 0 && wire.Kind(host.outbox[host.lastFrame]) == wire.KindCall {
		host.outbox[host.lastFrame] = byte(wire.KindCallNow)
	}
}

// awaitInFlight takes answers until no more than limit calls are in flight.
func awaitInFlight(limit int) {
	for calls.inFlight > limit {
		receiveAnswer()
	}
}

func receiveAnswer() {
	console.spool.Usage = usage()
	flush()
	header, payload := receive()
	earlier, submitted := calls.pending[header.ID]
	if !submitted || earlier.kind != 0 || header.Kind != wire.KindAnswer && header.Kind != wire.KindFailure {
		broke("the host sent a frame that answers no call")
	}
	calls.inFlight--
	calls.pending[header.ID] = answer{kind: header.Kind, payload: payload}
	if earlier.parked {
		calls.woken = append(calls.woken, header.ID)
	}
}

func raiseFailure(payload []byte) {
	failure, err := wire.ParseFailure(payload)
	if err != nil {
		broke("the host sent a malformed failure")
	}
	kind := HostErrorFault
	if failure.Denied {
		kind = DeniedFault
	}
	RaiseHost(kind, failure.Message, failure.Code, failure.Retryable)
}
