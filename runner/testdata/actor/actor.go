// Command actor is a guest on the real runtime. It does what its input names, as generated code would, or as no
// verified code can.
package main

import "github.com/effc/effc/guest"

const (
	inputShape = iota
	stringShape
	intShape
)

func program() *guest.Program {
	input := guest.Shape{
		Kind:   guest.ShapeRecord,
		Fields: []guest.ShapeField{{Name: "act", Shape: stringShape}, {Name: "text", Shape: stringShape}, {Name: "n", Shape: intShape}},
		Make: func(fields []guest.Value) guest.Value {
			text, n = fields[1].Ref.(*guest.String).UTF8(), fields[2].Int()
			return act(fields[0].Ref.(*guest.String).UTF8())
		},
	}
	return &guest.Program{
		Entries: []guest.Entry{{Name: "main", Input: inputShape}},
		Shapes:  []guest.Shape{input, {Kind: guest.ShapeString}, {Kind: guest.ShapeInt}},
		Sites:   []guest.Site{{}, {Function: "spin", File: "actor.effc", Line: 3}, {Function: "main", File: "actor.effc", Line: 9}},
	}
}

type node struct {
	next *node
	load [10]int64
}

var (
	text string
	n    int64
	kept *node
	held [][]byte
)

func act(name string) guest.Value {
	switch name {
	case "return":
		return stringValue(repeated())
	case "print":
		line := guest.NewString(text)
		for range n {
			guest.Write(line)
		}
	case "note":
		guest.Note(guest.NewString(text))
	case "throw":
		guest.Raise(guest.FaultKind(n), text)
		guest.Trace(2)
	case "abort":
		guest.Abort(&n, guest.Unit())
	case "nil":
		return guest.Int(kept.load[0])
	case "cast":
		return guest.Int(stringValue(text).Int())
	case "panic":
		return guest.Int(int64(held[n][0]))
	case "spin":
		say(text)
		spin()
	case "stall":
		say(text)
		for {
		}
	case "recurse":
		say(text)
		return guest.Int(recurse(n, [16]int64{}))
	default:
		return allocateOrCall(name)
	}
	return guest.Unit()
}

func allocateOrCall(name string) guest.Value {
	switch name {
	case "hoard", "churn":
		for range n {
			guest.Spend()
			if kept = (&node{next: kept}); name == "churn" {
				kept.next = nil
			}
		}
	case "reserve":
		guest.Reserve(n)
	case "grab":
		say(text)
		for {
			held = append(held, make([]byte, n))
		}
	case "call":
		return callRepeatedly()
	case "call big":
		return guest.Await(submit("desk.echo", repeated()), stringShape)
	case "catch":
		guest.Await(submit("desk.send", text), stringShape)
		guest.Catch()
		caught := guest.CaughtCode().UTF8() + "|" + guest.CaughtMessage().UTF8()
		if guest.CaughtRetryable() {
			caught += "|retryable"
		}
		return guest.Await(submit("desk.echo", caught), stringShape)
	case "overlap":
		first, second := submit("desk.echo", "first"), submit("desk.echo", "second")
		say(guest.Await(second, stringShape).Ref.(*guest.String).UTF8())
		return guest.Await(first, stringShape)
	default:
		return trespass(name)
	}
	return guest.Unit()
}

func callRepeatedly() (answer guest.Value) {
	for range n {
		answer = guest.Await(submit(text, "hello"), stringShape)
	}
	return answer
}

func submit(operation, argument string) int64 {
	guest.Arg("text", stringValue(argument))
	return guest.Submit(operation, 7)
}

func repeated() string {
	var all []byte
	for range n {
		all = append(all, text...)
	}
	return string(all)
}

func stringValue(s string) guest.Value { return guest.Ref(guest.NewString(s)) }

func say(s string) { guest.Write(guest.NewString(s)) }

func spin() {
	for {
//line actor.effc:3
		guest.Spend()
	}
}

// recurse has a frame of a few hundred bytes. It does not end if depth is negative.
//
//line actor.effc:20
func recurse(depth int64, locals [16]int64) int64 {
	guest.Spend()
	if depth == 0 {
		return 0
	}
	return recurse(depth-1, locals) + locals[depth&15] + 1
}
