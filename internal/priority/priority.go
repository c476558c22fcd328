// Package priority says how much of the processors a tenant's processes get, and tells the kernel.
//
// Only other processes are ever lowered. A thread of the host that ran at a low priority could be kept off the
// processor while it held a lock of Go's runtime, and so stall every tenant.
package priority

import (
	"context"
	"fmt"
	"math"
	"strings"
)

// Class is a priority class. The zero value is that of the host itself.
type Class int

// The classes, from the most favoured to the least.
const (
	High Class = iota
	Normal
	Low
	// Count is the number of classes.
	Count = iota
)

var names = [Count]string{"high", "normal", "low"}

func (c Class) String() string { return names[c] }

// Parse finds a class by its name.
func Parse(name string) (Class, error) {
	for class, known := range names {
		if name == known {
			return Class(class), nil
		}
	}
	return 0, fmt.Errorf("there is no priority %.40q; there are %s", name, strings.Join(names[:], ", "))
}

// niceness is what each class adds to that of the host, and most is the furthest that a crowd takes it.
var (
	niceness = [Count]int{0, 5, nicest}
	most     = [Count]int{4, nicest, nicest}
)

const (
	nicest = 19
	// niceStep is how much less of a processor each step of niceness gives.
	niceStep = 1.25
)

// Standing is the claim of one process on the processors.
type Standing struct {
	Class Class
	// Peers counts the same tenant's other runs. The kernel shares time among processes, so a tenant would
	// otherwise gain a share by each that it starts.
	Peers int
}

type standingKey struct{}

// With gives the standing of the processes that are started for the context's work.
func With(ctx context.Context, standing Standing) context.Context {
	return context.WithValue(ctx, standingKey{}, standing)
}

// Of gives the standing that With asked for, or else the host's own.
func Of(ctx context.Context) Standing {
	standing, _ := ctx.Value(standingKey{}).(Standing)
	return standing
}

// niceness gives the nth of a tenant's runs an nth of a share.
func (s Standing) niceness() int {
	return min(niceness[s.Class]+int(math.Round(math.Log(float64(s.Peers+1))/math.Log(niceStep))), most[s.Class])
}

// Weight is the standing as a cgroup's cpu.weight, in which the host has 100.
func (s Standing) Weight() int {
	return max(int(math.Round(100/math.Pow(niceStep, float64(s.niceness())))), 1)
}

// Apply lowers a child process that has not been waited for. A process cannot be raised again.
func (s Standing) Apply(pid int) error {
	if s.niceness() == 0 {
		return nil
	}
	return s.lower(pid)
}
