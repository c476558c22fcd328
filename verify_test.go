package effc_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/testenv"
)

// A trusted builder signs each of these, so only the proof and the rebuild can tell that they are wrong.
func TestVerifyingAnArtifactTrustsNothingButItsSigner(t *testing.T) {
	host := newHost(t, answering(1))
	key, err := artifact.UserKey(testenv.StateDir())
	if err != nil {
		t.Fatal(err)
	}
	build := func(script string) artifact.Artifact {
		stored, err := compile(t, host, script).Artifact()
		built, openErr := artifact.Open(stored, []artifact.Signer{key.Signer()})
		if err := errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		return *built
	}
	honest, other := build(askProbe), build(askProbe+" + 1")
	for name, c := range map[string]struct {
		change func(*artifact.Artifact)
		want   string
	}{
		"unchanged":            {func(*artifact.Artifact) {}, ""},
		"another's binary":     {func(a *artifact.Artifact) { a.Binary = other.Binary }, "gives another binary"},
		"another's Go":         {func(a *artifact.Artifact) { a.Go = other.Go }, "gives another binary"},
		"a changed byte":       {func(a *artifact.Artifact) { a.Binary = bytes.Clone(a.Binary); a.Binary[len(a.Binary)/2] ^= 1 }, "gives another binary"},
		"a shorter binary":     {func(a *artifact.Artifact) { a.Binary = a.Binary[:len(a.Binary)-1] }, "gives another binary"},
		"Go that pays no fuel": {func(a *artifact.Artifact) { a.Go = slices.Concat(a.Go, []byte("func f() { for {} }")) }, "rule: fuel"},
		"a narrower manifest":  {func(a *artifact.Artifact) { a.Manifest = build("1").Manifest }, "rule: manifest"},
		"another Go":           {func(a *artifact.Artifact) { a.GoVersion = "go1.26.0-other" }, "EFFC_GO"},
		"another platform":     {func(a *artifact.Artifact) { a.Platform = "plan9/386" }, "plan9/386"},
	} {
		t.Run(name, func(t *testing.T) {
			changed := honest
			c.change(&changed)
			stored, err := changed.Sign(key)
			if err != nil {
				t.Fatal(err)
			}
			if manifest, err := host.VerifyArtifact(t.Context(), stored); c.want != "" {
				wantError(t, err, effc.StatusUnverified, c.want)
			} else if err != nil || !slices.Contains(manifest.Effects, "probe.ask") {
				t.Errorf("got %v, %v", manifest, err)
			}
		})
	}
}
