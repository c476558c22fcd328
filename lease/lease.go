// Package lease makes and reads leases: contracts that are signed, expire, and can be revoked.
//
// A lease is a chain of blocks, each a JWT signed with Ed25519 that holds a contract and names the key of the next
// block. The issuer signs the first. The token ends with the private half of the last key named, so its holder can
// add a block without asking anyone. Adding one discards that key, so no block can be taken off again; and a run
// must satisfy the contract of every block, so adding one never widens. This is the scheme of Biscuit tokens.
package lease

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	prefix    = "effc-lease~"
	separator = "~"
	// blockType names the format and its version.
	blockType = "effc-lease-v1+jwt"
	idSize    = 16

	// MaxSize is the length of the longest token.
	MaxSize = 1 << 20
	// MaxBlocks is the length of the longest chain.
	MaxBlocks = 32
)

// Grant is what one block says.
type Grant struct {
	// Contract is JSON, without handlers.
	Contract json.RawMessage `json:"contract"`
	// Holder says whom the block is meant for. It is a label: whoever has the token can use it.
	Holder string `json:"holder,omitempty"`
	// Expires is kept to the second, rounded down.
	Expires time.Time `json:"expires"`
}

// Block is a link of a lease's chain.
type Block struct {
	// ID is a hash of the block. Revoking it revokes every lease that has the block.
	ID string `json:"id"`
	Grant
}

// Lease is a token whose chain holds together. Whether to trust its issuer is up to the host.
type Lease struct {
	issuer ed25519.PublicKey
	blocks []Block
	signed []string
	next   ed25519.PrivateKey
}

type claims struct {
	jwt.RegisteredClaims
	Contract json.RawMessage `json:"contract"`
	// Previous is the ID of the block before.
	Previous string `json:"prev,omitempty"`
	NextKey  string `json:"next"`
}

// Issue starts a chain.
func Issue(issuer ed25519.PrivateKey, grant Grant) (*Lease, error) {
	return (&Lease{next: issuer}).Narrow(grant)
}

// Narrow makes a lease that allows only what both l and the grant allow, until the first of them expires.
func (l *Lease) Narrow(grant Grant) (*Lease, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	said := claims{Contract: grant.Contract, NextKey: hex.EncodeToString(public)}
	said.Subject, said.ExpiresAt = grant.Holder, jwt.NewNumericDate(grant.Expires)
	if len(l.blocks) == 0 {
		said.Issuer = hex.EncodeToString(publicHalf(l.next))
	} else {
		said.Previous = l.ID()
	}
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, said)
	token.Header["typ"] = blockType
	signed, err := token.SignedString(l.next)
	if err != nil {
		return nil, fmt.Errorf("cannot sign the lease: %w", err)
	}
	return Parse(join(append(slices.Clip(l.signed), signed), private))
}

func publicHalf(key ed25519.PrivateKey) ed25519.PublicKey {
	return ed25519.PublicKey(key[ed25519.SeedSize:])
}

func join(signed []string, next ed25519.PrivateKey) string {
	return prefix + strings.Join(signed, separator) + separator + base64.RawURLEncoding.EncodeToString(next.Seed())
}

// Token is the lease as one line of text. It is a credential.
func (l *Lease) Token() string { return join(l.signed, l.next) }

// String names the lease without giving it away.
func (l *Lease) String() string { return "lease " + l.ID() }

// ID is the ID of the last block, which no wider lease has.
func (l *Lease) ID() string { return l.blocks[len(l.blocks)-1].ID }

// Issuer is the key that signed the first block.
func (l *Lease) Issuer() ed25519.PublicKey { return slices.Clone(l.issuer) }

// Blocks lists the chain, from the issuer's block on.
func (l *Lease) Blocks() []Block { return slices.Clone(l.blocks) }

// Expires is when the first of the blocks does.
func (l *Lease) Expires() time.Time {
	return slices.MinFunc(l.blocks, func(a, b Block) int { return a.Expires.Compare(b.Expires) }).Expires
}

// IsToken reports whether text starts as a token does.
func IsToken(text string) bool { return strings.HasPrefix(trim(text), prefix) }

func trim(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")) }

// ErrAltered is the error for a token whose chain does not hold together.
var ErrAltered = errors.New("the lease was altered or cut short")

// Parse reads a token and checks each of its signatures. It does not look at the clock.
func Parse(token string) (*Lease, error) {
	chain, isToken := strings.CutPrefix(trim(token), prefix)
	parts := strings.SplitN(chain, separator, MaxBlocks+2)
	switch {
	case !isToken:
		return nil, errors.New("this is not a lease, which would start with " + prefix)
	case len(token) > MaxSize || len(parts) > MaxBlocks+1:
		return nil, fmt.Errorf("a lease can have at most %d blocks and %d KiB", MaxBlocks, MaxSize>>10)
	}
	l := new(Lease)
	var key ed25519.PublicKey
	for i, signed := range parts[:len(parts)-1] {
		var err error
		if key, err = l.addBlock(signed, key); err != nil {
			return nil, fmt.Errorf("%w: block %d: %w", ErrAltered, i+1, err)
		}
	}
	seed, err := base64.RawURLEncoding.Strict().DecodeString(parts[len(parts)-1])
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, ErrAltered
	}
	if l.next = ed25519.NewKeyFromSeed(seed); !publicHalf(l.next).Equal(key) {
		return nil, ErrAltered
	}
	return l, nil
}

// addBlock verifies a block with the key that the one before named, and returns the key that it names in turn.
func (l *Lease) addBlock(signed string, key ed25519.PublicKey) (ed25519.PublicKey, error) {
	var said claims
	token, err := jwt.ParseWithClaims(signed, &said, func(*jwt.Token) (_ any, err error) {
		if len(l.blocks) == 0 {
			l.issuer, err = parseKey(said.Issuer)
			key = l.issuer
		}
		return key, err
	}, jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithStrictDecoding(), jwt.WithoutClaimsValidation())
	switch {
	case err != nil:
		return nil, err
	case token.Header["typ"] != blockType || said.ExpiresAt == nil || len(said.Contract) == 0:
		return nil, errors.New("it is not a block of a lease")
	case len(l.blocks) > 0 && said.Previous != l.ID():
		return nil, errors.New("it belongs to another lease")
	}
	// The ID leaves the signature out, so that no other spelling of that escapes a revocation.
	hash := sha256.Sum256([]byte(signed[:strings.LastIndexByte(signed, '.')]))
	grant := Grant{Contract: said.Contract, Holder: said.Subject, Expires: said.ExpiresAt.UTC()}
	l.blocks, l.signed = append(l.blocks, Block{hex.EncodeToString(hash[:idSize]), grant}), append(l.signed, signed)
	return parseKey(said.NextKey)
}

func parseKey(digits string) (ed25519.PublicKey, error) {
	key, err := hex.DecodeString(digits)
	if err != nil || len(key) != ed25519.PublicKeySize {
		return nil, errors.New("a key is malformed")
	}
	return key, nil
}
