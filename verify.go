package effc

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/verifier"
)

// VerifyArtifact checks an artifact's signature, proves again that its Go keeps to its manifest, and builds that Go to
// see that it gives the artifact's binary. That takes the platform, effc and release of Go that built it.
func (h *Host) VerifyArtifact(ctx context.Context, data []byte) (*Manifest, error) {
	return compiling(ctx, h, func(ctx context.Context) (*Manifest, error) { return h.verifyArtifact(ctx, data) })
}

func (h *Host) verifyArtifact(ctx context.Context, data []byte) (*Manifest, error) {
	built, err := h.open(data)
	if err != nil {
		return nil, err
	}
	proof, err := h.proveGo(ctx, built.Go, built.Manifest)
	if err != nil {
		return nil, err
	}
	if built.Platform != artifact.ThisPlatform {
		return nil, unconfirmed(fmt.Errorf("it was built for %q, so verify it on such a machine", built.Platform))
	}
	rebuilt, err := h.toolchain.Build(ctx, proof, toolchain.Request{Shape: built.Shape, Fresh: true})
	switch {
	case err != nil:
		return nil, err
	case rebuilt.GoVersion != built.GoVersion:
		return nil, unconfirmed(fmt.Errorf("it was built with %q and not %s, so set EFFC_GO to that release", built.GoVersion, rebuilt.GoVersion))
	case !bytes.Equal(rebuilt.Binary, built.Binary):
		return nil, unconfirmed(errors.New("building that Go gives another binary; it was made by another version of effc, or from other code"))
	}
	return built.Manifest, nil
}

func unconfirmed(cause error) error {
	return withStatus(StatusUnverified, fmt.Errorf("the artifact's signature and Go pass, but its binary is not confirmed: %w", cause))
}

// VerifyGo proves that Go source, wherever it came from, keeps to the verifier's rules and to the manifest.
func (h *Host) VerifyGo(ctx context.Context, source []byte, manifest *Manifest) error {
	_, err := h.proveGo(ctx, source, manifest)
	return err
}

func (h *Host) proveGo(ctx context.Context, source []byte, manifest *Manifest) (*verifier.Proof, error) {
	return compileStage(ctx, h, func() (*verifier.Proof, error) {
		proof, err := h.toolchain.Verify(source, manifest)
		if is[*verifier.Error](err) {
			err = withStatus(StatusUnverified, err)
		}
		return proof, err
	})
}
