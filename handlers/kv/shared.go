package kv

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Table holds the entries of a store that several machines share. It must be safe for concurrent use.
type Table interface {
	effects.Measurable
	// Get gives nil for a key without a value.
	Get(ctx context.Context, key string) (*string, error)
	// Keys gives, in order, the first keys that have the prefix and come after the given one.
	Keys(ctx context.Context, prefix, after string, limit int) ([]string, error)
	// Update gives a key the value that change makes of the one that it has, as one step. It may call change again, and
	// returns its error. Any other error wraps effects.ErrOutcomeUnknown if the update may have been made.
	Update(ctx context.Context, key string, change func(old *string) (*string, error)) error
}

// shared is the key-value effect on a Table.
type shared struct {
	*godata.Effect
	config  Config
	open    func(tenant, name string) Table
	table   Table
	tenant  string
	storage *effects.TenantStorage
}

// SharedProvider is Provider for stores that are no files. One is named by its `path`, or else by its effect.
func SharedProvider(open func(tenant, name string) Table) effects.Provider {
	return func(setup effects.Setup) (effects.Handler, error) {
		return godata.Provide(setup, func(effect string, config Config) (s *shared, err error) {
			config.Path = path.Clean(cmp.Or(config.Path, effect))
			s = &shared{config: config.withDefaults(), open: open, table: open("", config.Path)}
			s.Effect, err = declare(effect, s)
			return s, err
		})
	}
}

// ForTenant implements effects.Partitioned.
func (s *shared) ForTenant(tenant effects.Tenant) (_ effects.Handler, err error) {
	own := &shared{config: s.config, open: s.open, table: s.open(tenant.Name, s.config.Path), tenant: tenant.Name, storage: tenant.Storage}
	own.Effect, err = godata.Implement(s.Signature(), operationsOf(own)...)
	return own, err
}

// Stored implements effects.Measurable.
func (s *shared) Stored(ctx context.Context) (int64, error) { return s.table.Stored(ctx) }

// Places implements effects.Keeper.
func (s *shared) Places(operation string, args json.RawMessage) []effects.Place {
	return placesIn(fmt.Sprintf("shared kv %q %q", s.tenant, s.config.Path), operation, args)
}

// unreachable keeps the names of servers from the script.
func unreachable(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, effects.ErrOutcomeUnknown) || errors.As(err, new(*effects.HostError)) {
		return err
	}
	return &effects.HostError{Code: "io", Message: "the store cannot be reached", Retryable: true}
}

func (s *shared) get(ctx context.Context, args keyArgs) (*string, error) {
	if len(args.Key) > MaxKey {
		return nil, nil
	}
	value, err := s.table.Get(ctx, args.Key)
	return value, unreachable(ctx, err)
}

func (s *shared) keys(ctx context.Context, args keysArgs) ([]string, error) {
	keys, err := s.table.Keys(ctx, args.Prefix, args.After, MaxPage)
	return keys, unreachable(ctx, err)
}

func (s *shared) put(ctx context.Context, args putArgs) (struct{}, error) {
	_, err := s.setIf(ctx, args, func(*string) bool { return true })
	return struct{}{}, err
}

func (s *shared) compareAndSet(ctx context.Context, args swapArgs) (bool, error) {
	return s.setIf(ctx, putArgs{args.Key, args.Value}, func(old *string) bool { return same(old, args.Expected) })
}

var errUnchanged = errors.New("the entry stays as it is")

func (s *shared) setIf(ctx context.Context, args putArgs, wanted func(old *string) bool) (bool, error) {
	if err := s.config.check(args); err != nil {
		return false, err
	}
	size := int64(len(args.Key) + len(args.Value))
	if err := s.storage.Charge(ctx, entryCost+size); err != nil {
		return false, err
	}
	return s.update(ctx, args.Key, func(old *string) (*string, error) {
		if !wanted(old) {
			return nil, errUnchanged
		}
		growth := size
		if old != nil {
			growth -= int64(len(args.Key) + len(*old))
		}
		before, err := s.table.Stored(ctx)
		if err == nil {
			err = s.config.checkGrowth(before, before+growth)
		}
		return &args.Value, err
	})
}

func (s *shared) delete(ctx context.Context, args keyArgs) (bool, error) {
	if len(args.Key) > MaxKey {
		return false, nil
	}
	defer s.storage.Note(0)
	return s.update(ctx, args.Key, func(old *string) (*string, error) {
		if old == nil {
			return nil, errUnchanged
		}
		return nil, nil
	})
}

func (s *shared) update(ctx context.Context, key string, change func(*string) (*string, error)) (changed bool, _ error) {
	err := s.table.Update(ctx, key, change)
	if errors.Is(err, errUnchanged) {
		return false, nil
	}
	return err == nil, unreachable(ctx, err)
}
