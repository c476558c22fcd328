package artifact

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// FormatVersion is the version of the stored form. It changes with the layout, and with the frames on the wire.
const FormatVersion = 1

// MaxSize bounds a stored artifact, for those who read one from a file or a stream.
const MaxSize = 256 << 20

// magic is not valid UTF-8, so no script begins with it.
const magic = "\x89effc\r\n\x00"

// The offsets in the stored form. The signature comes last, and covers all that is before it.
const (
	versionAt = len(magic)
	sizeAt    = versionAt + 4
	signerAt  = sizeAt + 8
	bodyAt    = signerAt + ed25519.PublicKeySize
)

// Open's errors each wrap one of these.
var (
	ErrNotArtifact = errors.New("this is not an effc artifact")
	ErrDamaged     = errors.New("the artifact is damaged")
	ErrVersion     = errors.New("the artifact was built by another version of effc")
	ErrUntrusted   = errors.New("the artifact's signer is not trusted")
)

// Is reports whether the data is meant as a stored artifact, rather than as a script.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic[:len("\x89effc")])) }

// Sign returns the stored form of the artifact.
func (a *Artifact) Sign(key *Key) ([]byte, error) {
	data, err := a.appendBody(make([]byte, bodyAt))
	if err != nil {
		return nil, err
	}
	signer := key.Signer()
	copy(data, magic)
	binary.BigEndian.PutUint32(data[versionAt:], FormatVersion)
	binary.BigEndian.PutUint64(data[sizeAt:], uint64(len(data)+ed25519.SignatureSize))
	copy(data[signerAt:], signer[:])
	return append(data, ed25519.Sign(key.private, statement(data))...), nil
}

// statement is what a builder signs. Most processors compute SHA-256 faster than Ed25519's own SHA-512.
func statement(signed []byte) []byte {
	sum := sha256.Sum256(signed)
	return append([]byte("effc artifact\x00"), sum[:]...)
}

// Open checks a stored artifact and decodes it. It decodes nothing that a trusted signer has not signed.
// The result refers to data, which the caller must leave as it is.
func Open(data []byte, trusted []Signer) (*Artifact, error) {
	if err := checkHeader(data); err != nil {
		return nil, err
	}
	signer := Signer(data[signerAt:bodyAt])
	signatureAt := len(data) - ed25519.SignatureSize
	if !ed25519.Verify(signer[:], statement(data[:signatureAt]), data[signatureAt:]) {
		return nil, fmt.Errorf("%w: its signature does not match, so it has been changed since it was built", ErrDamaged)
	}
	if !slices.Contains(trusted, signer) {
		return nil, fmt.Errorf("%w: it was signed by %s; build it yourself, or, if you trust that builder, "+
			"add that key as a line of the file %s in effc's state directory", ErrUntrusted, signer, trustFile)
	}
	return Unmarshal(data[bodyAt:signatureAt])
}

func checkHeader(data []byte) error {
	switch {
	case !Is(data):
		return ErrNotArtifact
	case len(data) < bodyAt+ed25519.SignatureSize:
		return fmt.Errorf("%w: it is truncated to %d bytes", ErrDamaged, len(data))
	case string(data[:versionAt]) != magic:
		return fmt.Errorf("%w: its first bytes are changed, as by copying it as text", ErrDamaged)
	}
	if version := binary.BigEndian.Uint32(data[versionAt:]); version != FormatVersion {
		return fmt.Errorf("%w: it has format %d, and this effc reads format %d; build it again", ErrVersion, version, FormatVersion)
	}
	switch size, have := binary.BigEndian.Uint64(data[sizeAt:]), uint64(len(data)); {
	case have < size:
		return fmt.Errorf("%w: it is truncated to %d of its %d bytes", ErrDamaged, have, size)
	case have > size:
		return fmt.Errorf("%w: %d bytes follow its end", ErrDamaged, have-size)
	}
	return nil
}
