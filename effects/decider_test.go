package effects

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func only(rule Rule) Policy {
	return Policy{Allow: map[string][]Rules{"a.b": {{&rule}}}, Budget: DefaultBudget()}
}

func TestAnAskedCallCountsOnceApproved(t *testing.T) {
	d := NewDecider(only(Rule{Ask: Always(), MaxCalls: new(int64(1))}))
	for i, step := range []struct {
		approved bool
		want     Verdict
	}{{false, Ask}, {false, Ask}, {true, Allow}, {false, Deny}, {true, Deny}} {
		if got := d.Decide(Attempt{Operation: "a.b", Approved: step.approved}); got.Verdict != step.want {
			t.Errorf("step %d: got %+v", i, got)
		}
	}
	if d.Recheck("a.b", nil, nil) == nil {
		t.Error("a further step went on without approval")
	}
}

func TestRestoredCallsCount(t *testing.T) {
	attempt := Attempt{Operation: "a.b", Args: json.RawMessage(`{"x":{"n":0},"n":3}`), At: time.Unix(100, 0)}
	for _, rule := range []Rule{{MaxCalls: new(int64(1))}, {MaxTotal: []Total{{"n", "5"}}}, {Rate: &Rate{1, time.Hour}}} {
		d := NewDecider(only(rule).Narrow(only(Rule{})))
		if d.Restore(attempt); d.Decide(attempt).Verdict != Deny {
			t.Errorf("%+v forgot a call", rule)
		}
	}
}

func TestOnlyTheHostMakesAWriteARead(t *testing.T) {
	reads, writes, silent := only(Rule{ReadOnly: new(true)}), only(Rule{ReadOnly: new(false)}), only(Rule{})
	for i, c := range []struct {
		policy      Policy
		claim, want bool
	}{
		{reads, false, true}, {writes, true, false}, {silent, true, true},
		{silent.Narrow(reads), false, false}, {reads.Narrow(writes), true, false}, {writes.Narrow(reads), true, false},
	} {
		if got := NewDecider(c.policy).Decide(Attempt{Operation: "a.b", ReadOnly: c.claim}); got.ReadOnly != c.want {
			t.Errorf("case %d: got %+v", i, got)
		}
	}
}

func TestLimitsHoldAcrossGoroutines(t *testing.T) {
	policy := only(Rule{MaxCalls: new(int64(100))})
	d := NewDecider(policy.Narrow(policy))
	var allowed atomic.Int64
	var group sync.WaitGroup
	for range 400 {
		group.Go(func() {
			if d.Decide(Attempt{Operation: "a.b"}).Verdict == Allow {
				allowed.Add(1)
			}
		})
	}
	if group.Wait(); allowed.Load() != 100 {
		t.Errorf("allowed %d", allowed.Load())
	}
}

type switchedTerm struct{ atomic.Bool }

func (s *switchedTerm) Check(time.Time) error {
	if s.Load() {
		return errors.New("withdrawn")
	}
	return nil
}

func TestALapsedTermDeniesAndEndsTheRun(t *testing.T) {
	term, policy := new(switchedTerm), only(Rule{})
	policy.Terms = []Term{term}
	d := NewDecider(policy)
	ctx, stop := d.Attach(t.Context())
	defer stop()
	term.Store(true)
	<-ctx.Done()
	if _, denied := errors.AsType[*Denied](context.Cause(ctx)); !denied || d.Decide(Attempt{Operation: "a.b"}).Verdict != Deny {
		t.Errorf("the cause is %v", context.Cause(ctx))
	}
}

var someOperations = []string{"a.x", "a.y", "b.z"}

func randomCondition(random *rand.Rand) *Condition {
	if random.IntN(2) == 0 {
		return nil
	}
	bound, failsAt := random.IntN(12), random.IntN(30)
	return &Condition{Holds: func(_ string, args, _ json.RawMessage) (bool, error) {
		n, _ := strconv.Atoi(member(args, "n"))
		if n == failsAt {
			return true, errors.New("failed")
		}
		return n < bound, nil
	}}
}

func randomPolicy(random *rand.Rand) Policy {
	policy := Policy{Allow: map[string][]Rules{}}
	for _, resource := range Resources() {
		*policy.Budget.Limit(resource) = 1 + random.Int64N(1000)
	}
	policy.Budget.Children = random.Int64N(12)
	for _, name := range someOperations[random.IntN(5)/4:] {
		var rules Rules
		for range 1 + random.IntN(3) {
			rule := &Rule{When: randomCondition(random), MaxCalls: new(random.Int64N(20))}
			rule.MaxTotal = []Total{{"n", json.Number(strconv.Itoa(random.IntN(80)))}}
			if random.IntN(3) == 0 {
				rule.Ask, rule.ReadOnly = randomCondition(random), new(random.IntN(2) == 0)
				rule.Rate = &Rate{1 + random.Int64N(4), 10 * time.Second}
			}
			rules = append(rules, rule)
		}
		policy.Allow[name] = []Rules{rules}
	}
	return policy
}

func randomAttempt(random *rand.Rand, second int) Attempt {
	return Attempt{
		Operation: someOperations[random.IntN(len(someOperations))], Args: fmt.Appendf(nil, `{"n":%d}`, random.IntN(10)),
		ReadOnly: random.IntN(2) == 0, Approved: random.IntN(2) == 0, At: time.Unix(int64(second), 0),
	}
}

// Whatever a chain allows, each of its policies would allow alone.
func TestNoChainOfNarrowingsWidens(t *testing.T) {
	allowed := 0
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 1))
		chain := randomPolicy(random)
		witnesses := []*Decider{NewDecider(chain)}
		for range 1 + random.IntN(4) {
			link := randomPolicy(random)
			chain, witnesses = chain.Narrow(link), append(witnesses, NewDecider(link))
		}
		narrowed := NewDecider(chain)
		for second := range 60 {
			attempt := randomAttempt(random, second)
			decision := narrowed.Decide(attempt)
			for i := 0; i < len(witnesses) && decision.Verdict == Allow; i++ {
				allowed++
				alone := witnesses[i].Decide(attempt)
				if alone.Verdict != Allow || i == 0 && decision.ReadOnly && !alone.ReadOnly || chain.Budget.Min(witnesses[i].policy.Budget) != chain.Budget {
					t.Fatalf("seed %d: the chain says %+v and policy %d %+v", seed, decision, i, alone)
				}
			}
		}
	}
	if allowed < 10_000 {
		t.Errorf("only %d calls were allowed, which shows little", allowed)
	}
}

// greedyTree plays runs that each use all that their processes are given, and adds up what they use by itself.
type greedyTree struct {
	live    []*Decider
	used    Budget
	witness *Decider
}

func (g *greedyTree) start(d *Decider) {
	g.live = append(g.live, d)
	g.used.Memory += d.policy.Own().Memory
}

func (g *greedyTree) step(random *rand.Rand, second int) error {
	i := random.IntN(len(g.live))
	run := g.live[i]
	switch random.IntN(5) {
	case 0, 1:
		if child, err := run.Child(randomPolicy(random)); err == nil {
			g.used.Children++
			g.start(child)
		}
	case 2:
		resource, amount := []Resource{Calls, Storage, Tokens}[random.IntN(3)], random.Int64N(200)
		if run.Spend(resource, amount) == nil {
			*g.used.Limit(resource) += amount
		}
	case 3:
		if attempt := randomAttempt(random, second); run.Decide(attempt).Verdict == Allow && g.witness.Decide(attempt).Verdict != Allow {
			return errors.New("a descendant made a call that the root could not")
		}
	case 4:
		if i > 0 {
			g.end(i, random.Int64N(3))
		}
	}
	return nil
}

// end settles a run, even before its children, having used none, half or all of its fuel and output.
func (g *greedyTree) end(i int, halves int64) {
	run, own := g.live[i], g.live[i].policy.Own()
	used := Budget{Fuel: own.Fuel * halves / 2, Output: own.Output * halves / 2}
	run.Settle(used)
	g.used.Fuel, g.used.Output, g.used.Memory = g.used.Fuel+used.Fuel, g.used.Output+used.Output, g.used.Memory-own.Memory
	g.live = append(g.live[:i], g.live[i+1:]...)
}

func TestNoTreeOutspendsItsRoot(t *testing.T) {
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 2))
		root := randomPolicy(random)
		tree := greedyTree{witness: NewDecider(root)}
		tree.start(NewDecider(root))
		for second := range 80 {
			err := tree.step(random, second)
			most := tree.used
			for _, run := range tree.live {
				most.Fuel, most.Output = most.Fuel+run.policy.Own().Fuel, most.Output+run.policy.Own().Output
			}
			if err != nil || most.Min(root.Budget) != most {
				t.Fatalf("seed %d: %v: could use %+v of %+v", seed, err, most, root.Budget)
			}
		}
	}
}

func TestScrubber(t *testing.T) {
	const secret = `pa"ss wörd<1>`
	var s Scrubber
	for _, known := range []string{secret, "abcd", "cdef", "4711", ""} {
		s.Add(known)
	}
	for text, want := range map[string]string{
		"x" + secret + "y":      "x[secret]y",
		url.QueryEscape(secret): "[secret]",
		strconv.Quote(secret):   `"[secret]"`,
		"abcdef abc":            "[secret] abc",
	} {
		if got := s.Error(errors.New(text)).Error(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	for _, lead := range []string{"", "u", "u:"} {
		if got := s.Text(base64.StdEncoding.EncodeToString([]byte(lead + secret + "!"))); !strings.Contains(got, Redacted) {
			t.Errorf("after %q: got %s", lead, got)
		}
	}
	const data, clean = `{"abcd": ["a\u0062cd", 147110, 1.0, null, "\u00e9"]}`, `{"[secret]": ["[secret]", "1[secret]0", 1.0, null, "\u00e9"]}`
	if got := string(s.JSON(json.RawMessage(data))); got != clean || string((*Scrubber)(nil).JSON(json.RawMessage(data))) != data {
		t.Errorf("got %s", got)
	}
}
