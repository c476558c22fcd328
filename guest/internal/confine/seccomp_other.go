//go:build !linux || !(amd64 || arm64)

package confine

func filterSystemCalls() error { return nil }
