package artifact

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/effc/effc/effects"
)

// lengthSize is the size of the number that precedes each section.
const lengthSize = 8

// description is the first section of a body. The others are the Go source, the binary, and the script's files.
type description struct {
	Shape     Shape             `json:"shape"`
	Platform  string            `json:"platform"`
	GoVersion string            `json:"go_version"`
	Sources   []string          `json:"sources"`
	Manifest  *effects.Manifest `json:"manifest"`
}

const fixedSections = 3

// Marshal encodes the artifact without a signature, for a store that authenticates what it holds.
// The result must not be changed.
func (a *Artifact) Marshal() ([]byte, error) {
	if a.encodesAs(a.body) {
		return a.body, nil
	}
	return a.appendBody(nil)
}

// encodesAs takes no time over sections that lie in the body itself, where copying them would take a millisecond.
func (a *Artifact) encodesAs(body []byte) bool {
	pieces, err := a.pieces()
	for _, piece := range pieces {
		var found bool
		if body, found = bytes.CutPrefix(body, piece); !found {
			return false
		}
	}
	return err == nil && len(body) == 0
}

func (a *Artifact) appendBody(data []byte) ([]byte, error) {
	pieces, err := a.pieces()
	return slices.Concat(append([][]byte{data}, pieces...)...), err
}

// pieces are the body in order: each section after its length.
func (a *Artifact) pieces() (pieces [][]byte, err error) {
	about := description{Shape: a.Shape, Platform: a.Platform, GoVersion: a.GoVersion, Manifest: a.Manifest}
	sections := [][]byte{nil, a.Go, a.Binary}
	for _, source := range a.Sources {
		about.Sources = append(about.Sources, source.Name)
		sections = append(sections, source.Text)
	}
	if sections[0], err = json.Marshal(about); err != nil {
		return nil, fmt.Errorf("encoding the artifact's manifest: %w", err)
	}
	for _, section := range sections {
		pieces = append(pieces, binary.BigEndian.AppendUint64(nil, uint64(len(section))), section)
	}
	return pieces, nil
}

// Unmarshal decodes what Marshal wrote. The caller has authenticated the bytes, which the result goes on using.
func Unmarshal(body []byte) (*Artifact, error) {
	sections, ok := splitSections(body)
	if !ok || len(sections) < fixedSections {
		return nil, fmt.Errorf("%w: its sections do not add up", ErrDamaged)
	}
	var about description
	if err := json.Unmarshal(sections[0], &about); err != nil || about.Manifest == nil ||
		len(about.Sources) != len(sections)-fixedSections {
		return nil, fmt.Errorf("%w: its description cannot be read", ErrDamaged)
	}
	if about.Shape != Lean && about.Shape != Portable {
		return nil, fmt.Errorf("%w: it has the link shape %q", ErrVersion, about.Shape)
	}
	if about.Manifest.Version != effects.ManifestVersion {
		return nil, fmt.Errorf("%w: its manifest has version %d, not %d", ErrVersion, about.Manifest.Version, effects.ManifestVersion)
	}
	a := &Artifact{
		Go: sections[1], Binary: sections[2], body: body[:len(body):len(body)],
		Manifest: about.Manifest, Shape: about.Shape, Platform: about.Platform, GoVersion: about.GoVersion,
	}
	for i, name := range about.Sources {
		a.Sources = append(a.Sources, Source{Name: name, Text: sections[fixedSections+i]})
	}
	return a, nil
}

func splitSections(body []byte) (sections [][]byte, ok bool) {
	for len(body) >= lengthSize {
		length, rest := binary.BigEndian.Uint64(body), body[lengthSize:]
		if length > uint64(len(rest)) {
			return nil, false
		}
		sections, body = append(sections, rest[:length:length]), rest[length:]
	}
	return sections, len(body) == 0
}
