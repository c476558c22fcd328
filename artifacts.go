package effc

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/internal/artifact"
)

// Artifact returns the program's stored form, signed with this user's key. Host.Load runs it without Go installed.
func (p *Program) Artifact() ([]byte, error) {
	state := p.host.stateDir
	if state.missing != nil {
		return nil, state.missing
	}
	key, err := artifact.UserKey(state.path)
	if err != nil {
		return nil, withStatus(StatusInvalid, err)
	}
	return p.built.Sign(key)
}

// Load makes a program of an artifact whose signer is trusted, and whose manifest this host's contract allows.
func (h *Host) Load(ctx context.Context, data []byte) (*Program, error) {
	return compiling(ctx, h, func(ctx context.Context) (*Program, error) { return h.load(ctx, data) })
}

// load checks the signer each time, since one may cease to be trusted.
func (h *Host) load(ctx context.Context, data []byte) (*Program, error) {
	built, err := h.open(slices.Clone(data))
	if err != nil {
		return nil, err
	}
	if refused := slices.DeleteFunc(slices.Clone(built.Manifest.Effects), h.policy.Allows); len(refused) > 0 {
		err := fmt.Errorf("the artifact may perform %s, which this contract does not allow", strings.Join(refused, ", "))
		return nil, withStatus(StatusUnverified, err)
	}
	var digest string
	if h.tenancy.programs.always {
		if digest, err = built.Digest(); err != nil {
			return nil, err
		}
	}
	return h.reused(ctx, programKey{loaded, digest}, func(context.Context) (*Program, error) { return h.newProgram(built) })
}

func (h *Host) open(data []byte) (*artifact.Artifact, error) {
	if h.stateDir.missing != nil {
		return nil, h.stateDir.missing
	}
	trusted, err := artifact.TrustedSigners(h.stateDir.path)
	if err != nil {
		return nil, withStatus(StatusInvalid, err)
	}
	built, err := artifact.Open(data, trusted)
	return built, withStatus(StatusUnverified, err)
}
