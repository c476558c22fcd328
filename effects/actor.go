package effects

// Staging is a Handler whose writes take effect only if the actor's call that makes them is committed. They need no
// record of intent, and never have an unknown outcome.
type Staging interface{ StagesWrites() }

// Inherit gives an actor's call the marks that its earlier calls have left.
func (m *Marks) Inherit(received, present Labels) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.receive(received)
	m.present = m.present.Union(present)
}

// Received holds the labels that the script has been given.
func (m *Marks) Received() Labels {
	if m == nil {
		return nil
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.received
}

// Rules are those of Proof.
func (m *Marks) Rules() *FlowRules {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.rules
}
