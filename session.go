package effc

import (
	"context"
	"sync"
)

// Session stands for one caller who writes scripts and reads what they give, such as a model on one connection. It
// keeps the labels of all that the caller has been shown, and the caller's later scripts start with them: whoever has
// read a poisoned page may obey it in the next script. It is safe for concurrent use.
type Session struct {
	host   *Host
	mutex  sync.Mutex
	labels Labels
}

// NewSession starts a session whose caller has been shown data with the given labels.
func (h *Host) NewSession(shown ...string) *Session {
	s := &Session{host: h}
	s.Show(shown...)
	return s
}

// InSession runs a script as one that the session's caller has written, and adds the labels of its result, output and
// error to the session. With Resume and Replay it only adds them.
func InSession(s *Session) RunOption { return runOption(func(c *runConfig) { c.session = s }) }

// Labels holds those of all that the caller has been shown. A nil session has none.
func (s *Session) Labels() Labels {
	if s == nil {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.labels
}

// Show notes that the caller has been shown labelled data in some other way than by a run. Nothing removes a label.
func (s *Session) Show(labels ...string) {
	if s != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.labels = s.labels.Union(labels)
	}
}

// Check is Host.Check for a script that the session's caller has written.
func (s *Session) Check(ctx context.Context, sources ...Source) (*Report, error) {
	return s.host.checkBy(ctx, s.Labels(), false, sources)
}

// sees adds what the end of a run shows.
func (s *Session) sees(result *Result, err error) (*Result, error) {
	if result != nil {
		s.Show(result.Labels...)
	}
	return result, err
}
