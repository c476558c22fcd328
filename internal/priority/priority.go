// Package priority says how much of the processors a tenant's processes get, and tells the kernel.
//
// Only other processes are ever lowered. A thread of the host that ran at a low priority could be kept off the
// processor while it held a lock of Go's runtime, and so stall every tenant.
package priority

import (
	"context"
	"fmt"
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

// niceness is what each class adds to that of the host.
var niceness = [Count]int{0, 5, 19}

const nicest = 19

type classKey struct{}

// With asks that the processes which are started for the context's work be of a class.
func With(ctx context.Context, class Class) context.Context {
	return context.WithValue(ctx, classKey{}, class)
}

// Of gives the class that With asked for, or High.
func Of(ctx context.Context) Class {
	class, _ := ctx.Value(classKey{}).(Class)
	return class
}

// Apply puts a child process that has not been waited for in the class. A process cannot be raised again.
func (c Class) Apply(pid int) error {
	if c == High {
		return nil
	}
	return c.lower(pid)
}
