package effc

import (
	"context"
	"fmt"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/admission"
	"github.com/effc/effc/internal/priority"
)

// withinQuota cuts a budget down to what the scope could ever give one run.
func (h *Host) withinQuota(budget Budget) Budget {
	limits := h.account.Limits()
	if limits.Fuel > 0 {
		budget.Fuel = min(budget.Fuel, limits.Fuel)
	}
	if limits.Memory > 0 {
		budget.Memory = min(budget.Memory, limits.Memory)
	}
	return budget
}

// workContext tells handlers the tenant, and the runner and the toolchain its priority.
func (h *Host) workContext(ctx context.Context) context.Context {
	return priority.With(effects.WithTenant(ctx, h.tenant), priority.Standing{Class: h.account.Limits().Class})
}

// admitted waits for the turn of some work, which gives the fuel that it has used.
func (h *Host) admitted(ctx context.Context, need admission.Need, work func(context.Context) (fuel int64)) error {
	ctx, leave, err := h.life.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	ticket, err := h.admit(ctx, need)
	if err != nil {
		return err
	}
	var fuel int64
	defer func() { ticket.Release(fuel) }()
	fuel = work(ticket.Context(h.workContext(ctx)))
	return nil
}

func (h *Host) admit(ctx context.Context, need admission.Need) (*admission.Ticket, error) {
	ticket, err := h.account.Admit(ctx, need)
	if err != nil && !is[*BusyError](err) {
		return nil, withStatus(StatusCancelled, fmt.Errorf("it was stopped before its turn: %w", cancellation{ctx.Err(), err}))
	}
	return ticket, err
}

// running is admitted for a script's process. The budget includes that of its children, which ask for none.
func (h *Host) running(ctx context.Context, budget Budget, config runConfig, run func(context.Context) (*Result, error)) (result *Result, err error) {
	need := admission.Need{Kind: admission.Run, Accepted: config.accepted}
	if config.decider == nil {
		need.Fuel, need.Memory = budget.Fuel, budget.Memory
	}
	refused := h.admitted(ctx, need, func(ctx context.Context) int64 {
		if result, err = run(ctx); result == nil {
			return 0
		}
		return result.Usage.Fuel
	})
	if refused != nil {
		return nil, refused
	}
	return result, err
}

// compiling is admitted for a check, a proof or a build.
func compiling[T any](ctx context.Context, h *Host, work func(context.Context) (T, error)) (value T, err error) {
	refused := h.admitted(ctx, admission.Need{Kind: admission.Compile}, func(ctx context.Context) int64 {
		value, err = work(ctx)
		return 0
	})
	if refused != nil {
		return value, refused
	}
	return value, err
}

// compileStage is compiling for work that is one guarded stage.
func compileStage[T any](ctx context.Context, h *Host, stage func() (T, error)) (T, error) {
	return compiling(ctx, h, func(ctx context.Context) (T, error) { return guarded(ctx, stage) })
}

// cancellation is a context's error together with its cause, in the words of the cause.
type cancellation [2]error

func (c cancellation) Error() string   { return c[1].Error() }
func (c cancellation) Unwrap() []error { return c[:] }
