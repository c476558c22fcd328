package runner

import (
	"io"
	"os"
)

// leanLink carries the frames over two pipes that the guest inherits. They take half as long as a socket pair.
type leanLink struct {
	toGuest, fromGuest *os.File
	mail               mail
	// patient does without the mailbox. Watching it for a guest of low priority would be work at the host's own.
	patient bool
}

func (l *leanLink) prepare(_ []string, _ string) (environment []string, channel []*os.File, err error) {
	channel = make([]*os.File, 2)
	if channel[0], l.toGuest, err = blockingPipe(); err == nil {
		l.fromGuest, channel[1], err = blockingPipe()
	}
	return nil, channel, err
}

func (l *leanLink) connect(_, _ string, spool *os.File) (io.ReadWriter, error) {
	if !l.patient {
		l.mail.spool, l.mail.pipe = spool, l.fromGuest.Fd()
	}
	return l, nil
}

func (l *leanLink) Read(data []byte) (int, error) {
	if n := l.mail.take(data); n > 0 {
		return n, nil
	}
	n, err := l.fromGuest.Read(data)
	l.mail.receiver.Piped(n)
	return n, err
}

// Write must carry all that the guest is sent, which the mailbox counts.
func (l *leanLink) Write(data []byte) (int, error) {
	if l.mail.offer(data) {
		return len(data), nil
	}
	return l.toGuest.Write(data)
}

func (l *leanLink) close() {
	l.mail.close()
	closeFiles(l.toGuest, l.fromGuest)
}
