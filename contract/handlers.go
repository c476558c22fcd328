package contract

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/effc/effc/effects"
)

// handlerEntry is `effect: {kind: settings}`.
type handlerEntry struct{ effect, kind, settings node }

func (c *Contract) readHandler(effect, value node) error {
	var entries []handlerEntry
	err := value.eachMember(func(kind, settings node) error {
		entries = append(entries, handlerEntry{effect, kind, settings})
		return nil
	})
	if err != nil || len(entries) != 1 {
		return effect.errorf("the effect %.80q needs exactly one handler", effect.Value).
			hint("write its kind and then its settings, as in {fs: {mounts: {/data: {path: ./data}}}}")
	}
	c.handlers = append(c.handlers, entries...)
	return nil
}

// HasHandlers reports whether the contract has entries under `handlers`.
func (c *Contract) HasHandlers() bool { return len(c.handlers) > 0 }

// LockFile is where `effc lock` pins the operations that the contract's handlers import.
func (c *Contract) LockFile() string { return c.file + ".lock" }

// Provide makes each handler that the contract names, with the provider of its kind, and gives it to accept. No
// handler may reach the protected paths, the contract itself, or the files of its secrets. The contract's policy
// scrubs each secret that a provider reads.
func (c *Contract) Provide(providers map[string]effects.Provider, protected []string, accept func(effects.Handler) error) error {
	protected = append(slices.Clip(protected), c.file, c.LockFile())
	for _, entry := range c.handlers {
		protected = append(protected, entry.settings.secretFiles()...)
	}
	for _, entry := range c.handlers {
		provide := providers[entry.kind.Value]
		if provide == nil {
			return missingProvider(entry.kind, providers)
		}
		settings := entry.settings.withSecrets(c.secrets)
		handler, err := provide(effects.Setup{
			Effect: entry.effect.Value, Settings: settings, Protected: protected, Lock: c.LockFile(), Secrets: c.secrets,
			Inert: c.root.origin.inert,
		})
		if err == nil {
			err = accept(handler)
		}
		if placed := (*Error)(nil); errors.As(err, &placed) {
			return c.secrets.Error(err)
		} else if err != nil {
			return entry.effect.errorf("%s", c.secrets.Text(err.Error()))
		}
	}
	return nil
}

// handlersDigest covers the handlers' settings, and the directory that their paths start from. Of a secret it covers
// only where that is kept, so a digest neither betrays one nor changes when one is replaced.
func (c *Contract) handlersDigest() string {
	if !c.HasHandlers() {
		return ""
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", c.root.origin.dir)
	_, handlers, _ := c.root.member("handlers")
	handlers.withSecrets(c.secrets).fingerprint(hash)
	return hex.EncodeToString(hash.Sum(nil))
}

func (n node) fingerprint(w io.Writer) {
	fmt.Fprintf(w, "%s %d %q\n", n.ShortTag(), len(n.Content), n.origin.secrets.Text(n.Value))
	for i := range n.Content {
		n.child(i).fingerprint(w)
	}
}

func missingProvider(kind node, providers map[string]effects.Provider) error {
	return kind.errorf("this host has no handler of the kind %.80q", kind.Value).
		hint(suggest(kind.Value, slices.Sorted(maps.Keys(providers))) + " (a Go host adds kinds with effc.WithProvider)")
}
