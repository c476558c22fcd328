package guest

import (
	"io"

	"github.com/effc/effc/guest/internal/confine"
	"github.com/effc/effc/guest/wire"
)

// program is the script that is being served.
var program *Program

// lastAction is called when the entry point has returned.
var lastAction Value

// AtEnd sets the function that is called when the entry point has returned.
func AtEnd(action Value) { lastAction = action }

// Attach waits for the host to start the run, takes on its budgets and confines the process. Each link shape calls
// it from an init function, which is before any initialiser of the script. The spool may be nil.
func Attach(conn io.ReadWriter, spool *wire.Spool) {
	if host.conn != nil {
		broke("the script tried to replace its host")
	}
	host.conn, host.frames = conn, wire.NewReader(conn)
	console.spool, console.shared = spool, spool != nil
	if spool == nil {
		console.spool = new(wire.Spool)
	}
	start := receiveStart()
	host.start = start
	startMeter(start.Fuel, start.Memory)
	if err := confine.Enter(meter.memory, start.Stack); err != nil {
		broke("the script's process could not be confined: " + err.Error())
	}
}

func receiveStart() wire.Start {
	header, payload := receive()
	start, err := wire.ParseStart(payload)
	if err != nil || header.Kind != wire.KindStart {
		broke("the host did not begin with a start frame")
	}
	return start
}

// Serve runs the entry point that the host asked for, reports how it ended, and exits.
func Serve(script *Program) {
	if program != nil {
		broke("the script tried to start itself again")
	}
	program, shapes = script, script.Shapes
	defer func() { finish(panicEnding(recover())) }()
	installEffects(script.Effects)
	if host.start.Entry == wire.CreateEntry || host.start.Entry == wire.WakeEntry {
		serveActor()
	}
	end := runEntry(program.Entries)
	awaitInFlight(0)
	finish(end)
}

func runEntry(entries []Entry) wire.End {
	for _, entry := range entries {
		if entry.Name == host.start.Entry {
			arguments := decodeFields(host.start.Input, entry.Input)
			host.start.Input = nil
			if Throwing() && outcome.fault.kind == JSONFault {
				return wire.End{Ending: wire.BadInput, Message: outcome.fault.message}
			}
			if Signalled() {
				return resultEnding(Value{})
			}
			return endingAfter(shapes[entry.Input].Make(arguments))
		}
	}
	return wire.End{Ending: wire.Broke, Message: "the script lacks an entry point that its manifest lists"}
}

// endingAfter follows the return of an entry point.
func endingAfter(result Value) wire.End {
	if last, set := lastAction.Ref.(Func0); set && !Signalled() {
		last.Call0()
	}
	return resultEnding(result)
}

func resultEnding(result Value) wire.End {
	var encoded []byte
	if _, unit := result.Ref.(UnitTag); !unit && !Signalled() {
		encoded = AppendJSON(nil, result)
	}
	switch signal {
	case running:
		checkMessage(encoded)
		return wire.End{Ending: wire.Returned, Result: encoded}
	case throwing:
		return uncaughtEnding()
	default:
		return faultEnding(IllegalStateFault, "a continuation was resumed after it had been abandoned", nil)
	}
}
