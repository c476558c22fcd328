package diag

import "time"

// Effort bounds the work of one stage of the compiler, which runs inside the host and cannot be killed. A step is
// about one comparison of types, and whatever takes longer or keeps memory counts as several. A nil Effort is endless.
type Effort struct {
	left int
	at   Span
	// The deadline stands behind the count, in case some step costs far more than it is charged.
	deadline time.Time
	spends   int
}

// The steps that a stage may take. Ordinary scripts take a few for each byte.
const (
	baseSteps    = 20_000_000
	stepsPerByte = 60
	longestStage = time.Minute
	// spendsPerLook keeps the clock from costing anything.
	spendsPerLook = 1024
)

// NewEffort allows for the work on some sources.
func NewEffort(sources ...*Source) *Effort {
	e := &Effort{left: baseSteps, deadline: time.Now().Add(longestStage)}
	for _, source := range sources {
		e.left += stepsPerByte * len(source.Text)
		e.at = source.Span(0, 0)
	}
	return e
}

// At notes the place in the script that is being worked on, for the error.
func (e *Effort) At(place Span) {
	if e != nil && place.IsValid() {
		e.at = place
	}
}

// Place is the last that At was given.
func (e *Effort) Place() Span { return e.at }

// Spend comes before some work. If that is too much it panics, so the stage must have deferred Rescue.
func (e *Effort) Spend(steps int) {
	if e == nil {
		return
	}
	e.left -= steps
	if e.spends++; e.left < 0 || e.spends%spendsPerLook == 0 && time.Now().After(e.deadline) {
		panic(e)
	}
}

// Rescue ends the panic of a spent Effort, and passes on the error. It must itself be the deferred function.
func (e *Effort) Rescue(reject func(List)) {
	switch cause := recover(); cause {
	case nil:
	case e:
		reject(List{Errorf(e.at, "this script takes too much work to compile").
			WithHint("write out the types here, and break up what is very long or deeply nested")})
	default:
		panic(cause)
	}
}
