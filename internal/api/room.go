package api

import (
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/effc/effc/internal/access"
	"github.com/effc/effc/internal/web"
)

// One tenant's role may have this many requests open, and bodies of this many times the largest.
const maxOpenRequests, maxOpenBodies = 2048, 8

// room bounds what requests hold before and after a quota counts them: while they are read, and while they wait. Each
// role has its own, so that submitters cannot keep approvers out.
type room struct{ requests, bytes *semaphore.Weighted }

func (s *server) roomOf(who access.Credential) *room {
	key := [2]string{who.Tenant, string(who.Role)}
	found, known := s.rooms.Load(key)
	if !known {
		found, _ = s.rooms.LoadOrStore(key, &room{semaphore.NewWeighted(maxOpenRequests), semaphore.NewWeighted(maxOpenBodies * s.MaxBody)})
	}
	return found.(*room)
}

func crowded(what string) error {
	return &web.Error{Status: http.StatusTooManyRequests, Code: "busy", Message: "the tenant has too many " + what, RetryAfter: time.Second}
}

// place is a request's body, which takes room as it is read.
type place struct {
	io.ReadCloser
	room  *room
	bytes int64
}

func (r *room) enter(body io.ReadCloser) (*place, error) {
	if !r.requests.TryAcquire(1) {
		return nil, crowded("requests open")
	}
	return &place{ReadCloser: body, room: r}, nil
}

func (p *place) Read(buffer []byte) (int, error) {
	read, err := p.ReadCloser.Read(buffer)
	if !p.room.bytes.TryAcquire(int64(read)) {
		return 0, crowded("bytes in its open requests")
	}
	p.bytes += int64(read)
	return read, err
}

func (p *place) leave() {
	p.room.bytes.Release(p.bytes)
	p.room.requests.Release(1)
}
