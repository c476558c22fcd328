package effc

import (
	"errors"
	"strings"
	"time"

	"github.com/effc/effc/actor"
)

// The defaults of the options of WithActors.
const (
	DefaultLiveActors = 256
	DefaultActorIdle  = 30 * time.Second
	DefaultActorLease = 10 * time.Second
	DefaultActorPoll  = time.Second
)

// ActorOption configures WithActors.
type ActorOption func(*actorConfig)

type actorConfig struct {
	store            actor.Store
	owner            string
	maxLive          int
	idle, term, poll time.Duration
	onFailure        func(ActorFailure)
	openScope        func(name string) (*Host, error)
}

// WithActors lets a host and its scopes keep actors in a store, such as that of package actor/sqlite, and provides the
// effect `actor`. The host rings their alarms and delivers their messages until it is closed. The caller keeps the duty
// to close the store.
func WithActors(store actor.Store, options ...ActorOption) HostOption {
	return hostOption(func(c *hostConfig) {
		c.actors = &actorConfig{
			store: store, owner: actor.NewOwner(),
			maxLive: DefaultLiveActors, idle: DefaultActorIdle, term: DefaultActorLease, poll: DefaultActorPoll,
		}
		for _, option := range options {
			option(c.actors)
		}
	})
}

func (c *actorConfig) validate() error {
	switch {
	case c.store == nil:
		return errors.New("the store of actors is nil")
	case c.owner == "":
		return errors.New("the owner of actors needs a name")
	case c.maxLive < 1 || c.idle <= 0 || c.term <= 0 || c.poll < 0:
		return errors.New("the number of live actors, their idle time and their lease must be more than zero, and their poll no less")
	}
	return nil
}

// LiveActors bounds the actors that have a process, over a host and its scopes. The least recently used makes room.
func LiveActors(most int) ActorOption { return func(c *actorConfig) { c.maxLive = most } }

// ActorIdle says how long after its last call an actor gives up its process.
func ActorIdle(idle time.Duration) ActorOption { return func(c *actorConfig) { c.idle = idle } }

// ActorOwner names the host to others that share its store. No two live hosts may have the same name. One that starts
// under the name of a dead one takes over its actors at once.
func ActorOwner(name string) ActorOption { return func(c *actorConfig) { c.owner = name } }

// ActorLease says how long the actors of a host that has died stay out of the reach of others.
func ActorLease(term time.Duration) ActorOption { return func(c *actorConfig) { c.term = term } }

// ActorPoll says how often the store is asked for sleeping actors that have an alarm, a message or an unfinished call.
// With zero it never is, which leaves those to other hosts.
func ActorPoll(interval time.Duration) ActorOption { return func(c *actorConfig) { c.poll = interval } }

// OnActorFailure is told when work that no caller waits for has failed. It may be called concurrently, and must not
// wait for a call of the same actor.
func OnActorFailure(report func(ActorFailure)) ActorOption {
	return func(c *actorConfig) { c.onFailure = report }
}

// ActorScopes opens the scope of an actor that has something to do. Without it, the actor waits until its scope is open.
func ActorScopes(open func(name string) (*Host, error)) ActorOption {
	return func(c *actorConfig) { c.openScope = open }
}

// AsActor compiles a script for Actor.Create and Actor.Upgrade. It is rejected if its state cannot be stored.
func AsActor() CompileOption { return func(c *compileConfig) { c.actor = true } }

// WithIdempotencyKey has Actor.Call act once for a key. For a day at least, a call with the same key, entry point and
// input gets the first one's value or error. A call that fails before it has written anything does not use up its key.
func WithIdempotencyKey(key string) RunOption {
	return runOption(func(c *runConfig) {
		c.key, c.fault = key, errors.Join(c.fault, checkActorName("an idempotency key", key))
	})
}

// Discarding lets Actor.Upgrade drop what is stored of variables, and of fields such as "Item.note". One that the new
// program has too starts again from its initialiser or its default.
func Discarding(names ...string) RunOption {
	return runOption(func(c *runConfig) {
		if c.discard = append(c.discard, names...); strings.ContainsAny(strings.Join(names, ""), "\r\n") {
			c.fault = errors.Join(c.fault, errors.New("the name of a variable or a field has no line break"))
		}
	})
}
