package guest

import (
	"github.com/effc/effc/guest/internal/confine"
	"github.com/effc/effc/guest/wire"
)

// Actor is what a script that was compiled as an actor adds to its Program. Its functions take no values.
type Actor struct {
	// Calls holds the entry points, without the top-level code before them.
	Calls []Entry
	// Create runs the top-level code. Wake computes the constants, calls RestoreState, and initialises the variables
	// that the state lacks. Save calls SaveState.
	Create, Wake, Save func([]Value) Value
}

// state is an actor's state in its stored form.
var state struct {
	// known is what the host has, and latest what SaveState last wrote.
	known, latest []byte
	// discarded holds the names that RestoreState may drop, one on each line.
	discarded string
	// root holds the values that it has found for the variables.
	root []Value
	// fields holds what KeepField has been given.
	fields []Value
}

// serveActor takes one call after another. A call that does not end well ends the process, and with it whatever the
// call has changed.
func serveActor() {
	actor, begin := program.Actor, host.start.Entry
	if actor == nil {
		broke("the script is not an actor")
	}
	var end wire.End
	if begin == wire.CreateEntry {
		end = endingAfter(actor.Create(nil))
	} else {
		state.discarded = "\n" + string(receiveState()) + "\n"
		state.known = receiveState()
		end = endingAfter(actor.Wake(nil))
		state.root = nil
	}
	for {
		endCall(end)
		beginCall()
		end = runEntry(actor.Calls)
	}
}

func receiveState() []byte {
	header, payload := receive()
	if header.Kind != wire.KindState {
		broke("the host did not send the actor's state")
	}
	return payload
}

func endCall(end wire.End) {
	awaitInFlight(0)
	if end.Ending == wire.Returned {
		if program.Actor.Save(nil); Signalled() {
			end = resultEnding(Value{})
		}
	}
	if end.Ending != wire.Returned {
		finish(end)
	}
	if string(state.latest) != string(state.known) {
		post(wire.KindState, 0, wire.Raw(state.latest))
		state.known, state.latest = state.latest, state.known
	}
	noteLastPeak()
	end.Usage = usage()
	post(wire.KindEnd, 0, end)
	// The host may read the spool as soon as it has the frame, so that must be the next call's by then.
	console.spool.Usage, console.spool.Written, console.posted = wire.Usage{}, 0, 0
	flush()
}

func beginCall() {
	start := receiveStart()
	for ; start.Entry == wire.TidyEntry; start = receiveStart() {
		state.latest, host.start = nil, start
		confine.FreeMemory()
	}
	host.start, host.lastBeat = start, 0
	calls.last, calls.woken, lastAction, contexts = 0, nil, Value{}, 0
	clear(calls.pending)
	// What is known of the heap stays true, so only the fuel and the peak start again.
	fuel = min(meter.slice, start.Fuel)
	meter.fuel, meter.granted, meter.peak = start.Fuel, fuel, 0
}

// KeepField takes the next field of the instance that a Shape's Read was given.
func KeepField(v Value) {
	Spend()
	state.fields = extendTo(state.fields, int64(len(state.fields))+1, valueSize)
	state.fields[len(state.fields)-1] = v
}

// read gives what a shape's Read does. The fields of an instance are then in state.fields.
func (s *Shape) read(v Value) Value {
	Spend()
	state.fields, readArgument[0] = state.fields[:0], v
	return s.Read(readArgument[:])
}

var readArgument [1]Value

// storedPlace names a variable, or a field of a class, in messages.
type storedPlace struct{ class, field string }

func (p storedPlace) name() string {
	payBytes(len(p.class) + len(p.field))
	if p.class == "" {
		return p.field
	}
	return p.class + "." + p.field
}

// storedClasses gives the stored class of each flavor of list.
var storedClasses = [...]wire.ObjectClass{
	plainFlavor: wire.StoredList, literalFlavor: wire.StoredLiteral, dequeFlavor: wire.StoredDeque, stackFlavor: wire.StoredStack,
	arrayFlavor: wire.StoredArray, bytesFlavor: wire.StoredBytes, heapFlavor: wire.StoredHeap, rangeFlavor: wire.StoredRange,
	progressionFlavor: wire.StoredProgression,
}

// codeOf gives the comparator and the default that a collection has. Each may be null.
func codeOf(v Value) (ordering, fallback Value) {
	var table *keyTable
	switch ref := v.Ref.(type) {
	case *List:
		if ref.flavor == heapFlavor {
			return ref.extra.ordering, Value{}
		}
	case *Set:
		if ref.part == keysPart {
			table = ref.table
		}
	case *Map:
		table, fallback = ref.table, ref.fallback
	}
	if table != nil && table.tree != nil {
		ordering = table.tree.ordering
	}
	return ordering, fallback
}
