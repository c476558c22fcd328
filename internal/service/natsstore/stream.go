package natsstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/effc/effc/internal/service/store"
)

// tryTime is how long one request may take before it is sent again.
const tryTime = 2 * time.Second

// The codes of nats-server that its client has no names for.
const (
	codeNoPeers     jetstream.ErrorCode = 10005
	codeNoResources jetstream.ErrorCode = 10023
	codeNoStorage   jetstream.ErrorCode = 10047
	codeBadConfig   jetstream.ErrorCode = 10052
	codeNoReplicas  jetstream.ErrorCode = 10074
	codeNotStored   jetstream.ErrorCode = 10077
)

// errLagging says that a server has answered without something that is known to be stored.
var errLagging = errors.New("the server's answer is out of date")

// token makes one token of a subject of any text. Different texts give different tokens.
func token(text string) string {
	if text == "" {
		return "%"
	}
	var escaped strings.Builder
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", c)
		}
	}
	return escaped.String()
}

// textOf undoes token.
func textOf(token string) string {
	text, _ := url.PathUnescape(token) // the token of the empty text is no escape, and gives that text
	return text
}

func lastToken(subject string) string { return subject[strings.LastIndexByte(subject, '.')+1:] }

func codeOf(err error) jetstream.ErrorCode {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode
	}
	return 0
}

// passes reports whether an error may be gone in a moment.
func passes(err error) bool {
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	if !refused {
		return !errors.Is(err, nats.ErrConnectionClosed) && !errors.Is(err, nats.ErrMaxPayload) && !errors.Is(err, nats.ErrBadSubject)
	}
	switch refusal.ErrorCode {
	case jetstream.JSErrCodeStreamWrongLastSequenceConstant: // another publish to the subject is undecided
		return true
	case jetstream.JSErrCodeStreamNameInUse, codeNoPeers: // another process was first; a server has not joined yet
		return true
	case jetstream.JSErrCodeJetStreamNotEnabled, jetstream.JSErrCodeJetStreamNotEnabledForAccount,
		codeNoResources, codeNoStorage, codeBadConfig, codeNoReplicas, codeNotStored:
		return false
	}
	return refusal.Code >= http.StatusInternalServerError || refusal.Code == http.StatusTooManyRequests || refusal.Code == http.StatusConflict
}

// retry outlasts an election. The operation must do no harm if it takes effect twice, or late.
func (b *Backend) retry(ctx context.Context, operation func(context.Context) error) error {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 250 * time.Millisecond}
	limit := tryTime
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		try, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		err := operation(try)
		if try.Err() != nil {
			limit += tryTime / 2 // the server may be slow rather than gone
		}
		if err != nil && (!passes(err) || b.alive.Err() != nil) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(b.options.Patience))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("NATS has not answered for %s", b.options.Patience)
	}
	return err
}

// stream is a JetStream stream whose operations are tried again. Its subjects are given without their common prefix.
type stream struct {
	jetstream.Stream
	backend *Backend
	prefix  string
}

func (s *stream) read(ctx context.Context, get func(context.Context) (*jetstream.RawStreamMsg, error)) (found *jetstream.RawStreamMsg, err error) {
	err = s.backend.retry(ctx, func(ctx context.Context) (err error) {
		if found, err = get(ctx); errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err == nil {
			found.Subject = strings.TrimPrefix(found.Subject, s.prefix)
		}
		return err
	})
	return found, err
}

// last gives a subject's last message, or nil.
func (s *stream) last(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	return s.read(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.GetLastMsgForSubject(ctx, s.prefix+subject)
	})
}

// next gives the first message that matches a filter and has at least the sequence, or nil.
func (s *stream) next(ctx context.Context, filter string, from uint64) (*jetstream.RawStreamMsg, error) {
	return s.read(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return s.GetMsg(ctx, max(from, 1), jetstream.WithGetMsgSubject(s.prefix+filter))
	})
}

// count gives the number of messages of each subject that matches a filter, from a server that has the sequence seen.
func (s *stream) count(ctx context.Context, filter string, seen uint64) (counts map[string]uint64, state jetstream.StreamState, err error) {
	var options []jetstream.StreamInfoOpt
	if filter != "" {
		options = append(options, jetstream.WithSubjectFilter(s.prefix+filter))
	}
	err = s.backend.retry(ctx, func(ctx context.Context) error {
		info, err := s.Info(ctx, options...)
		if err != nil {
			return err
		}
		// Without a leader, any replica answers.
		if state = info.State; state.LastSeq < seen || info.Cluster != nil && info.Cluster.Name != "" && info.Cluster.Leader == "" {
			return errLagging
		}
		return nil
	})
	counts = make(map[string]uint64, len(state.Subjects))
	for subject, count := range state.Subjects {
		counts[strings.TrimPrefix(subject, s.prefix)] = count
	}
	return counts, state, err
}

// subjects lists those that match a filter and have a message, in no order.
func (s *stream) subjects(ctx context.Context, filter string) ([]string, error) {
	return s.subjectsSince(ctx, filter, 0)
}

// subjectsSince is subjects from a server that has the sequence seen.
func (s *stream) subjectsSince(ctx context.Context, filter string, seen uint64) ([]string, error) {
	counts, _, err := s.count(ctx, filter, seen)
	return slices.Collect(maps.Keys(counts)), err
}

// purge removes the messages that match a filter, up to and with a sequence. The bound keeps a purge that arrives late
// from taking what is new.
func (s *stream) purge(ctx context.Context, filter string, through uint64) error {
	if through == 0 {
		return nil
	}
	return s.backend.retry(ctx, func(ctx context.Context) error {
		return s.Purge(ctx, jetstream.WithPurgeSubject(s.prefix+filter), jetstream.WithPurgeSequence(through+1))
	})
}

// message is what is to be published.
type message struct {
	subject string
	header  nats.Header
	data    []byte
}

func (m message) with(name, value string) message {
	header := nats.Header{name: {value}}
	maps.Copy(header, m.header)
	m.header = header
	return m
}

// lasting has the message go after a time, unless that is zero.
func (m message) lasting(life time.Duration) message {
	if life == 0 {
		return m
	}
	return m.with(jetstream.MsgTTLHeader, max(life, time.Second).Round(time.Second).String())
}

// publish stores a message once, however often it has to be sent. unsure says that a try went unanswered.
func (s *stream) publish(ctx context.Context, m message) (ack *jetstream.PubAck, unsure bool, err error) {
	m = m.with(jetstream.MsgIDHeader, rand.Text())
	err = s.backend.retry(ctx, func(ctx context.Context) (err error) {
		ack, err = s.backend.js.PublishMsg(ctx, &nats.Msg{Subject: s.prefix + m.subject, Header: m.header, Data: m.data}, jetstream.WithRetryAttempts(0))
		// A leader that steps down answers with an error, and its proposal may still be taken up.
		unsure = unsure || err != nil && passes(err) && codeOf(err) != jetstream.JSErrCodeStreamWrongLastSequenceConstant &&
			!errors.Is(err, jetstream.ErrNoStreamResponse) && !errors.Is(err, nats.ErrReconnectBufExceeded)
		return err
	})
	return ack, unsure, err
}

func (s *stream) add(ctx context.Context, m message) (uint64, error) {
	ack, _, err := s.publish(ctx, m)
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// barrier is a message whose only use is that a majority has stored it.
func barrier() message { return message{subject: "barrier"}.lasting(time.Second) }

// confirm fails with store.ErrChanged unless the subject's last message has the sequence. A deposed leader still
// answers reads, but cannot have this acknowledged.
func (s *stream) confirm(ctx context.Context, subject string, last uint64) error {
	_, err := s.add(ctx, barrier().
		with(jetstream.ExpectedLastSubjSeqSubjHeader, s.prefix+subject).
		with(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(last, 10)))
	if codeOf(err) == jetstream.JSErrCodeStreamWrongLastSequence {
		return store.ErrChanged
	}
	return err
}

// errUnsure is the error of a swap that may have been made, and then replaced.
var errUnsure = errors.New("NATS did not say whether it stored a change, and there has been another since")

// swap publishes only if the subject's last message has the sequence, which is zero if it has none. store.ErrChanged
// says for sure that nothing was stored.
func (s *stream) swap(ctx context.Context, m message, last uint64) (uint64, error) {
	id := rand.Text()
	ack, unsure, err := s.publish(ctx, m.with(jetstream.MsgIDHeader, id).with(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(last, 10)))
	switch {
	case err == nil:
		return ack.Sequence, nil
	case codeOf(err) != jetstream.JSErrCodeStreamWrongLastSequence:
		return 0, err
	case !unsure:
		return 0, store.ErrChanged
	}
	// A server that is not clustered compares sequences before it looks for duplicates, so the conflict may be with
	// this very message.
	following, err := s.next(ctx, m.subject, last+1)
	if err == nil && following != nil && following.Header.Get(jetstream.MsgIDHeader) == id {
		return following.Sequence, nil
	}
	return 0, errors.Join(errUnsure, err)
}
