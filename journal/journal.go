package journal

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/effc/effc/internal/userdir"
)

// The defaults of KeepFor and ApproveWithin.
const (
	DefaultRetention = 30 * 24 * time.Hour
	DefaultPatience  = 24 * time.Hour
)

// expiryInterval is how often a process that starts runs looks for values that have expired.
const expiryInterval = time.Hour

// ErrErased is the error for needing values that are gone.
var ErrErased = errors.New("its values have been erased")

// Journal reads and writes the runs in a Store. It is safe for concurrent use.
type Journal struct {
	store               Store
	key                 func() (ed25519.PrivateKey, error)
	trusted             []func() ([]ed25519.PublicKey, error)
	retention, patience time.Duration
	lastExpiry          atomic.Int64
}

// Option configures a Journal.
type Option func(*Journal)

// SignWith sets the key that signs each head. It is trusted too.
func SignWith(key ed25519.PrivateKey) Option {
	return func(j *Journal) { j.key = func() (ed25519.PrivateKey, error) { return key, nil } }
}

// KeyFile is SignWith for a key that is kept in a file, and made on first use.
func KeyFile(path string) Option {
	return func(j *Journal) {
		j.key = sync.OnceValues(func() (ed25519.PrivateKey, error) {
			return userdir.EnsureSecret(path, ed25519.PrivateKeySize, func() []byte {
				_, key, _ := ed25519.GenerateKey(nil) // the system's random source does not fail
				return key
			})
		})
	}
}

// Trust accepts heads that other keys have signed, such as those of other machines.
func Trust(keys ...ed25519.PublicKey) Option {
	return TrustFrom(func() ([]ed25519.PublicKey, error) { return keys, nil })
}

// TrustFrom is Trust for keys that may change. It asks for them whenever a head is checked.
func TrustFrom(keys func() ([]ed25519.PublicKey, error)) Option {
	return func(j *Journal) { j.trusted = append(j.trusted, keys) }
}

// KeepFor sets how long after its last event a run's values are erased. Zero keeps them for ever.
func KeepFor(retention time.Duration) Option { return func(j *Journal) { j.retention = retention } }

// ApproveWithin sets how long a question stays open, and its approval can be used.
func ApproveWithin(patience time.Duration) Option { return func(j *Journal) { j.patience = patience } }

// New makes a Journal, which needs SignWith or KeyFile. The caller keeps the duty to close the store.
func New(store Store, options ...Option) *Journal {
	j := &Journal{store: store, retention: DefaultRetention, patience: DefaultPatience}
	j.key = func() (ed25519.PrivateKey, error) { return nil, errors.New("the journal has no key to sign with") }
	for _, option := range options {
		option(j)
	}
	return j
}

// Patience is how long a question stays open. A nil Journal has the default.
func (j *Journal) Patience() time.Duration {
	if j == nil {
		return DefaultPatience
	}
	return j.patience
}

// Prepare does what would otherwise delay a process's first run, which then meets any error again.
func (j *Journal) Prepare(ctx context.Context) {
	if key, err := j.key(); err == nil {
		ed25519.Sign(key, []byte(domain)) // the first signature computes a table
	}
	_ = j.expire(ctx)
}

// NewRunID names a run. Names sort by the time when they were made.
func NewRunID() string {
	var random [8]byte
	rand.Read(random[:])
	return fmt.Sprintf("%011x%x", time.Now().UnixMilli(), random)
}

// IsRunID reports whether text has the form of a run's name.
func IsRunID(text string) bool {
	const digits = 27
	return len(text) == digits && strings.Trim(text, "0123456789abcdef") == ""
}

// Read returns a run with its values, once its chain and signature have been checked.
func (j *Journal) Read(ctx context.Context, id string) (*Run, error) {
	blocks, err := j.blocks(ctx, id, true)
	if err != nil {
		return nil, err
	}
	end, events, err := j.verify(emptyChain(id), blocks)
	if err != nil {
		return nil, err
	}
	run, err := newRun(end, events)
	if err == nil {
		run.Erased = slices.ContainsFunc(blocks, func(b Block) bool { return len(b.Payload) == 0 })
	}
	return run, err
}

// ReadWhole is Read for those who cannot do without the values.
func (j *Journal) ReadWhole(ctx context.Context, id string) (*Run, error) {
	run, err := j.Read(ctx, id)
	if err == nil && run.Erased {
		return nil, fmt.Errorf("run %s: %w", id, ErrErased)
	}
	return run, err
}

func (j *Journal) blocks(ctx context.Context, id string, payloads bool) ([]Block, error) {
	blocks, err := j.store.Blocks(ctx, id, 0, payloads)
	if err != nil {
		return nil, fmt.Errorf("run %.80q: %w", id, err)
	}
	return blocks, nil
}

func (j *Journal) verify(from head, blocks []Block) (head, []Event, error) {
	key, err := j.key()
	if err != nil {
		return from, nil, err
	}
	trusted := []ed25519.PublicKey{key.Public().(ed25519.PublicKey)}
	for _, source := range j.trusted {
		keys, err := source()
		if err != nil {
			return from, nil, err
		}
		trusted = append(trusted, keys...)
	}
	end, err := from.follow(blocks, trusted)
	if err != nil {
		return from, nil, err
	}
	events, err := end.decode(blocks)
	return end, events, err
}

// Artifact returns the body of the artifact that a run from Read has executed.
func (j *Journal) Artifact(ctx context.Context, run *Run) ([]byte, error) {
	digest := run.Start().Artifact
	body, err := j.store.Artifact(ctx, digest)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil, run.head.damagedf("its artifact is missing")
	case err == nil && "sha256:"+hex.EncodeToString(hashOf(body)) != digest:
		return nil, run.head.damagedf("its artifact has been changed")
	}
	return body, err
}

// Verify is Read, and checks the artifact too unless the run has been erased.
func (j *Journal) Verify(ctx context.Context, id string) (*Run, error) {
	run, err := j.Read(ctx, id)
	if err == nil && !run.Erased {
		_, err = j.Artifact(ctx, run)
	}
	return run, err
}

// Erase destroys the input, arguments, answers, output and result of runs. Their facts stay, and can be verified.
func (j *Journal) Erase(ctx context.Context, ids ...string) error { return j.store.Erase(ctx, ids...) }

// EraseIdle erases the runs that have had no event for the given time, and names them.
func (j *Journal) EraseIdle(ctx context.Context, age time.Duration) ([]string, error) {
	ids, err := j.store.Idle(ctx, time.Now().Add(-age))
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	return ids, j.Erase(ctx, ids...)
}

// expire applies the retention, unless that was done a short while ago.
func (j *Journal) expire(ctx context.Context) error {
	last, now := j.lastExpiry.Load(), time.Now().UnixNano()
	if j.retention <= 0 || time.Duration(now-last) < expiryInterval || !j.lastExpiry.CompareAndSwap(last, now) {
		return nil
	}
	_, err := j.EraseIdle(ctx, j.retention)
	if err != nil {
		j.lastExpiry.Store(last)
	}
	return err
}
