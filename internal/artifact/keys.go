package artifact

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/effc/effc/internal/userdir"
)

// The files in the state directory.
const (
	keyFile   = "signing.key"
	trustFile = "trusted-signers"
)

const signerPrefix = "ed25519:"

// Signer is a builder's public key.
type Signer [ed25519.PublicKeySize]byte

// String gives the form that ParseSigner reads.
func (s Signer) String() string { return signerPrefix + hex.EncodeToString(s[:]) }

// ParseSigner reads a public key that is written as "ed25519:" and 64 hexadecimal digits.
func ParseSigner(text string) (Signer, error) {
	digits, prefixed := strings.CutPrefix(text, signerPrefix)
	public, err := hex.DecodeString(digits)
	if !prefixed || err != nil || len(public) != ed25519.PublicKeySize {
		return Signer{}, fmt.Errorf("%.80q is not a signer: expected %s and 64 hexadecimal digits", text, signerPrefix)
	}
	return Signer(public), nil
}

// Key signs artifacts.
type Key struct{ private ed25519.PrivateKey }

// Signer returns the public half of the key.
func (k *Key) Signer() Signer { return Signer(k.private[ed25519.SeedSize:]) }

// Private gives the key to sign other statements with, none of which may start as an artifact's does.
func (k *Key) Private() ed25519.PrivateKey { return k.private }

// UserKey returns the signing key in a state directory, and creates it on first use.
func UserKey(stateDir string) (*Key, error) {
	// The file holds the public half too, since deriving it takes longer than checking a signature.
	private, err := userdir.EnsureSecret(filepath.Join(stateDir, keyFile), ed25519.PrivateKeySize, func() []byte {
		seed := make([]byte, ed25519.SeedSize)
		rand.Read(seed)
		return ed25519.NewKeyFromSeed(seed)
	})
	if err != nil {
		return nil, err
	}
	return &Key{private}, nil
}

// TrustedSigners returns the signers that a state directory trusts: its own key, if it has one, and those that its
// trusted-signers file lists. It creates nothing.
func TrustedSigners(stateDir string) ([]Signer, error) {
	trusted, err := readSigners(filepath.Join(stateDir, trustFile))
	if err != nil {
		return nil, err
	}
	private, err := userdir.ReadSecret(filepath.Join(stateDir, keyFile), ed25519.PrivateKeySize)
	if errors.Is(err, fs.ErrNotExist) {
		return trusted, nil
	} else if err != nil {
		return nil, err
	}
	return append(trusted, (&Key{private}).Signer()), nil
}

func readSigners(path string) ([]Signer, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var signers []Signer
	for i, line := range strings.Split(strings.TrimPrefix(string(text), "\ufeff"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		signer, err := ParseSigner(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		signers = append(signers, signer)
	}
	return signers, nil
}
