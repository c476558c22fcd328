package effects

import (
	"encoding/json"
	"sync"
)

// Keeper is a Handler whose data outlasts a run, as files do. The labels of what is written stay with it.
type Keeper interface {
	// Places names what a call reads or writes. Some arguments may be missing, and then name nothing.
	Places(operation string, args json.RawMessage) []Place
}

// Place is where a Keeper holds data. It has the labels of the places within it and of those around it.
type Place struct {
	// Steps is the place's one name on this machine, from the outside in.
	Steps []string
	// Volatile places end with the process. A write leaves a Fixed place as it is for other runs.
	Volatile, Fixed bool
}

// LabelMemory keeps the labels of places from run to run. It must be safe for concurrent use.
type LabelMemory interface {
	Recall(Place) (Labels, error)
	Remember(Place, Labels) error
}

// Marks follows the labels of one run as it goes. It is safe for concurrent use. A nil *Marks is that of a run whose
// policy has no labels, and does nothing.
type Marks struct {
	// prove checks the run's script under rules, and fails if they may be broken.
	prove  func(*FlowRules) (*FlowProof, error)
	memory LabelMemory
	family *writtenStores

	mutex sync.Mutex
	rules *FlowRules
	proof *FlowProof
	// received holds the labels that the script has been given. present adds those behind its handles.
	received, present Labels
	// answered holds those that have come with answers.
	answered Labels
	handles  map[string]Labels
}

// writtenStores holds the labels that each run of a family has written to each store.
type writtenStores struct {
	mutex  sync.Mutex
	labels map[string]map[*Marks]Labels
}

// NewMarks proves a script under the rules, and starts the marks of a run of it. The parent may be nil.
func NewMarks(rules *FlowRules, prove func(*FlowRules) (*FlowProof, error), memory LabelMemory, parent *Marks) (*Marks, error) {
	m := &Marks{prove: prove, memory: memory, family: &writtenStores{labels: map[string]map[*Marks]Labels{}}, handles: map[string]Labels{}}
	if parent != nil {
		m.family = parent.family
	}
	m.receive(rules.Input.All().Union(rules.Author).Union(rules.Before))
	m.present = rules.AtStart()
	return m, m.adopt(rules)
}

func (m *Marks) receive(labels Labels) {
	m.received, m.present = m.received.Union(labels), m.present.Union(labels)
}

// adopt is for the holder of the mutex.
func (m *Marks) adopt(rules *FlowRules) error {
	if rules == m.rules {
		return nil
	}
	proof, err := m.prove(rules)
	if err == nil {
		m.rules, m.proof = rules, proof
	}
	return err
}

// Foresee takes in the labels that other runs have left where the script is known to read, so that it is refused
// before it starts. A later handler of an effect hides an earlier one.
func (m *Marks) Foresee(handlers []Handler) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	byEffect := map[string]Handler{}
	for _, handler := range handlers {
		byEffect[handler.Signature().Name] = handler
	}
	rules := m.rules
	for _, flow := range m.proof.Calls {
		effect, name := SplitName(flow.Operation)
		if byEffect[effect] == nil {
			continue
		}
		op, _ := byEffect[effect].Signature().Operation(name)
		literals, _ := json.Marshal(flow.Literals) // strings always encode
		call := &CallMarks{marks: m, flow: flow, rule: m.rules.Operations[flow.Operation]}
		call.locate(byEffect[effect], op, literals)
		found, err := call.leftByOthers()
		if err != nil {
			return err
		}
		rules = rules.WithKept(flow.Operation, flow.Line, found)
	}
	return m.adopt(rules)
}

// Proof is what has been shown about the script, with all that the run has met so far.
func (m *Marks) Proof() *FlowProof {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.proof
}

// Present holds every label that has come into the run.
func (m *Marks) Present() Labels {
	if m == nil {
		return nil
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.present
}

// Answered holds the labels of the answers that the run has had.
func (m *Marks) Answered() Labels {
	if m == nil {
		return nil
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.answered
}

// Shown holds the labels that the run's output and result may have.
func (m *Marks) Shown() Labels {
	if m == nil {
		return nil
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.proof.Shown.Within(m.present)
}

// Silenced holds the labels received after which the run may show nothing to its caller.
func (m *Marks) Silenced() Labels {
	if m == nil {
		return nil
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.received.Within(m.rules.ResultNotAfter)
}

func (w *writtenStores) add(writer *Marks, stores []string, labels Labels) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, store := range stores {
		if len(labels) == 0 {
			return
		}
		if w.labels[store] == nil {
			w.labels[store] = map[*Marks]Labels{}
		}
		w.labels[store][writer] = w.labels[store][writer].Union(labels)
	}
}

func (w *writtenStores) of(reader *Marks, stores []string) (own, others Labels) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, store := range stores {
		for writer, labels := range w.labels[store] {
			if writer == reader {
				own = own.Union(labels)
			} else {
				others = others.Union(labels)
			}
		}
	}
	return own, others
}
