package journal

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

// ErrDamaged says that a run's evidence is not as it was written.
var ErrDamaged = errors.New("the evidence is damaged")

const (
	// domain holds the version of the format. It starts each chain, and each statement that is signed.
	domain = "effc journal 1\x00"
	// saltSize keeps erased values from being guessed by their digest.
	saltSize = 16
)

// head is the end of a run's chain.
type head struct {
	run  string
	seq  int64
	hash []byte
}

func emptyChain(run string) head { return head{run: run, hash: hashOf([]byte(domain + run))} }

func hashOf(parts ...[]byte) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

func (h head) next(block Block) head {
	return head{h.run, h.seq + 1, hashOf(h.hash, block.Digest, block.Facts)}
}

func statement(hash []byte) []byte { return append([]byte(domain), hash...) }

// extend makes the signed block that follows the head.
func (h head) extend(events []Event, key ed25519.PrivateKey) (Block, head, error) {
	size := saltSize
	for i := range events {
		events[i].Size = len(events[i].Value)
		size += events[i].Size
	}
	payload := make([]byte, saltSize, size)
	rand.Read(payload)
	for i := range events {
		payload = append(payload, events[i].Value...)
	}
	facts, err := json.Marshal(events)
	block := Block{Run: h.run, Time: time.Now(), Facts: facts, Payload: payload, Digest: hashOf(payload)}
	next := h.next(block)
	block.Seq, block.Hash = next.seq, next.hash
	block.Seal = slices.Concat(key.Public().(ed25519.PublicKey), ed25519.Sign(key, statement(next.hash)))
	return block, next, err
}

// follow checks that blocks continue the chain, up to a head that a trusted key has signed.
func (h head) follow(blocks []Block, trusted []ed25519.PublicKey) (head, error) {
	if len(blocks) == 0 {
		return h, nil
	}
	for _, block := range blocks {
		switch h = h.next(block); {
		case block.Seq != h.seq:
			return h, h.damagedf("block %d is missing", h.seq)
		case !bytes.Equal(block.Hash, h.hash):
			return h, h.damagedf("block %d has been changed", h.seq)
		case len(block.Payload) > 0 && !bytes.Equal(hashOf(block.Payload), block.Digest):
			return h, h.damagedf("the values of block %d have been changed", h.seq)
		}
	}
	return h, h.checkSeal(blocks[len(blocks)-1].Seal, trusted)
}

func (h head) checkSeal(seal []byte, trusted []ed25519.PublicKey) error {
	if len(seal) != ed25519.PublicKeySize+ed25519.SignatureSize {
		return h.damagedf("block %d is not its signed head", h.seq)
	}
	signer := ed25519.PublicKey(seal[:ed25519.PublicKeySize])
	switch {
	case !ed25519.Verify(signer, statement(h.hash), seal[ed25519.PublicKeySize:]):
		return h.damagedf("the signature does not match block %d", h.seq)
	case !slices.ContainsFunc(trusted, func(key ed25519.PublicKey) bool { return key.Equal(signer) }):
		return h.damagedf("it is signed by the key %x, which is not trusted", []byte(signer))
	}
	return nil
}

func (h head) damagedf(format string, args ...any) error {
	return fmt.Errorf("run %s: %w: %s", h.run, ErrDamaged, fmt.Sprintf(format, args...))
}

// decode gives the events of blocks, with the values of those that have a payload.
func (h head) decode(blocks []Block) (events []Event, err error) {
	none := new(Detail)
	for _, block := range blocks {
		var decoded []Event
		if err := json.Unmarshal(block.Facts, &decoded); err != nil {
			return nil, h.damagedf("block %d cannot be read", block.Seq)
		}
		at := saltSize
		for _, event := range decoded {
			if event.Detail == nil {
				event.Detail = none
			}
			if len(block.Payload) > 0 {
				if event.Size < 0 || event.Size > len(block.Payload)-at {
					return nil, h.damagedf("block %d lacks values", block.Seq)
				}
				event.Value, at = slices.Clip(block.Payload[at:at+event.Size]), at+event.Size
			}
			events = append(events, event)
		}
	}
	return events, nil
}
