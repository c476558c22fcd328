package fs

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
)

// Places names the real files of a call, so that their labels are found through any mount or link.
func (h *Handler) Places(_ string, args json.RawMessage) (places []effects.Place) {
	var paths struct{ Path, From, To string }
	_ = json.Unmarshal(args, &paths) // a path that is missing names nothing
	for _, name := range []string{paths.Path, paths.From, paths.To} {
		for _, find := range []func(string) (place, error){h.locate, h.locateEntry} {
			p, err := find(name)
			if err != nil || p.Scratch {
				continue
			}
			if kept := p.kept(); !slices.ContainsFunc(places, func(other effects.Place) bool { return slices.Equal(other.Steps, kept.Steps) }) {
				places = append(places, kept)
			}
		}
	}
	return places
}

// kept ignores case on disk, as some file systems do.
func (p place) kept() effects.Place {
	root, name := fmt.Sprintf("memory %d", p.serial), p.name
	if p.disk != nil {
		root, name = "file", strings.ToLower(filepath.ToSlash(p.disk.hostPath(p.name)))
	}
	steps := slices.DeleteFunc(strings.Split(root+"/"+name, "/"), func(step string) bool { return step == "" || step == "." })
	return effects.Place{Steps: steps, Volatile: p.disk == nil, Fixed: !p.Write}
}
