package effects

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// MaxHandles is how many handles one run may hold at a time.
const MaxHandles = 10_000

// Scope holds what handlers keep for one run: the objects behind its handles, and their own state. The zero Scope
// is ready to use, and it is safe for concurrent use. A nil one holds nothing and accepts nothing.
type Scope struct {
	mu sync.Mutex
	// held is keyed by a handle's token, or by the owner of some state.
	held    map[any]holding
	serial  int
	handles int
	closed  bool
}

type holding struct {
	object any
	class  string
	serial int
}

type token string

var errNoRun = errors.New("the call belongs to no run in progress")

// Hold keeps an object until it is released or the run ends, and then closes it if it is an io.Closer. It returns
// the token that crosses as a handle of the class. An object that cannot be held is closed at once.
func (s *Scope) Hold(class string, object any) (string, error) {
	name := rand.Text()
	err := s.locked(func() error {
		if s.handles >= MaxHandles {
			return &HostError{Code: "too_many_handles", Message: fmt.Sprintf("a run may hold %d handles at a time", MaxHandles)}
		}
		s.handles++
		s.add(token(name), class, object)
		return nil
	})
	if err != nil {
		return "", errors.Join(err, closeObject(object))
	}
	return name, nil
}

// Find returns the object behind a handle. A token that is made up, released, of another class or of another run
// is refused.
func (s *Scope) Find(class, name string) (object any, err error) {
	err = s.locked(func() error {
		object, err = s.find(class, name)
		return err
	})
	return object, err
}

// Release closes the object behind a handle before the run ends.
func (s *Scope) Release(class, name string) error {
	var object any
	err := s.locked(func() (err error) {
		if object, err = s.find(class, name); err == nil {
			delete(s.held, token(name))
			s.handles--
		}
		return err
	})
	if err != nil {
		return err
	}
	return closeObject(object)
}

// State returns what an owner keeps for this run, and makes it on first use. It is closed as a handle's object is.
// The owner is any comparable value, and create must not use the Scope.
func (s *Scope) State(owner any, create func() (any, error)) (state any, err error) {
	err = s.locked(func() error {
		if held, found := s.held[owner]; found {
			state = held.object
		} else if state, err = create(); err == nil {
			s.add(owner, "", state)
		}
		return err
	})
	return state, err
}

// Used reports whether the Scope has ever held anything. Such a run cannot go on in another process.
func (s *Scope) Used() bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.serial > 0
}

// Close closes all that is held, newest first.
func (s *Scope) Close() error {
	var all []holding
	_ = s.locked(func() error { // a Scope that is closed already holds nothing
		for _, held := range s.held {
			all = append(all, held)
		}
		s.held, s.closed = nil, true
		return nil
	})
	slices.SortFunc(all, func(a, b holding) int { return b.serial - a.serial })
	var faults []error
	for _, held := range all {
		faults = append(faults, closeObject(held.object))
	}
	return errors.Join(faults...)
}

func (s *Scope) locked(work func() error) error {
	if s == nil {
		return errNoRun
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errNoRun
	}
	return work()
}

func (s *Scope) add(key any, class string, object any) {
	if s.held == nil {
		s.held = map[any]holding{}
	}
	s.serial++
	s.held[key] = holding{object, class, s.serial}
}

func (s *Scope) find(class, name string) (any, error) {
	if held, found := s.held[token(name)]; found && held.class == class {
		return held.object, nil
	}
	return nil, &Denied{Reason: "the handle is closed, or was not given to this run"}
}

// closeObject keeps a panic in one object from leaving the others open.
func closeObject(object any) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("closing a %T panicked: %v", object, cause)
		}
	}()
	if closer, ok := object.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
