package effc

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/effc/effc/actor"
	"github.com/effc/effc/internal/actorstate"
)

// ActorInfo is what is stored of an actor.
type ActorInfo struct {
	Name string `json:"name"`
	// Program is the Hash of its program, and Version counts its commits.
	Program string `json:"program"`
	Version int64  `json:"version"`
	// Live says that it has a process in this host.
	Live bool `json:"live"`
	// State shows the stored variables by name, for people to read.
	State json.RawMessage `json:"state,omitempty"`
	// Bytes is what counts against the storage budget.
	Bytes  int64        `json:"bytes"`
	Alarms []ActorAlarm `json:"alarms"`
	// Unsent counts the messages in its outbox.
	Unsent int `json:"unsent"`
	// Unfinished names the run of a call that has begun to write or to wait, and Pending what that waits for.
	Unfinished string    `json:"unfinished,omitempty"`
	Pending    []Pending `json:"pending"`
	// Failures holds the last sixteen.
	Failures []ActorFailure `json:"failures"`
	// Labels holds those that any of this may have. If the contract lets nothing be shown after one of them, Withheld
	// is set, and the state, the alarms and the failures are left out.
	Labels   Labels `json:"labels,omitempty"`
	Withheld bool   `json:"withheld,omitempty"`
}

// ActorAlarm is a call that an actor has asked for.
type ActorAlarm struct {
	Name  string          `json:"name"`
	At    time.Time       `json:"at"`
	Entry string          `json:"entry"`
	Input json.RawMessage `json:"input,omitempty"`
}

// ActorFailure is an alarm, a message or a resumed call that failed, and that will not be tried again. One without an
// Entry says that the actor could not be woken; its alarms and messages then wait.
type ActorFailure struct {
	Actor string    `json:"actor"`
	Scope string    `json:"scope,omitempty"`
	At    time.Time `json:"at"`
	Entry string    `json:"entry,omitempty"`
	// Input is the start of the input's JSON.
	Input string `json:"input,omitempty"`
	// Alarm names the alarm, From the sender of a message, and To the receiver of one that could not be delivered.
	Alarm  string `json:"alarm,omitempty"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
	RunID  string `json:"run_id,omitempty"`
	Status Status `json:"status"`
	Error  string `json:"error"`
}

func (a *Actor) read(ctx context.Context) (actorRecord, error) {
	if err := a.check(); err != nil {
		return actorRecord{}, err
	}
	stored, err := a.host.actors.store.Read(ctx, a.host.actorKey(a.name))
	if errors.Is(err, actor.ErrNotFound) {
		return actorRecord{}, a.about(actor.ErrNotFound)
	} else if err != nil {
		return actorRecord{}, err
	}
	record, err := parseActorRecord(stored)
	return record, withStatus(StatusUnverified, err)
}

// Inspect reads the actor's last commit. It does not wake it or wait for its turn, and works wherever it is live.
// Of the options only InSession applies.
func (a *Actor) Inspect(ctx context.Context, options ...RunOption) (*ActorInfo, error) {
	record, err := a.read(ctx)
	if err != nil {
		return nil, err
	}
	h, labels := a.host, record.Labels
	info := &ActorInfo{
		Name: a.name, Program: strings.TrimPrefix(record.program, h.actorKey("")), Version: record.version, Live: a.isLive(),
		Bytes: record.size + record.ItemBytes, Unsent: len(record.Outbox), Labels: labels.Present,
		Alarms: []ActorAlarm{}, Pending: []Pending{}, Failures: []ActorFailure{},
		Withheld: len(labels.Silenced)+len(labels.Present.Within(h.policy.ResultNotAfter)) > 0,
	}
	if record.Pending != nil {
		info.Unfinished = record.Pending.Run
	}
	if record.Pending != nil && h.journal != nil {
		// A run that the journal has lost waits for nothing.
		if run, err := h.journal.Read(ctx, info.Unfinished); err == nil {
			info.Pending, info.Labels = append(info.Pending, run.Pending()...), info.Labels.Union(run.Labels())
		}
	}
	newRunConfig(options).session.Show(info.Labels...)
	if info.Withheld || len(record.state) == 0 {
		return info, nil
	}
	for _, alarm := range record.Alarms {
		info.Alarms = append(info.Alarms, alarm.ActorAlarm)
	}
	state, err := actorstate.Parse(record.state)
	if err != nil {
		return nil, withStatus(StatusUnverified, err)
	}
	info.State, info.Failures = state.JSON(), append(info.Failures, record.Failures...)
	return info, nil
}

func (a *Actor) isLive() bool {
	s := a.host.actors
	s.mutex.Lock()
	defer s.mutex.Unlock()
	live := s.active[a.host.actorKey(a.name)]
	return live != nil && live.resident != nil
}
