// Package digest is the part of the runtime that hashes bytes. Only a script that uses it links it.
package digest

import (
	"crypto/sha256"

	"github.com/effc/effc/guest"
)

// SHA256 is the digest of a ByteArray.
func SHA256(array *guest.List) *guest.List {
	guest.Pay(sha256.BlockSize + guest.ListSize(array))
	sum := sha256.Sum256(guest.ByteArrayBytes(array))
	return guest.NewByteArray(sum[:])
}
