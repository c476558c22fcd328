//go:build unix

package faults

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/service"
	"github.com/effc/effc/journal"
)

// Each script reads and then writes. A write that an operator has settled as failed throws, and is not tried again.
const (
	steps       = 3
	scriptStart = `
fun step(url: String) {
    http.get(url)
    try { http.post(url, "") } catch (e: HostError) { if (e.code != "not_done") throw e }
}
`
	runScript = scriptStart + `
fun main(url: String): Int { for (i in 1..3) { step("$url/$i"); println(i) }; return 3 }`
	actorScript = scriptStart + `
var count = 0
export fun bump(url: String): Int { count += 1; step("$url/$count"); actor.setAlarm("report", 20, name = "$count"); return count }
export fun report() { actor.send("tally", "add") }
export fun add() { count += 1 }`
)

// load keeps a cluster busy, and remembers what it was promised.
type load struct {
	*cluster
	clients sync.WaitGroup

	mutex sync.Mutex
	// accepted has each run's id by its name, and bumps the calls that each actor has answered.
	accepted map[string]string
	bumps    map[string]int
	// settled has the operator's word on each write that was in doubt. held keeps the operator from one.
	settled map[string]journal.Outcome
	held    string
}

func (l *load) with(work func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	work()
}

func (l *load) input(name string) json.RawMessage {
	return fmt.Appendf(nil, `{"url":"%s/%s"}`, l.worldURL, name)
}

func sourcesOf(script string) []effc.Source {
	return []effc.Source{{Name: "load.effc", Text: []byte(script)}}
}

// passing reports whether a client should send its request again.
func passing(err error) bool {
	return errors.Is(err, service.ErrUnavailable) || errors.As(err, new(*service.Busy))
}

// submitRuns finishes the submission that it has begun when it is told to stop.
func (l *load) submitRuns(stop context.Context) {
	for number := 0; stop.Err() == nil; number++ {
		name := fmt.Sprint("run-", number)
		request := service.Request{Sources: sourcesOf(runScript), Input: l.input(name), IdempotencyKey: name}
		for l.ctx.Err() == nil {
			time.Sleep(*pace)
			run, err := l.tenant.Submit(l.ctx, request)
			switch {
			case err == nil:
				l.with(func() { l.accepted[name] = run.RunID })
			case passing(err):
				continue
			case l.ctx.Err() == nil:
				l.t.Errorf("%s was refused: %v", name, err)
			}
			break
		}
	}
}

// bumpActor expects each answer to be one more than the last. Two live copies, or a call made twice, would break that.
func (l *load) bumpActor(stop context.Context, name string) {
	for count := 1; stop.Err() == nil; count++ {
		call := service.ActorCall{Entry: "bump", Input: l.input(name), IdempotencyKey: fmt.Sprint(count)}
		for l.ctx.Err() == nil {
			time.Sleep(*pace)
			run, err := l.tenant.CallActor(l.ctx, name, call)
			if passing(err) || err == nil && (run.Status == effc.StatusWaiting || run.Status == effc.StatusInternal || run.Status == effc.StatusCancelled) {
				continue
			}
			if shown, _ := json.Marshal(run); (err != nil || string(run.Result) != fmt.Sprint(count)) && l.ctx.Err() == nil {
				l.t.Errorf("call %d of %s gave %s (%v)", count, name, shown, err)
				l.abort()
			}
			l.with(func() { l.bumps[name] = count })
			break
		}
	}
}

// operate looks at the world to settle each write in doubt, as a person would.
func (l *load) operate(stop context.Context) {
	for ; stop.Err() == nil; time.Sleep(250 * time.Millisecond) {
		pending, _ := l.tenant.Pending(stop) // the next look tries again
		for _, doubt := range pending {
			var args struct{ URL string }
			_ = json.Unmarshal(doubt.Args, &args) // a write without a URL never arrived
			key, outcome := strings.TrimPrefix(args.URL, l.worldURL+"/"), journal.Failed
			if len(l.world.writersOf(key)) > 0 {
				outcome = journal.Completed
			}
			var held bool
			l.with(func() {
				if held = l.held == path.Dir(key); !held && l.settled[key] != journal.Failed {
					l.settled[key] = outcome
				}
			})
			if !held {
				answer := fmt.Appendf(nil, `{"status":200,"headers":{},"body":"","url":%q}`, args.URL)
				if _, err := l.tenant.Settle(stop, doubt.ID, "the operator", outcome, answer); errors.Is(err, service.ErrInvalid) {
					l.t.Errorf("%s cannot be settled: %v", key, err)
					l.abort()
				}
			}
		}
	}
}
