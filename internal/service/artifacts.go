package service

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service/store"
)

// MaxArtifacts is how many compiled programs a tenant may keep. Each takes about 2 MB.
const MaxArtifacts = 1000

// Artifact is a compiled program that a tenant keeps.
type Artifact struct {
	// ID is the program's hash, by which a contract can pin it.
	ID       string         `json:"id"`
	Size     int            `json:"size"`
	Manifest *effc.Manifest `json:"manifest"`
}

// Check infers a script's types and effects under this process's contract, as effc.Host.Check does.
func (t *Tenant) Check(ctx context.Context, sources []effc.Source) (*effc.Report, error) {
	report, err := t.host.Check(ctx, sources...)
	return report, t.orBusy(err)
}

// CheckActor is Check for an actor's program.
func (t *Tenant) CheckActor(ctx context.Context, sources []effc.Source) (*effc.Report, error) {
	report, err := t.host.CheckActor(ctx, sources...)
	return report, t.orBusy(err)
}

// Compile builds a script in this process, signs it with this machine's key, and keeps it for the tenant.
func (t *Tenant) Compile(ctx context.Context, sources []effc.Source, options ...effc.CompileOption) (*Artifact, error) {
	if t.taking.Err() != nil {
		return nil, errDraining
	}
	program, err := t.host.CompileFiles(ctx, sources, options...)
	if err != nil {
		return nil, t.orBusy(err)
	}
	defer program.Close()
	t.counters.with(func(s *Stats) { s.Compiles++ })
	signed, err := program.Artifact()
	if err != nil {
		return nil, err
	}
	return t.keep(ctx, program, signed)
}

// Upload keeps an artifact that a trusted signer has built, and that this process's contract allows.
func (t *Tenant) Upload(ctx context.Context, signed []byte) (*Artifact, error) {
	program, err := t.host.Load(ctx, signed)
	if err != nil {
		return nil, t.orBusy(err)
	}
	defer program.Close()
	return t.keep(ctx, program, signed)
}

// keep stores the binary first, so that an artifact that can be found can be run.
func (t *Tenant) keep(ctx context.Context, program *effc.Program, signed []byte) (*Artifact, error) {
	id, err := program.Hash()
	if err != nil {
		return nil, err
	}
	kept := &Artifact{ID: id, Size: len(signed), Manifest: program.Manifest()}
	summary, err := encode(kept)
	if err != nil {
		return nil, err
	}
	t.keeping.Lock()
	defer t.keeping.Unlock()
	if _, err := t.Artifact(ctx, id); errors.Is(err, ErrNotFound) {
		if names, err := t.Artifacts(ctx); err != nil {
			return nil, err
		} else if len(names) >= MaxArtifacts {
			return nil, errorf(ErrConflict, "the tenant keeps %d artifacts, which is the most; delete one first", len(names))
		}
		if err := t.host.Tenant().Storage.Charge(ctx, int64(len(signed))); err != nil {
			return nil, &kindError{err, ErrConflict}
		}
	}
	if err := t.put(ctx, t.key(kindBinary, id), signed); err != nil {
		return nil, ofStore(err)
	}
	return kept, ofStore(t.put(ctx, t.key(kindArtifact, id), summary))
}

// put replaces what was there, since the same program may have had a signer who is no longer trusted.
func (t *Tenant) put(ctx context.Context, key store.Key, value []byte) error {
	stored, err := t.backend.Get(ctx, key)
	if err != nil && !errors.Is(err, store.ErrNotFound) || string(stored.Value) == string(value) {
		return err
	}
	if _, err = t.backend.Swap(ctx, key, stored.Revision, value, store.Keep{Durable: true}); errors.Is(err, store.ErrChanged) {
		return nil // another server has just stored the same program
	}
	return err
}

func (t *Tenant) artifactRecord(ctx context.Context, kind, id string) ([]byte, error) {
	const hexDigits = 64
	stored, err := store.Record{}, store.ErrNotFound
	if digits, isHash := strings.CutPrefix(id, "sha256:"); isHash && len(digits) == hexDigits {
		stored, err = t.backend.Get(ctx, t.key(kind, id))
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, errorf(ErrNotFound, "there is no artifact %.80q", id)
	}
	return stored.Value, ofStore(err)
}

// Artifact describes a kept program.
func (t *Tenant) Artifact(ctx context.Context, id string) (*Artifact, error) {
	summary, err := t.artifactRecord(ctx, kindArtifact, id)
	if err != nil {
		return nil, err
	}
	return decode[*Artifact](summary)
}

// Artifacts names the tenant's programs, in no order.
func (t *Tenant) Artifacts(ctx context.Context) ([]string, error) {
	names, err := t.backend.Names(ctx, kindBinary, t.name)
	return names, ofStore(err)
}

// Download gives a kept program as `effc build` would write it.
func (t *Tenant) Download(ctx context.Context, id string) ([]byte, error) {
	return t.artifactRecord(ctx, kindBinary, id)
}

// DeleteArtifact removes a kept program. Runs that have begun have a copy, and those that are only queued may fail.
func (t *Tenant) DeleteArtifact(ctx context.Context, id string) error {
	if _, err := t.Download(ctx, id); err != nil {
		return err
	}
	t.host.Forget(id)
	if err := remove(ctx, t.backend, t.key(kindArtifact, id)); err != nil {
		return ofStore(err)
	}
	return ofStore(remove(ctx, t.backend, t.key(kindBinary, id)))
}

// loadArtifact refuses a program whose signer this machine does not trust, and one that is not what its name says.
func (t *Tenant) loadArtifact(ctx context.Context, id string) (*effc.Program, error) {
	signed, err := t.Download(ctx, id)
	if err != nil {
		return nil, err
	}
	program, err := t.host.Load(ctx, signed)
	if err != nil {
		return nil, err
	}
	if hash, err := program.Hash(); err != nil || hash != id {
		mismatch := &effc.RunError{Status: effc.StatusUnverified, Message: fmt.Sprintf("the store holds another program as %s", id)}
		return nil, errors.Join(mismatch, err, program.Close())
	}
	return program, nil
}
