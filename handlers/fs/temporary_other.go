//go:build !linux

package fs

import "os"

func (*disk) stageUnnamed(string, os.FileMode, func(*os.File) error) (staged bool) { return false }
