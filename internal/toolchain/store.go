package toolchain

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/dustin/go-humanize"

	"github.com/effc/effc/internal/cache"
	"github.com/effc/effc/internal/userdir"
)

const (
	secretFile = "cache.key"
	secretSize = 32

	sizeVariable     = "EFFC_CACHE_SIZE"
	defaultCacheSize = 1 << 30
	maxCacheSize     = 1 << 50
)

func openCache(options Options) (*cache.Cache, error) {
	limit, err := cacheSize()
	if err != nil {
		return nil, err
	}
	secret, err := cacheSecret(options)
	if err != nil {
		return nil, err
	}
	dir, err := chosen(options.CacheDir, userdir.Cache)
	if err != nil {
		return nil, err
	}
	store, err := cache.Open(dir, secret, limit)
	if err != nil {
		return nil, fmt.Errorf("opening the cache: %w; set EFFC_CACHE_DIR to a directory of your own", err)
	}
	return store, nil
}

func cacheSize() (int64, error) {
	text := os.Getenv(sizeVariable)
	if text == "" {
		return defaultCacheSize, nil
	}
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, which is not a size such as 500MiB", sizeVariable, text)
	}
	return int64(min(size, maxCacheSize)), nil
}

// cacheSecret belongs to the user and not to a state directory, so that all of the user's states share one cache.
// An account without a home keeps it with its state.
func cacheSecret(options Options) ([]byte, error) {
	secret, configErr := secretIn(chosen(options.ConfigDir, userdir.Config))
	if configErr == nil || errors.Is(configErr, userdir.ErrBadSecret) {
		return secret, configErr
	}
	secret, err := secretIn(chosen(options.StateDir, userdir.State))
	if err != nil {
		return nil, fmt.Errorf("%w; set EFFC_CONFIG_DIR to a directory of your own", configErr)
	}
	return secret, nil
}

func secretIn(dir string, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return userdir.EnsureSecret(filepath.Join(dir, secretFile), secretSize, func() []byte {
		secret := make([]byte, secretSize)
		rand.Read(secret)
		return secret
	})
}

func chosen(dir string, standard func() (string, error)) (string, error) {
	if dir == "" {
		return standard()
	}
	return filepath.Abs(dir)
}

// programIdentity changes whenever the compiler or the embedded runtime does. Hashing the whole executable would cost
// more than running a script; its first pages hold the build ID, which is Go's own hash of it.
func programIdentity() ([]byte, error) {
	const headSize = 32 << 10
	file, err := openExecutable()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	head := make([]byte, headSize)
	if _, err := io.ReadFull(file, head); err != nil {
		return nil, err
	}
	identity := cache.KeyOf(head, fmt.Append(nil, info.Size(), info.ModTime().UnixNano()))
	return identity[:], nil
}

func openExecutable() (*os.File, error) {
	if runtime.GOOS == "linux" {
		// This is the running program even after an upgrade has replaced its file.
		return os.Open("/proc/self/exe")
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}
