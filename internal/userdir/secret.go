package userdir

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// ErrBadSecret means that a secret's file exists and must not be used.
var ErrBadSecret = errors.New("unusable key")

// ReadSecret reads a secret of the given size in bytes. It refuses a file that other users can read or write.
func ReadSecret(path string, size int) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("%w: %s is open to other users; run chmod 600 on it, or delete it to get a new one", ErrBadSecret, path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	secret, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(secret) != size {
		return nil, fmt.Errorf("%w: %s is damaged; restore it, or delete it to get a new one", ErrBadSecret, path)
	}
	return secret, nil
}

// EnsureSecret is ReadSecret, but first stores what generate returns if there is no file.
// Processes that race to create the file all get the same secret.
func EnsureSecret(path string, size int, generate func() []byte) ([]byte, error) {
	secret, err := ReadSecret(path, size)
	if !errors.Is(err, fs.ErrNotExist) {
		return secret, err
	}
	if err := CreateOnce(path, func() error { return createSecret(path, generate) }); err != nil {
		return nil, fmt.Errorf("creating the key %s: %w", path, err)
	}
	return ReadSecret(path, size)
}

func createSecret(path string, generate func() []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), "new-key-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(hex.EncodeToString(generate()) + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
