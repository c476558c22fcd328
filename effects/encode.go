package effects

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// JSONLine encodes a value as one line, with its line break. Unlike json.Marshal it does not escape <, > and &, so a
// script's own JSON stays as it was.
func JSONLine(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}

// digestOf identifies plain data by its JSON.
func digestOf(value any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value) // plain data always encodes
	return "sha256:" + hex.EncodeToString(hash.Sum(nil))
}
