package artifact

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/tamper"
)

func sample() *Artifact {
	return &Artifact{
		Sources: []Source{{"café.effc", []byte("println(1)\r\n")}, {"empty.effc", []byte{}}},
		Go:      []byte("package main\n"), Binary: []byte("\x7fELF\x00\xff"),
		Manifest: &effects.Manifest{Version: effects.ManifestVersion, Effects: []string{"crm.get"}, Entries: []effects.Entry{{Name: "main"}}},
		Shape:    Lean, Platform: ThisPlatform, GoVersion: "go1.26.0",
	}
}

func keyIn(t *testing.T, stateDir string) *Key {
	t.Helper()
	key, err := UserKey(stateDir)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

// signed returns the stored form under a new key, and that key's signer.
func signed(t *testing.T, a *Artifact) ([]byte, []Signer) {
	t.Helper()
	key := keyIn(t, t.TempDir())
	data, err := a.Sign(key)
	if err != nil {
		t.Fatal(err)
	}
	return data, []Signer{key.Signer()}
}

func TestOpenGivesWhatWasSigned(t *testing.T) {
	data, trusted := signed(t, sample())
	opened, err := Open(data, trusted)
	want := sample()
	want.body, _ = want.Marshal()
	if err != nil || !reflect.DeepEqual(opened, want) {
		t.Fatalf("got %+v, %v", opened, err)
	}
	opened.Binary, want.Binary, want.body = []byte("another"), []byte("another"), nil
	got, _ := opened.Marshal()
	if fresh, _ := want.Marshal(); string(got) != string(fresh) {
		t.Error("an artifact was encoded as it was before a change")
	}
}

func TestEveryByteIsCovered(t *testing.T) {
	key, another := keyIn(t, t.TempDir()), sample()
	another.Binary = bytes.Repeat([]byte{'x'}, len(another.Binary))
	data, err := sample().Sign(key)
	other, otherErr := another.Sign(key)
	if err := errors.Join(err, otherErr); err != nil {
		t.Fatal(err)
	}
	for name, changed := range tamper.Changes(data, other) {
		if _, err := Open(changed, []Signer{key.Signer()}); !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNotArtifact) && !errors.Is(err, ErrVersion) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	data, trusted := signed(t, sample())
	foreign, stranger := signed(t, sample())
	later := bytes.Clone(data)
	binary.BigEndian.PutUint32(later[versionAt:], FormatVersion+1)
	for name, c := range map[string]struct {
		data    []byte
		want    error
		mention string
	}{
		"a script":                  {[]byte("println(1)"), ErrNotArtifact, ""},
		"a wider manifest":          {bytes.Replace(data, []byte("crm.get"), []byte("crm.put"), 1), ErrDamaged, "signature"},
		"bytes after the end":       {slices.Concat(data, []byte("xy")), ErrDamaged, "2 bytes follow"},
		"copied as text":            {bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), ErrDamaged, "as text"},
		"a later format":            {later, ErrVersion, "build it again"},
		"a stranger's":              {foreign, ErrUntrusted, stranger[0].String()},
		"a stranger's, in our name": {bytes.Replace(foreign, stranger[0][:], trusted[0][:], 1), ErrDamaged, "signature"},
	} {
		if _, err := Open(c.data, trusted); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.mention) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTrustedSignerOfAnotherVersion(t *testing.T) {
	newShape, newManifest := sample(), sample()
	newShape.Shape = "wasm"
	newManifest.Manifest.Version++
	for _, a := range []*Artifact{newShape, newManifest} {
		if _, err := Open(signed(t, a)); !errors.Is(err, ErrVersion) {
			t.Error(err)
		}
	}
}

func TestUnmarshalRefusesEveryPrefix(t *testing.T) {
	body, _ := sample().Marshal()
	for i := range body {
		if _, err := Unmarshal(body[:i]); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut to %d bytes: %v", i, err)
		}
	}
}

func TestAnotherPlatformIsNotRunnable(t *testing.T) {
	elsewhere := sample()
	elsewhere.Platform = "plan9/arm"
	if sample().Runnable() != nil || elsewhere.Runnable() == nil {
		t.Error("only this platform's artifacts are runnable")
	}
}

func TestRacersGetOneKey(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	signers := make([]Signer, 8)
	var racers sync.WaitGroup
	for i := range signers {
		racers.Go(func() {
			if key, err := UserKey(dir); err == nil {
				signers[i] = key.Signer()
			}
		})
	}
	racers.Wait()
	if want := []Signer{keyIn(t, dir).Signer()}; !slices.Equal(slices.Compact(signers), want) {
		t.Errorf("got %v", signers)
	}
}

func TestUnsafeKeysAreRefused(t *testing.T) {
	for mention, spoil := range map[string]func(string) error{
		"chmod 600": func(path string) error { return os.Chmod(path, 0o644) },
		"damaged":   func(path string) error { return os.Truncate(path, 10) },
	} {
		if runtime.GOOS == "windows" && mention == "chmod 600" {
			continue
		}
		dir := t.TempDir()
		keyIn(t, dir)
		if err := spoil(filepath.Join(dir, keyFile)); err != nil {
			t.Fatal(err)
		}
		if _, err := UserKey(dir); err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("%s: %v", mention, err)
		}
	}
}

func TestTrustedSigners(t *testing.T) {
	dir, colleague := t.TempDir(), keyIn(t, t.TempDir()).Signer()
	if trusted, err := TrustedSigners(dir); len(trusted) != 0 || err != nil {
		t.Errorf("an empty state trusts %v, %v", trusted, err)
	}
	own := keyIn(t, dir).Signer()
	listing := func(text string) ([]Signer, error) {
		if err := os.WriteFile(filepath.Join(dir, trustFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return TrustedSigners(dir)
	}
	trusted, err := listing("\ufeff# builders\r\n\r\n\t" + colleague.String() + " # Zoë\r\n")
	if err != nil || !slices.Equal(trusted, []Signer{colleague, own}) {
		t.Errorf("got %v, %v", trusted, err)
	}
	if _, err := listing("\ned25519:abc\n"); err == nil || !strings.Contains(err.Error(), trustFile+":2:") {
		t.Errorf("a bad line gave %v", err)
	}
}
