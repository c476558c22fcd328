package runner

import (
	"os"
	"sync"

	"github.com/effc/effc/guest/wire"
)

// mail is the host's end of a lean guest's mailboxes. It serves one reader and one writer at a time.
type mail struct {
	spool *os.File
	// pipe is the number of the file that the guest writes to.
	pipe     uintptr
	sender   wire.Sender
	receiver wire.Receiver
	reads    int

	// mapping keeps shared mapped while it is used: a handler may answer after its run has ended.
	mapping sync.RWMutex
	// shared is nil until the guest has made enough calls to be worth it.
	shared *wire.Spool
	closed bool
}

func (m *mail) take(into []byte) int {
	if m.reads++; m.reads == wire.FirstReads+1 {
		m.open()
	}
	m.mapping.RLock()
	defer m.mapping.RUnlock()
	if m.shared == nil {
		return 0
	}
	return m.receiver.Take(&m.shared.ToHost, m.pipe, into)
}

func (m *mail) offer(data []byte) bool {
	m.mapping.RLock()
	defer m.mapping.RUnlock()
	var box *wire.Mailbox
	if m.shared != nil {
		box = &m.shared.ToGuest
	}
	return m.sender.Offer(box, data)
}

func (m *mail) open() {
	m.mapping.Lock()
	defer m.mapping.Unlock()
	if !m.closed && m.spool != nil {
		m.shared = mapSpool(m.spool)
	}
}

func (m *mail) close() {
	m.mapping.Lock()
	defer m.mapping.Unlock()
	if m.shared != nil {
		unmapSpool(m.shared)
	}
	m.shared, m.closed = nil, true
}
