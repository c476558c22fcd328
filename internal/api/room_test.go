package api

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/web"
)

func TestARoleHasRoomOfItsOwn(t *testing.T) {
	s := &server{Config: Config{MaxBody: 10}}
	submitter, approver := access.Credential{Tenant: "a", Role: access.Submitter}, access.Credential{Tenant: "a", Role: access.Approver}
	send := func(who access.Credential, size int) (*place, error) {
		held, err := s.roomOf(who).enter(io.NopCloser(strings.NewReader(strings.Repeat("x", size))))
		if err == nil {
			if _, err = io.ReadAll(held); err != nil {
				held.leave()
			}
		}
		return held, err
	}
	for _, c := range []struct{ size, fit int }{{10, maxOpenBodies}, {0, maxOpenRequests}, {10, maxOpenBodies}} {
		var open []*place
		held, err := send(submitter, c.size)
		for ; err == nil; held, err = send(submitter, c.size) {
			open = append(open, held)
		}
		if len(open) != c.fit || web.ErrorOf(err).Status != http.StatusTooManyRequests {
			t.Errorf("%d requests of %d bytes fit, and then: %v", len(open), c.size, err)
		}
		if _, err := send(approver, c.size); err != nil {
			t.Errorf("an approver is kept out: %v", err)
		}
		for _, held := range open {
			held.leave()
		}
	}
}
