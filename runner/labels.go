package runner

import (
	"fmt"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
)

// follow finds the labels that may reach a call which has been understood.
func (g *gateway) follow(c *call) {
	if g.request.Marks != nil {
		declared := g.program.operations[c.Operation].Operation
		c.marks = g.request.Marks.Call(c.Operation, int(c.Line), c.bound.handler, declared, c.canonical)
	}
}

// mark marks the run with an answer's labels before the guest can have it. An answer with labels that the script was
// not proved under, and cannot be, ends the run instead.
func (g *gateway) mark(c *call, answer reply) reply {
	if c.verdict == effects.Deny && !c.inDoubt() {
		answer.labels = c.marks.Sent() // the refusal may quote an argument
		return answer
	}
	var err error
	if answer.labels, answer.found, err = c.marks.Answer(answer.result); err != nil && answer.ending == nil {
		message := fmt.Sprintf("the answer to %s at line %d was withheld, because of the labels that it came with:\n%v", c.Operation, c.Line, err)
		answer.ending = &Error{Status: Denied, Message: message}
	}
	return answer
}

// restoreMarks gives a resumed run the marks that it had, and those that today's rules add.
func (g *gateway) restoreMarks(calls []*journal.Call) error {
	if g.request.Marks == nil {
		return nil
	}
	for _, earlier := range calls {
		if earlier.Answer == nil || earlier.Answer.Kind != journal.Answered || earlier.Allowed == nil || g.program.operations[earlier.Operation] == nil {
			continue
		}
		c := callOf(earlier)
		c.canonical = c.Args
		g.follow(c)
		if err := c.marks.Relive(earlier.Answer.Labels, earlier.Answer.Found); err != nil {
			return err
		}
	}
	return nil
}

// checkShown refuses to show the caller anything after the run has received what the contract keeps from it.
func (g *gateway) checkShown(what string) *Error {
	if labels := g.request.Marks.Silenced(); len(labels) > 0 {
		return &Error{Status: Denied, Message: fmt.Sprintf("the script's %s is withheld: it comes after `%s` data", what, labels[0])}
	}
	return nil
}

// labelsShown is what the caller learns from the end of a run. Why it did not end well may depend on anything.
func (g *gateway) labelsShown(status Status) effects.Labels {
	switch marks := g.request.Marks; {
	case g.past != nil && marks == nil:
		return g.past.Labels()
	case status == OK && !g.traced:
		return marks.Shown()
	default:
		return marks.Present().Without(marks.Silenced())
	}
}
