package runner

import "runtime"

const (
	// mostUnreaped bounds the guests of runs that have been killed and not yet waited for. Past it, a run waits for its own.
	mostUnreaped = 64
	// reapsLater is false where a program's binary cannot be removed until all its processes are gone.
	reapsLater = runtime.GOOS != "windows"
)

// dismiss kills a run's guest, of which nothing more is needed. It can then do nothing, so nobody has to wait for its end.
func (s *Supply) dismiss(g *guest) {
	g.kill()
	if reapsLater {
		select {
		case s.reapers <- struct{}{}:
			s.busy.Go(func() {
				g.discard()
				<-s.reapers
				s.refill()
			})
			return
		default:
		}
	}
	g.discard()
}

// retire ends a guest that has had no run.
func (s *Supply) retire(g *guest) {
	if reapsLater {
		s.busy.Go(g.discard)
	} else {
		g.discard()
	}
}
