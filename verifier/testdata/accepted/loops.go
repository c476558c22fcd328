package main

import "github.com/effc/effc/guest"

func Program() *guest.Program {
	return &guest.Program{
		Entries: []guest.Entry{{Name: "main", Input: 0}},
		Shapes:  []guest.Shape{{Kind: guest.ShapeRecord, Make: run}},
		Sites:   []guest.Site{{}, {Function: "fib", File: "fib.effc", Line: 2}},
	}
}

func run(fields []guest.Value) guest.Value {
	guest.Spend()
	return guest.Int(fib(sum(int64(len(fields)))) + tangled(true))
}

// A path that calls nothing need not pay.
//
//line fib.effc:1
func fib(n int64) int64 {
	var a, b int64
	if n < 2 {
		return n
	}
	guest.Spend()
	a = fib(n - 1)
	if guest.Signalled() {
		goto unwind
	}
	b = fib(n - 2)
	if (a^(a+b))&(b^(a+b)) < 0 {
		guest.Overflow()
		goto unwind
	}
	return a + b
unwind:
	guest.Trace(1)
	return 0
}

func sum(n int64) (total int64) {
	for i := int64(0); i < n; i++ {
		guest.Spend()
		switch i % 3 {
		case 0:
			continue
		case 1:
			total += int64(uint64(i) >> (n & 63))
		default:
			total = max(total, guest.DoubleToInt(float64(float64(i)*0.5)))
		}
	}
	return total
}

// One payment serves a loop with two entrances.
func tangled(c bool) int64 {
	if c {
		goto second
	}
first:
	c = !c
second:
	guest.Spend()
	if c {
		goto first
	}
	return 0
}
