// Package artifact holds a built script, and its signed stored form.
//
// A binary cannot be checked the way its Go source can, so whoever runs an artifact trusts its builder. The stored
// form carries everything that went into the binary under one signature. docs/artifacts.md gives the layout.
package artifact

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"runtime"

	"github.com/effc/effc/effects"
)

// Shape is the way that a script is linked to its host.
type Shape string

// The link shapes.
const (
	// Lean speaks binary frames over an inherited channel, and holds no network code.
	Lean Shape = "lean"
	// Portable is served by go-plugin over net/rpc.
	Portable Shape = "portable"
)

// ThisPlatform is the platform whose artifacts this process can run.
const ThisPlatform = runtime.GOOS + "/" + runtime.GOARCH

// Source is one file of a script.
type Source struct {
	Name string
	Text []byte
}

// Artifact is a built script. It comes from the toolchain or from Open, and is not changed afterwards.
type Artifact struct {
	Sources []Source
	// Go is the verified source that Binary was compiled from.
	Go       []byte
	Manifest *effects.Manifest
	Shape    Shape
	// Platform is the GOOS/GOARCH of Binary.
	Platform string
	// GoVersion is the release of Go that built Binary.
	GoVersion string
	Binary    []byte

	// body is what the artifact was decoded from, if anything.
	body []byte
}

// Digest identifies the contents of the artifact, whoever signs them. It hashes them on each call.
func (a *Artifact) Digest() (string, error) {
	pieces, err := a.pieces()
	hash := sha256.New()
	for _, piece := range pieces {
		hash.Write(piece)
	}
	sum := hash.Sum(nil)
	return hex.EncodeToString(sum), err
}

// Runnable returns an error if the artifact was built for another platform.
func (a *Artifact) Runnable() error {
	if a.Platform != ThisPlatform {
		return fmt.Errorf("the artifact was built for %q, and this machine is %s: build it again here", a.Platform, ThisPlatform)
	}
	return nil
}
