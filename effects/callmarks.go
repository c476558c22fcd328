package effects

import (
	"encoding/json"
	"slices"
)

// CallMarks follows the labels of one call. A nil *CallMarks does nothing.
type CallMarks struct {
	marks *Marks
	flow  CallFlow
	rule  OperationFlow
	// held holds the labels behind the handles among the arguments.
	held Labels

	result Type
	places []Place
	// reported is what the handler has said about its answer. The run's mutex guards it.
	reported Labels
}

// Call finds what may reach a call with canonical arguments. The handler may be nil.
func (m *Marks) Call(name string, line int, handler Handler, op Operation, args json.RawMessage) *CallMarks {
	if m == nil {
		return nil
	}
	c := &CallMarks{marks: m, flow: CallFlow{Operation: name, Line: line}}
	c.locate(handler, op, args)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	c.rule, c.held = m.rules.Operations[name], m.behindHandles(args)
	c.flow.After = m.received.Union(c.held)
	proved := false
	for _, flow := range m.proof.Calls {
		if flow.Operation == name && flow.Line == line {
			proved = true
			for part, labels := range flow.From {
				c.flow.From = c.flow.From.Union(LabelMap{part: labels.Within(m.present)})
			}
		}
	}
	if !proved {
		// The compiler did not foresee this call, so anything may have reached it.
		for _, part := range append(slices.Clip(op.Params), Field{Name: WholeCall}) {
			c.flow.From = c.flow.From.Union(LabelMap{part.Name: m.present})
		}
	}
	return c
}

func (c *CallMarks) locate(handler Handler, op Operation, args json.RawMessage) {
	c.result = op.Result
	if keeper, ok := handler.(Keeper); ok {
		c.places = keeper.Places(op.Name, args)
	}
}

func (m *Marks) behindHandles(args json.RawMessage) (labels Labels) {
	var decoded any
	if len(m.handles) == 0 || json.Unmarshal(args, &decoded) != nil {
		return nil
	}
	for queue := []any{decoded}; len(queue) > 0; queue = queue[1:] {
		switch value := queue[0].(type) {
		case string:
			labels = labels.Union(m.handles[value])
		case []any:
			queue = append(queue, value...)
		case map[string]any:
			for _, member := range value {
				queue = append(queue, member)
			}
		}
	}
	return labels
}

// Flow is what may reach the call.
func (c *CallMarks) Flow() *CallFlow {
	if c == nil {
		return nil
	}
	return &c.flow
}

// Sent holds the labels that the call may depend on.
func (c *CallMarks) Sent() Labels {
	if c == nil {
		return nil
	}
	return c.flow.From.All().Union(c.held)
}

// Foreseen holds the labels of what the handler learns in the middle of the call.
func (c *CallMarks) Foreseen() Labels {
	if c == nil {
		return nil
	}
	return c.Sent().Union(c.rule.Gives.All())
}

// Write labels what the call is about to change. The handler must not run if it fails.
func (c *CallMarks) Write() error {
	if c == nil {
		return nil
	}
	labels := c.Sent()
	c.marks.family.add(c.marks, c.rule.Stores, labels)
	if len(c.places) > 1 {
		// Data may move from one to another.
		kept, err := c.recall()
		if err != nil {
			return err
		}
		labels = labels.Union(kept)
	}
	for _, place := range c.places {
		if len(labels) > 0 && !place.Fixed {
			if err := c.marks.memory.Remember(place, labels); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *CallMarks) recall() (labels Labels, _ error) {
	for _, place := range c.places {
		kept, err := c.marks.memory.Recall(place)
		if err != nil {
			return nil, err
		}
		labels = labels.Union(kept)
	}
	return labels, nil
}

func (c *CallMarks) leftByOthers() (Labels, error) {
	if c.result.Kind == Unit {
		return nil, nil
	}
	kept, err := c.recall()
	_, others := c.marks.family.of(c.marks, c.rule.Stores)
	return kept.Union(others).Union(c.reported), err
}

// Answer marks the run before it is given the call's result or, if that is nil, its failure. It returns the answer's
// labels, and those of them that were found only now. After an error the answer must be withheld: it has labels under
// which the script cannot be proved.
func (c *CallMarks) Answer(result json.RawMessage) (labels, found Labels, err error) {
	if c == nil {
		return nil, nil, nil
	}
	m := c.marks
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if found, err = c.leftByOthers(); err == nil {
		labels, err = c.mark(result, found)
	}
	return labels, found, err
}

// Relive marks a resumed run for an answer that it had before, with what Answer returned then.
func (c *CallMarks) Relive(labels, found Labels) error {
	if c == nil {
		return nil
	}
	m := c.marks
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.receive(labels)
	if c.rule.Delegates != "" {
		// What the child wrote is no longer known.
		for _, other := range m.rules.Operations {
			m.family.add(m, other.Stores, m.present)
		}
	} else if c.rule.Writes {
		m.family.add(m, c.rule.Stores, c.Sent())
	}
	_, err := c.mark(nil, found)
	return err
}

func (c *CallMarks) mark(result json.RawMessage, found Labels) (Labels, error) {
	m := c.marks
	own, _ := m.family.of(m, c.rule.Stores)
	labels := c.Sent().Union(own).Union(found).Without(c.rule.Clears).Union(c.rule.Gives.All())
	if err := m.adopt(m.rules.WithKept(c.flow.Operation, c.flow.Line, found)); err != nil {
		return labels, err
	}
	m.answered = m.answered.Union(labels)
	var token string
	if c.result.Kind == Handle && !c.result.Nullable && json.Unmarshal(result, &token) == nil {
		m.handles[token], m.present = m.handles[token].Union(labels), m.present.Union(labels)
	} else {
		m.receive(labels)
	}
	return labels, nil
}

// Report lets a handler say that its answer has labels, as that of a child run may.
func (c *CallMarks) Report(labels Labels) {
	if c != nil {
		c.marks.mutex.Lock()
		defer c.marks.mutex.Unlock()
		c.reported = c.reported.Union(labels.Without(c.Sent()))
	}
}

// Run gives the marks of the run that made the call.
func (c *CallMarks) Run() *Marks {
	if c == nil {
		return nil
	}
	return c.marks
}
