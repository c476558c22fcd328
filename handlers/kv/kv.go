// Package kv provides text that outlives a run, by key, in an SQLite file. Any number of runs and processes may share
// one store.
package kv

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/godata"
)

// Limits on a store. The defaults hold unless a Config sets others.
const (
	MaxKey          = 1024
	MaxPage         = 10_000
	DefaultMaxValue = 1 << 20
	DefaultQuota    = 64 << 20
)

// Config says where a store is and what it may hold.
type Config struct {
	// Path is the store's file, which is made on first use.
	Path string `json:"path"`
	// MaxValue bounds one value, and Quota all keys and values together.
	MaxValue effects.Size `json:"max_value"`
	Quota    effects.Size `json:"quota"`
}

// Handler is the key-value effect.
type Handler struct {
	*godata.Effect
	config Config
	// storage is nil outside a scope.
	storage *effects.TenantStorage

	opening sync.Mutex
	db      *sql.DB
}

// Provider makes the handlers of the kind `kv`. A store without a `path` goes under the directory that state finds,
// and is shared by the contracts in one directory that give the effect one name.
func Provider(state func() (string, error)) effects.Provider {
	return func(setup effects.Setup) (effects.Handler, error) {
		return godata.Provide(setup, func(effect string, config Config) (*Handler, error) {
			if config.Path != "" {
				config.Path = setup.Settings.Path(config.Path)
				return New(effect, config)
			}
			dir, err := state()
			if err != nil {
				return nil, fmt.Errorf("the store needs a `path`: %w", err)
			}
			owner := sha256.Sum256([]byte(setup.Settings.Path(".") + "\x00" + effect))
			config.Path = filepath.Join(dir, "kv", fmt.Sprintf("%x.db", owner[:16]))
			return New(effect, config)
		})
	}
}

// New makes a store, as the effect with the given name. It touches no file until a script calls it.
func New(effect string, config Config) (h *Handler, err error) {
	if config.Path == "" {
		return nil, errors.New("a kv handler needs the `path` of its file")
	}
	if config.Path, err = filepath.Abs(config.Path); err != nil {
		return nil, err
	}
	h = &Handler{config: config.withDefaults()}
	h.Effect, err = declare(effect, h)
	return h, err
}

func (c Config) withDefaults() Config {
	c.MaxValue, c.Quota = cmp.Or(c.MaxValue, DefaultMaxValue), cmp.Or(c.Quota, DefaultQuota)
	return c
}

// keeper is what a store does, wherever it keeps its entries.
type keeper interface {
	get(context.Context, keyArgs) (*string, error)
	keys(context.Context, keysArgs) ([]string, error)
	put(context.Context, putArgs) (struct{}, error)
	delete(context.Context, keyArgs) (bool, error)
	compareAndSet(context.Context, swapArgs) (bool, error)
}

func declare(effect string, h keeper) (*godata.Effect, error) {
	return godata.NewEffect(effects.Signature{Name: effect, Doc: "Text that is kept between runs, by key."}, operationsOf(h)...)
}

func operationsOf(h keeper) []godata.Operation {
	return []godata.Operation{
		godata.Query("get", "The value of a key, or null.", h.get),
		godata.Query("keys", fmt.Sprintf("The first %d keys, in order, that start with prefix and come after `after`.", MaxPage), h.keys),
		godata.Op("put", "Sets the value of a key.", h.put),
		godata.Op("delete", "Removes a key. False if there was none.", h.delete),
		godata.Op("compareAndSet", "Sets a key only if its value is the expected one; null expects none.", h.compareAndSet),
	}
}

type (
	keyArgs  struct{ Key string }
	putArgs  struct{ Key, Value string }
	keysArgs struct {
		Prefix string `json:",omitempty"`
		After  string `json:",omitempty"`
	}
	swapArgs struct {
		Key      string
		Expected *string
		Value    string
	}
)

func (h *Handler) get(ctx context.Context, args keyArgs) (value *string, err error) {
	err = h.read(ctx, func(db *sql.DB) (err error) {
		value, err = lookUp(ctx, db, args.Key)
		return err
	})
	return value, err
}

func (h *Handler) keys(ctx context.Context, args keysArgs) (keys []string, err error) {
	err = h.read(ctx, func(db *sql.DB) (err error) {
		keys, err = page(ctx, db, args.Prefix, args.After)
		return err
	})
	return keys, err
}

func (h *Handler) put(ctx context.Context, args putArgs) (struct{}, error) {
	if err := h.charge(ctx, args.Key, args.Value); err != nil {
		return struct{}{}, err
	}
	return struct{}{}, h.write(ctx, func(tx *sql.Tx) error { return h.set(ctx, tx, args) })
}

func (h *Handler) delete(ctx context.Context, args keyArgs) (found bool, err error) {
	defer h.storage.Note(0)
	err = h.write(ctx, func(tx *sql.Tx) (err error) {
		found, err = remove(ctx, tx, args.Key)
		return err
	})
	return found, err
}

func (h *Handler) compareAndSet(ctx context.Context, args swapArgs) (expected bool, err error) {
	if err := h.charge(ctx, args.Key, args.Value); err != nil {
		return false, err
	}
	err = h.write(ctx, func(tx *sql.Tx) error {
		value, err := lookUp(ctx, tx, args.Key)
		if expected = same(value, args.Expected); err != nil || !expected {
			return err
		}
		return h.set(ctx, tx, putArgs{args.Key, args.Value})
	})
	return expected, err
}

func same(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }

func (h *Handler) set(ctx context.Context, tx *sql.Tx, args putArgs) error {
	if err := h.config.check(args); err != nil {
		return err
	}
	before, after, err := store(ctx, tx, args.Key, args.Value)
	if err != nil {
		return err
	}
	return h.config.checkGrowth(before, after)
}

func (c Config) check(args putArgs) error {
	switch {
	case args.Key == "" || len(args.Key) > MaxKey:
		return &effects.HostError{Code: "invalid_argument", Message: fmt.Sprintf("a key has from 1 to %d bytes", MaxKey)}
	case int64(len(args.Value)) > int64(c.MaxValue):
		return &effects.HostError{Code: "too_large", Message: fmt.Sprintf("the value is larger than %d bytes (max_value)", c.MaxValue)}
	}
	return nil
}

// checkGrowth lets a store that is over its quota still shrink.
func (c Config) checkGrowth(before, after int64) error {
	if after > max(before, int64(c.Quota)) {
		return &effects.HostError{Code: "quota", Message: fmt.Sprintf("the store would hold more than %d bytes (quota)", c.Quota)}
	}
	return nil
}

// Places names the entry of a call, or the whole store for a listing, so that entries keep their labels.
func (h *Handler) Places(operation string, args json.RawMessage) []effects.Place {
	return placesIn("kv "+withoutLinks(h.config.Path), operation, args)
}

func placesIn(store, operation string, args json.RawMessage) []effects.Place {
	var named keyArgs
	_ = json.Unmarshal(args, &named) // a key that is missing names nothing
	switch {
	case operation == "keys":
		return []effects.Place{{Steps: []string{store}}}
	case named.Key == "":
		return nil
	}
	return []effects.Place{{Steps: []string{store, named.Key}}}
}

// withoutLinks gives a file one name, whether or not it has been made yet.
func withoutLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path))
}
