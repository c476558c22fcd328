package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
)

// An answer comes only by elicitation, which is the client's own channel to its user. Nothing that a model writes,
// which is a tool's name and arguments, is ever read as one.

const (
	// patience is how long a run keeps its process for a question that the client has not answered.
	patience = 10 * time.Minute
	// From this version of the protocol on, a server sends no requests. It ends the call with its question, and the
	// client makes the call again with the answer. Clients stop at ten such rounds.
	roundTripVersion = "2026-07-28"
	maxRoundTrips    = 9

	approveField = "approve"
)

var errUnanswered = errors.New("the client brought no answer")

// question is a call that a person is to approve. Its context ends when an answer is no longer wanted.
type question struct {
	effc.Pending
	ctx context.Context
	// reply takes one value, which is nil if the client could not ask.
	reply chan *mcp.ElicitResult
}

// ask leaves a question that gets no answer to the operator.
func (f *flight) ask(ctx context.Context, pending effc.Pending) (bool, error) {
	if reply := f.consult(ctx, pending); reply != nil && (reply.Action == "accept" || reply.Action == "decline") {
		return reply.Action == "accept" && reply.Content[approveField] == true, nil
	}
	id, _ := journal.SplitCallID(pending.ID)
	if run, err := f.server.Host.Journal().Read(ctx, id); err == nil && run.Stateful && run.Start().Parent == "" {
		f.announce(pending) // an error would suspend the run, and lose what its process holds
		<-ctx.Done()
	}
	return false, errUnanswered
}

func (f *flight) consult(ctx context.Context, pending effc.Pending) *mcp.ElicitResult {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	q := &question{Pending: pending, ctx: ctx, reply: make(chan *mcp.ElicitResult, 1)}
	for questions := f.questions; ; questions = nil {
		select {
		case questions <- q:
		case reply := <-q.reply:
			return reply
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *connection) mayElicit(request *mcp.CallToolRequest) bool {
	offered := request.ClientCapabilities()
	return c.Elicit && offered != nil && offered.Elicitation != nil && (offered.Elicitation.Form != nil || offered.Elicitation.URL == nil)
}

// form has a field to tick, since some clients accept an empty form without showing it.
func (c *connection) form(q *question) *mcp.ElicitParams {
	field := schema{"type": "boolean", "title": "Allow this one call", "default": false}
	return &mcp.ElicitParams{
		Mode:            "form",
		Message:         "A script asks for " + c.DescribeCall(q.Pending),
		RequestedSchema: schema{"type": "object", "properties": schema{approveField: field}, "required": []string{approveField}},
	}
}

// put settles a question within the call, or else reports that it needs a round trip.
func (c *connection) put(ctx context.Context, request *mcp.CallToolRequest, q *question, asked int) (roundTrip bool) {
	var reply *mcp.ElicitResult
	switch {
	case !c.mayElicit(request):
	case request.ProtocolVersion() < roundTripVersion:
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(q.ctx, cancel)()
		reply, _ = request.Session.Elicit(ctx, c.form(q)) // whatever went wrong, nobody has answered
	case asked <= maxRoundTrips:
		return true
	}
	q.reply <- reply
	return false
}

// roundTrip is a question that has gone to the client as the result of a call.
type roundTrip struct {
	flight   *flight
	question *question
	asked    int
	expiry   *time.Timer
}

func (c *connection) park(f *flight, q *question, asked int) *mcp.CallToolResult {
	state := rand.Text()
	// A late answer counts for nothing, but its call still learns what became of the run.
	c.parked.Store(state, roundTrip{f, q, asked, time.AfterFunc(journal.DefaultPatience, func() { c.parked.Delete(state) })})
	return &mcp.CallToolResult{RequestState: state, InputRequests: mcp.InputRequestMap{q.ID: c.form(q)}}
}

func (c *connection) takeAnswer(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	parked, found := c.parked.LoadAndDelete(request.Params.RequestState)
	if !found {
		return nil, mistakef("this answer is to no open question: it has been given already, or has expired")
	}
	trip := parked.(roundTrip)
	trip.expiry.Stop()
	reply, _ := request.Params.InputResponses[trip.question.ID].(*mcp.ElicitResult)
	trip.question.reply <- reply
	return c.attend(ctx, request, trip.flight, trip.asked)
}
