package journal

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// A group of events is committed when it is this old, or this large.
const (
	groupDelay = 50 * time.Millisecond
	groupSize  = 512 << 10
)

var errFinished = errors.New("the run has ended")

// Writer appends the events of a run in progress. Once a commit has failed, all that follow fail too.
// It is safe for concurrent use. A nil Writer records nothing.
type Writer struct {
	journal *Journal
	// ctx is never cancelled, since the end of a cancelled run is recorded too.
	ctx   context.Context
	begun chan struct{}

	// committing is held while the store is used, and guards head and replies.
	committing sync.Mutex
	head       head
	// replies holds, by call, what operators have appended meanwhile.
	replies map[int64]Event

	mutex sync.Mutex
	group group
	timer *time.Timer
	err   error
}

// group is the events that await a commit.
type group struct {
	events     []Event
	size       int64
	durability Durability
}

func (j *Journal) newWriter(ctx context.Context, from head) *Writer {
	return &Writer{
		journal: j, ctx: context.WithoutCancel(ctx), begun: make(chan struct{}), head: from, replies: map[int64]Event{},
	}
}

// Begin starts the journal of a run. So that the script can start meanwhile, the first event is described and
// committed in the background; see Begun.
func (j *Journal) Begin(ctx context.Context, id string, describe func() (Event, Artifact, error)) *Writer {
	w := j.newWriter(ctx, emptyChain(id))
	began := time.Now()
	w.committing.Lock()
	go func() {
		defer close(w.begun)
		defer w.committing.Unlock()
		_ = w.fail(w.create(began, describe)) // Begun reports it
	}()
	return w
}

func (w *Writer) create(began time.Time, describe func() (Event, Artifact, error)) error {
	key, err := w.journal.key()
	if err != nil {
		return err
	}
	start, artifact, err := describe()
	if err != nil {
		return err
	}
	start.Kind, start.At = Started, MomentOf(began)
	block, next, err := w.head.extend([]Event{start}, key)
	if err != nil {
		return err
	}
	w.head, block.Time = next, began
	if err := w.journal.expire(w.ctx); err != nil {
		return err
	}
	return w.journal.store.Create(w.ctx, block, artifact)
}

// Continue takes over a run as Read gave it. Of several processes that try, all but one get ErrConflict, and so does
// the next commit of a process that was still running it.
func (j *Journal) Continue(ctx context.Context, run *Run, detail Detail) (*Writer, error) {
	next, err := j.append(ctx, run.head, []Event{{Kind: Resumed, At: MomentOf(time.Now()), Detail: &detail}}, Committed)
	if err != nil {
		return nil, err
	}
	w := j.newWriter(ctx, next)
	close(w.begun)
	return w, nil
}

func (j *Journal) append(ctx context.Context, to head, events []Event, durability Durability) (head, error) {
	key, err := j.key()
	if err != nil {
		return to, err
	}
	block, next, err := to.extend(events, key)
	if err == nil {
		err = j.store.Append(ctx, block, durability)
	}
	if err != nil {
		return to, err
	}
	return next, nil
}

// Begun waits until the run's first event is committed.
func (w *Writer) Begun() error {
	if w == nil {
		return nil
	}
	<-w.begun
	return w.fail(nil)
}

// fail notes an error, which may be nil, and returns the first that there has been.
func (w *Writer) fail(err error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err == nil {
		w.err = err
	}
	return w.err
}

// Add has an event committed soon, with others. It waits only if the group is full. The value must not change.
func (w *Writer) Add(event Event) error {
	if w == nil {
		return nil
	}
	full, err := w.enqueue(event, Committed)
	if full {
		return w.Flush()
	}
	return err
}

// Commit returns when the event, and all before it, are in the store. Concurrent commits share a block.
func (w *Writer) Commit(event Event, durability Durability) error {
	if w == nil {
		return nil
	}
	if _, err := w.enqueue(event, durability); err != nil {
		return err
	}
	return w.Flush()
}

// Finish commits the last event. Nothing is recorded after it.
func (w *Writer) Finish(end Event, durability Durability) error {
	if w == nil {
		return nil
	}
	w.committing.Lock()
	defer w.committing.Unlock()
	if _, err := w.enqueue(end, durability); err != nil {
		return err
	}
	err := w.commitGroup()
	_ = w.fail(errFinished)
	return err
}

func (w *Writer) enqueue(event Event, durability Durability) (full bool, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.err != nil {
		return false, w.err
	}
	if len(w.group.events) == 0 {
		w.timer = time.AfterFunc(groupDelay, func() { _ = w.Flush() }) // the next event meets the error
	}
	event.At = MomentOf(time.Now())
	w.group.events = append(w.group.events, event)
	w.group.size += Cost(&event)
	w.group.durability = max(w.group.durability, durability)
	return w.group.size >= groupSize, nil
}

// Flush returns when all the events so far are in the store.
func (w *Writer) Flush() error {
	if w == nil {
		return nil
	}
	w.committing.Lock()
	defer w.committing.Unlock()
	return w.commitGroup()
}

func (w *Writer) commitGroup() error {
	w.mutex.Lock()
	taken, err := w.group, w.err
	if len(taken.events) > 0 {
		w.group = group{events: make([]Event, 0, len(taken.events))}
		w.timer.Stop()
	}
	w.mutex.Unlock()
	for err == nil && len(taken.events) > 0 {
		if w.head, err = w.journal.append(w.ctx, w.head, taken.events, taken.durability); !errors.Is(err, ErrConflict) {
			break
		}
		before := w.head.seq
		if err = w.adoptReplies(); err == nil && w.head.seq == before {
			err = ErrConflict
		}
	}
	return w.fail(err)
}

// adoptReplies moves the head past what operators have appended. Anything else there means that another process has
// taken the run over.
func (w *Writer) adoptReplies() error {
	blocks, err := w.journal.store.Blocks(w.ctx, w.head.run, w.head.seq, true)
	if err != nil {
		return err
	}
	next, events, err := w.journal.verify(w.head, blocks)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(events, func(e Event) bool { return !e.byOperator() }) {
		return ErrConflict
	}
	for _, event := range events {
		w.replies[event.Call] = event
	}
	w.head = next
	return nil
}

// TakeReply returns what an operator has said about a call since it was last taken, or nil.
func (w *Writer) TakeReply(call int64) (*Event, error) {
	if w == nil {
		return nil, nil
	}
	w.committing.Lock()
	defer w.committing.Unlock()
	if err := w.fail(w.adoptReplies()); err != nil {
		return nil, err
	}
	reply, found := w.replies[call]
	if !found {
		return nil, nil
	}
	delete(w.replies, call)
	return &reply, nil
}
