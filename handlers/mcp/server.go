package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/toolset"
)

var (
	errClosed    = errors.New("the handler is closed")
	errForgotten = errors.New("the connection to the server was lost, and its state with it")
)

// server is a toolset.Source. It connects on first use, and again after a connection is lost.
type server struct {
	config Config
	life   context.Context
	end    context.CancelFunc

	// turn is held while connecting or listing. Unlike a mutex, it lets a caller give up waiting.
	turn    chan struct{}
	current atomic.Pointer[session]
}

func newServer(config Config) *server {
	s := &server{config: config, turn: make(chan struct{}, 1)}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// Tools implements toolset.Source.
func (s *server) Tools(ctx context.Context) ([]toolset.Tool, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.life.Err() != nil {
		return nil, errClosed
	}
	if open := s.current.Load(); open != nil && !open.lost.Load() && !open.outdated() {
		return open.tools, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.config.StartTimeout,
		fmt.Errorf("the server did not list its tools within %v (start_timeout)", s.config.StartTimeout))
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	return s.refresh(ctx)
}

func (s *server) refresh(ctx context.Context) ([]toolset.Tool, error) {
	open := s.current.Load()
	if open != nil && !open.lost.Load() {
		if err := open.list(ctx); err == nil {
			return open.tools, nil
		} else if !open.lost.Load() || ctx.Err() != nil {
			return nil, err
		}
	}
	if open != nil && s.config.Stateful && !open.mourned.Swap(true) {
		return nil, errForgotten
	}
	s.disconnect()
	open, err := connect(ctx, s.config)
	if err != nil {
		return nil, err
	}
	s.current.Store(open)
	if err := open.list(ctx); err != nil {
		return nil, err
	}
	return open.tools, nil
}

func (s *server) disconnect() {
	if open := s.current.Load(); open != nil {
		open.close()
	}
}

// Call implements toolset.Source.
func (s *server) Call(ctx context.Context, operation effects.Operation, args json.RawMessage) (json.RawMessage, error) {
	open := s.current.Load()
	if open == nil {
		return nil, errClosed
	}
	result, err := open.call(ctx, operation.Name, args)
	if err == nil {
		return resultOf(result, operation.Result)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if errors.Is(err, errExpired) && !s.config.Stateful {
		return nil, fmt.Errorf("%w: %w", toolset.ErrTryAgain, err)
	}
	if unanswered, ok := errors.AsType[*silence](err); ok {
		return nil, unanswered.outcome(operation.ReadOnly)
	}
	return nil, err
}

// Close implements toolset.Source.
func (s *server) Close() error {
	s.end()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.disconnect()
	return nil
}

// silence is the failure of a call that the server may have received, and did not answer.
type silence struct{ effects.HostError }

func (s *silence) outcome(readOnly bool) error {
	if readOnly {
		return &s.HostError
	}
	return fmt.Errorf("%w: %w", effects.ErrOutcomeUnknown, &s.HostError)
}
