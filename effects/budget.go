package effects

import (
	"fmt"
	"time"
)

// Budget bounds one run and all its descendants. Sizes are in bytes.
type Budget struct {
	Fuel     int64         `json:"fuel"`
	Memory   int64         `json:"memory"`
	Wall     time.Duration `json:"wall_ns"`
	Output   int64         `json:"output"`
	Calls    int64         `json:"calls"`
	Message  int64         `json:"message"`
	Children int64         `json:"children"`
	Storage  int64         `json:"storage"`
	Tokens   int64         `json:"tokens"`
}

// Resource names one limit of a Budget.
type Resource string

// The resources, by their names in a contract.
const (
	Fuel     Resource = "fuel"
	Memory   Resource = "memory"
	Wall     Resource = "wall" // in nanoseconds
	Output   Resource = "output"
	Calls    Resource = "calls"
	Message  Resource = "message"
	Children Resource = "children"
	Storage  Resource = "storage"
	Tokens   Resource = "tokens"
)

// Resources lists every limit of a Budget.
func Resources() []Resource {
	return []Resource{Fuel, Memory, Wall, Output, Calls, Message, Children, Storage, Tokens}
}

// DefaultBudget is the budget of a run whose contract names none.
func DefaultBudget() Budget {
	return Budget{
		Fuel:    5_000_000_000,
		Memory:  256 << 20,
		Wall:    30 * time.Second,
		Output:  1 << 20,
		Calls:   100_000,
		Message: 16 << 20,
		Storage: 256 << 20,
		Tokens:  1_000_000,
	}
}

// Limit points to the field for a resource. It is nil for an unknown one.
func (b *Budget) Limit(resource Resource) *int64 {
	switch resource {
	case Fuel:
		return &b.Fuel
	case Memory:
		return &b.Memory
	case Wall:
		return (*int64)(&b.Wall)
	case Output:
		return &b.Output
	case Calls:
		return &b.Calls
	case Message:
		return &b.Message
	case Children:
		return &b.Children
	case Storage:
		return &b.Storage
	case Tokens:
		return &b.Tokens
	}
	return nil
}

// Min takes the smaller of each of two budgets' limits.
func (b Budget) Min(other Budget) Budget {
	for _, resource := range Resources() {
		limit := b.Limit(resource)
		*limit = min(*limit, *other.Limit(resource))
	}
	return b
}

// Validate reports a limit that no run could keep. Where zero is accepted, it forbids what the limit counts.
func (b Budget) Validate() error {
	for _, resource := range Resources() {
		needed := resource == Fuel || resource == Memory || resource == Wall || resource == Message
		switch limit := *b.Limit(resource); {
		case limit < 0:
			return fmt.Errorf("the %s budget cannot be negative", resource)
		case limit == 0 && needed:
			return fmt.Errorf("the %s budget must be more than zero", resource)
		}
	}
	return nil
}

// Exhausted says that a budget is spent. From a handler it ends the run, and the script cannot catch it.
type Exhausted struct {
	Resource Resource
	Limit    int64
}

// Error names the budget and its limit.
func (e *Exhausted) Error() string {
	return fmt.Sprintf("the %s budget is exhausted: the run and its descendants may use no more than %d", e.Resource, e.Limit)
}
