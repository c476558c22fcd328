package lease

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc/internal/tamper"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// chain issues a lease and narrows it, once for each lifetime.
func chain(t *testing.T, lifetimes ...time.Duration) (leases []*Lease) {
	t.Helper()
	last := &Lease{next: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	for _, lifetime := range lifetimes {
		var err error
		if last, err = last.Narrow(Grant{Contract: json.RawMessage(`{"allow":{}}`), Holder: "Zoë", Expires: noon.Add(lifetime)}); err != nil {
			t.Fatal(err)
		}
		leases = append(leases, last)
	}
	return leases
}

func TestATokenSurvivesBeingSaved(t *testing.T) {
	made := chain(t, time.Hour, time.Minute, 2*time.Hour)[2]
	read, err := Parse("\ufeff" + made.Token() + "\r\n")
	if err != nil || read.ID() != made.ID() || len(read.Blocks()) != 3 || read.Blocks()[1].Holder != "Zoë" {
		t.Fatalf("got %v, %v", read, err)
	}
	if !read.Expires().Equal(noon.Add(time.Minute)) {
		t.Errorf("a later block moved the expiry to %v", read.Expires())
	}
}

func TestNoCharacterCanChange(t *testing.T) {
	ours, theirs := chain(t, time.Hour, time.Hour)[1].Token(), chain(t, time.Hour, time.Minute)[1].Token()
	for name, changed := range tamper.Changes([]byte(ours), []byte(theirs)) {
		if _, err := Parse(string(changed)); err == nil {
			t.Errorf("accepted a token %s", name)
		}
	}
}

func TestBlocksCannotBeRearranged(t *testing.T) {
	ours, theirs := chain(t, time.Hour, time.Hour, time.Hour)[2], chain(t, time.Hour, time.Hour)[1]
	a, b, c := ours.signed[0], ours.signed[1], ours.signed[2]
	for name, token := range map[string]string{
		"without the last":   join([]string{a, b}, ours.next),
		"without the middle": join([]string{a, c}, ours.next),
		"without the first":  join([]string{b, c}, ours.next),
		"without any":        join(nil, ours.next),
		"swapped":            join([]string{a, c, b}, ours.next),
		"another's block":    join([]string{a, theirs.signed[1]}, theirs.next),
		"without the key":    prefix + a,
	} {
		if _, err := Parse(token); !errors.Is(err, ErrAltered) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAChainHasAnEnd(t *testing.T) {
	longest := chain(t, make([]time.Duration, MaxBlocks)...)[MaxBlocks-1]
	if _, err := longest.Narrow(longest.blocks[0].Grant); err == nil || !strings.Contains(err.Error(), "at most") {
		t.Errorf("got %v", err)
	}
}

func TestRevokingEndsNarrowingsAndNothingWider(t *testing.T) {
	revocations := Revocations(filepath.Join(t.TempDir(), "revoked"))
	leases := chain(t, time.Hour, time.Hour, time.Hour)
	if err := revocations.Revoke(strings.ToUpper(leases[1].ID())); err != nil {
		t.Fatal(err)
	}
	for i, l := range leases {
		if err := revocations.Check(l, noon); (err == nil) != (i == 0) {
			t.Errorf("lease %d: got %v", i, err)
		}
	}
	if err := revocations.Check(leases[0], noon.Add(time.Hour)); err == nil || !strings.Contains(err.Error(), "expired") {
		t.Errorf("got %v", err)
	}
	if revocations.Revoke("../key") == nil {
		t.Error("took a path for an id")
	}
}

func TestUnreadableRevocationsFailClosed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "revoked")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Lstat(filepath.Join(file, "id")); errors.Is(err, os.ErrNotExist) {
		t.Skip("this system does not tell a file from a missing directory")
	}
	if Revocations(file).Check(chain(t, time.Hour)[0], noon) == nil {
		t.Error("the lease is in force")
	}
}
