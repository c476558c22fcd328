package contract

import (
	"os"
	"path/filepath"
)

// In gives the path of the contract that tools assume for the scripts in a directory, or else nothing.
func In(dir string) string {
	for _, name := range []string{"effc.yaml", "effc.yml", "effc.json", "contract.yaml", "contract.yml", "contract.json"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}
