package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/effc/effc/internal/priority"
)

var aRun = Need{Kind: Run}

// stoppedMachine has a clock that only the test moves.
func stoppedMachine(runs int) (m *Machine, advance func(time.Duration)) {
	now := time.Unix(0, 0)
	m = NewMachine(Places{Run: runs}, 100)
	m.now = func() time.Time { return now }
	return m, func(by time.Duration) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		now = now.Add(by)
	}
}

// request asks without waiting.
func request(t *testing.T, a *Account, need Need, within *Ticket) *Ticket {
	t.Helper()
	ticket, _, err := a.ask(need, within)
	if err != nil {
		t.Fatal(err)
	}
	return ticket
}

func given(ticket *Ticket) bool {
	ticket.account.machine.mutex.Lock()
	defer ticket.account.machine.mutex.Unlock()
	return ticket.live()
}

func wantGiven(t *testing.T, want string, tickets ...*Ticket) {
	t.Helper()
	got := ""
	for _, ticket := range tickets {
		got += map[bool]string{true: "+", false: "-"}[given(ticket)]
	}
	if got != want {
		t.Fatalf("the tickets are %s, not %s", got, want)
	}
}

func wantRefusal(t *testing.T, a *Account, need Need, within *Ticket, limit string) *Refusal {
	t.Helper()
	_, _, err := a.ask(need, within)
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok || refusal.Limit != limit || refusal.RetryAfter <= 0 {
		t.Fatalf("got %v, not a refusal for %s", err, limit)
	}
	return refusal
}

func TestQueuesAreBounded(t *testing.T) {
	m, _ := stoppedMachine(0)
	m.queue = 3
	limits := Limits{Places: Places{Run: 1}, Queue: 2}
	a, b := m.NewAccount("a", limits), m.NewAccount("b", limits)
	first, second, third := request(t, a, aRun, nil), request(t, a, aRun, nil), request(t, a, aRun, nil)
	_ = wantRefusal(t, a, aRun, nil, "runs")
	wantGiven(t, "+-", request(t, b, aRun, nil), request(t, b, aRun, nil))
	_ = wantRefusal(t, b, aRun, nil, "machine")
	first.Release(0)
	wantGiven(t, "+-", second, third)
	if usage := a.Usage(); usage.Refused != 1 || usage.Started[Run] != 2 || usage.Waiting[Run] != 1 || usage.Active[Run] != 1 {
		t.Errorf("got %+v", usage)
	}
}

func TestHigherClassesGoFirstAndTenantsOfOneClassTakeTurns(t *testing.T) {
	m, _ := stoppedMachine(1)
	running := request(t, m.NewAccount("first", Limits{}), aRun, nil)
	var waiting []*Ticket
	for _, tenant := range []struct {
		name  string
		class priority.Class
		runs  int
	}{{"l", priority.Low, 1}, {"a", priority.Normal, 4}, {"b", priority.Normal, 2}, {"H", priority.High, 2}} {
		a := m.NewAccount(tenant.name, Limits{Class: tenant.class, Queue: 9})
		for range tenant.runs {
			waiting = append(waiting, request(t, a, aRun, nil))
		}
	}
	order := ""
	for range waiting {
		running.Release(0)
		running = waiting[slices.IndexFunc(waiting, given)]
		order += running.account.name
	}
	if order != "HHababaal" && order != "HHbabaaal" {
		t.Errorf("the order was %s", order)
	}
}

func TestLowerClassesLeavePlacesFree(t *testing.T) {
	m, _ := stoppedMachine(8)
	for rise, want := range []int{4, 2, 2} {
		a := m.NewAccount("", Limits{Class: priority.Low - priority.Class(rise), Queue: 9})
		for range 8 {
			request(t, a, aRun, nil)
		}
		if got := a.Usage().Active[Run]; got != want {
			t.Errorf("%s has %d places, not %d", a.limits.Class, got, want)
		}
	}
}

func TestChildrenBorrowTheirParentsPlace(t *testing.T) {
	m, _ := stoppedMachine(1)
	a := m.NewAccount("a", Limits{Places: Places{Run: 1}, Queue: 1})
	parent := request(t, a, aRun, nil)
	stranger := request(t, a, aRun, nil)
	child, sibling := request(t, a, aRun, parent), request(t, a, aRun, parent)
	grandchild := request(t, a, aRun, child)
	guest := request(t, m.NewAccount("b", Limits{}), aRun, child)
	wantGiven(t, "-+-++", stranger, child, sibling, grandchild, guest)
	guest.Release(0)
	child.Release(0)
	wantGiven(t, "--", stranger, sibling)
	grandchild.Release(0)
	parent.Release(0)
	wantGiven(t, "-+", stranger, sibling)
	sibling.Release(0)
	wantGiven(t, "+", stranger)
}

func TestFuelIsPromisedSpentAndComesBack(t *testing.T) {
	m, advance := stoppedMachine(0)
	a := m.NewAccount("a", Limits{Fuel: 1000, Period: time.Minute, Queue: 9})
	need := Need{Kind: Run, Fuel: 600}
	first, second, third := request(t, a, need, nil), request(t, a, need, nil), request(t, a, need, nil)
	wantGiven(t, "++-", first, second, third)
	first.Release(10)
	wantGiven(t, "+", third)
	second.Release(600)
	third.Release(600)
	wait := wantRefusal(t, a, need, nil, "fuel").RetryAfter
	if wait.Round(time.Millisecond) != 220*time.Minute/1000 {
		t.Errorf("the wait is %s", wait)
	}
	a.SetLimits(Limits{Fuel: 1000, Period: time.Minute, Queue: 8})
	advance(wait - time.Millisecond)
	_ = wantRefusal(t, a, need, nil, "fuel")
	advance(2 * time.Millisecond)
	wantGiven(t, "+", request(t, a, need, nil))
}

func TestAcceptedWorkWaitsOutADebt(t *testing.T) {
	a := NewMachine(Places{}, 9).NewAccount("a", Limits{Fuel: 1000, Period: 20 * time.Millisecond, Queue: 1})
	need := Need{Kind: Run, Fuel: 1000}
	first := request(t, a, need, nil)
	need.Accepted = func() { first.Release(2000) }
	if _, err := a.Admit(t.Context(), need); err != nil {
		t.Error(err)
	}
}

func TestAnAbandonedCompileKeepsItsPlaceAndIsCharged(t *testing.T) {
	m, advance := stoppedMachine(0)
	a := m.NewAccount("a", Limits{Places: Places{Compile: 1}, CompileTime: time.Second, Period: time.Minute})
	need := Need{Kind: Compile}
	ticket := request(t, a, need, nil)
	stageEnded := Prolong(ticket.Context(t.Context()))
	request(t, a, need, ticket).Release(0)
	ticket.Release(0)
	_ = wantRefusal(t, a, need, nil, "compiles")
	advance(2 * time.Second)
	stageEnded()
	if refusal := wantRefusal(t, a, need, nil, "compile_time"); refusal.RetryAfter < time.Minute || !strings.Contains(refusal.Error(), "1m0.6s") {
		t.Error(refusal)
	}
}

func TestResidentsGiveUpTheirMemory(t *testing.T) {
	m, _ := stoppedMachine(0)
	a := m.NewAccount("a", Limits{Memory: 100, Queue: 9})
	asked := make(chan int, 3)
	var residents []*Ticket
	for i := range 3 {
		residents = append(residents, request(t, a, Need{Kind: Residence, Memory: 30, Reclaim: func() { asked <- i }}, nil))
	}
	run := request(t, a, Need{Kind: Run, Memory: 40}, nil)
	wantGiven(t, "-", run)
	residents[<-asked].Release(0)
	wantGiven(t, "-+++", residents[0], residents[1], residents[2], run)
	_ = wantRefusal(t, a, Need{Kind: Run, Memory: 100}, run, "memory")
}

// Trees of runs, of which some are given up, never pass a limit, never stall, and leave nothing taken.
func TestRandomTreesOfWork(t *testing.T) {
	const places, memory = 3, 100
	m := NewMachine(Places{Run: places, Compile: 1}, 1000)
	var accounts []*Account
	for class := range priority.Class(priority.Count) {
		accounts = append(accounts, m.NewAccount("a", Limits{Class: class, Places: Places{Run: 2}, Memory: memory, Queue: 1000}))
	}
	var ended atomic.Int64
	var work func(ctx context.Context, a *Account, seed uint64, depth int)
	work = func(ctx context.Context, a *Account, seed uint64, depth int) {
		random := rand.New(rand.NewPCG(seed, 8))
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		need := Need{Kind: Kind(random.IntN(4) / 3)}
		if depth == 0 && need.Kind == Run {
			need.Memory = random.Int64N(memory)
		}
		if random.IntN(10) == 0 {
			need.Accepted = func() { go cancel() }
		}
		ticket, err := a.Admit(ctx, need)
		if err != nil {
			if ctx.Err() == nil {
				t.Error(err)
			}
			return
		}
		defer ticket.Release(1)
		m.mutex.Lock()
		if taken := m.taken[Run]; taken[0]+taken[1]+taken[2] > places || a.taken[Run] > 2 || a.usage.Memory > memory {
			t.Errorf("the machine has %v, and the account %v and %d bytes", taken, a.taken, a.usage.Memory)
		}
		m.mutex.Unlock()
		var children sync.WaitGroup
		for range random.IntN(4 - depth) {
			if seed := random.Uint64(); need.Kind == Run {
				children.Go(func() { work(ticket.Context(ctx), a, seed, depth+1) })
			}
		}
		children.Wait()
		ended.Add(1)
	}
	var roots sync.WaitGroup
	for seed := range uint64(600) {
		roots.Go(func() { work(t.Context(), accounts[seed%3], seed, 0) })
	}
	roots.Wait()
	if ended.Load() < 1000 || m.taken != [kinds][priority.Count]int{} || m.waiting != [priority.Count]int{} || len(m.eager) > 0 {
		t.Errorf("%d ended, and the machine is left with %v taken and %v waiting", ended.Load(), m.taken, m.waiting)
	}
}

func BenchmarkAdmit(b *testing.B) {
	a := NewMachine(Places{Run: 8}, 8).NewAccount("a", Limits{Fuel: 1 << 60, Period: time.Minute})
	for b.Loop() {
		ticket, _ := a.Admit(b.Context(), Need{Kind: Run, Fuel: 1000})
		ticket.Release(10)
	}
}
