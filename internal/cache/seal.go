package cache

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"os"
)

// derive gives bytes that only a holder of the secret can compute, and that differ for each purpose and entry.
func (c *Cache) derive(purpose string, key Key) []byte {
	mac := hmac.New(sha256.New, c.secret)
	mac.Write(key[:])
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// sealer is AES-GCM with nothing to encrypt, which is GMAC. Checking the seal is most of the cost of a hit, and this
// is several times as fast as a hash.
func (c *Cache) sealer(purpose string, key Key) (cipher.AEAD, error) {
	block, err := aes.NewCipher(c.derive(purpose, key))
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (c *Cache) writeSealed(path string, key Key, data []byte) error {
	sealer, err := c.sealer("seal", key)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, dataErr := file.Write(data)
	_, sealErr := file.Write(sealer.Seal(nil, nil, nil, data))
	return errors.Join(dataErr, sealErr, file.Close())
}

func (c *Cache) readSealed(path string, key Key) ([]byte, bool) {
	sealer, err := c.sealer("seal", key)
	if err != nil {
		return nil, false
	}
	stored, err := os.ReadFile(path)
	end := len(stored) - sealer.Overhead()
	if err != nil || end < 0 {
		return nil, false
	}
	if _, err := sealer.Open(nil, nil, stored[end:], stored[:end]); err != nil {
		return nil, false
	}
	return stored[:end:end], true
}
