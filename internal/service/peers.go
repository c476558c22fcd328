package service

import "context"

// peerRequest is what one process asks of a worker.
type peerRequest struct {
	// Check names a run whose record the worker is to read now.
	Check string `json:"check,omitempty"`
}

func (s *Service) ask(ctx context.Context, worker string, request peerRequest) ([]byte, error) {
	encoded, err := encode(request)
	if err != nil {
		return nil, err
	}
	return s.backend.Ask(ctx, worker, encoded)
}

func (s *Service) answer(encoded []byte) []byte {
	request, err := decode[peerRequest](encoded)
	s.warn("cannot read another process's request", err)
	if held, found := s.holds.Load(request.Check); found {
		_ = held.(*hold).renew() // its next beat tries again
	}
	return nil
}
