// Package userdir locates the directories that effc keeps for each user, and keeps secrets in them.
package userdir

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Cache is where rebuildable files are kept: EFFC_CACHE_DIR, or else the platform's per-user cache.
func Cache() (string, error) { return locate("EFFC_CACHE_DIR", os.UserCacheDir) }

// State is where the signing key and other lasting files are kept: EFFC_STATE_DIR, or else a per-user default.
func State() (string, error) { return locate("EFFC_STATE_DIR", stateHome) }

// Config holds what belongs to the user whichever cache and state are chosen. EFFC_CONFIG_DIR overrides it.
func Config() (string, error) { return locate("EFFC_CONFIG_DIR", os.UserConfigDir) }

func locate(variable string, parent func() (string, error)) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := parent()
	if err != nil {
		return "", fmt.Errorf("%w: set %s to a directory that effc may write", err, variable)
	}
	return filepath.Join(dir, "effc"), nil
}

func stateHome() (string, error) {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return os.UserConfigDir()
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}
