package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	refundScript = `@import("shop")
println("asking")
shop.order("rope")
shop.refund("a\u001b[2Jb\u202e")`
	// A run that has written to a mount in memory cannot leave its process.
	statefulScript = `@import("shop")
@import("fs")
fs.write("/tmp/a", "kept")
shop.refund("b")
fs.read("/tmp/a")`
	waits = "…\nwaiting\n…\nshop.refund (line 4) needs approval: `effc approve …` or …\nThen call run with {\"resume\": …"
)

var approval = &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}

func attended(version string, user func(message string) (*mcp.ElicitResult, error)) client {
	c := client{version: version}
	c.ElicitationHandler = func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return user(request.Params.Message)
	}
	return c
}

func operate(t *testing.T, dir string, words ...string) {
	t.Helper()
	if output, code := shell(t, dir, "effc "+strings.Join(words, " ")); code != 0 {
		t.Fatal(output)
	}
}

func TestMCPElicitation(t *testing.T) {
	dir := withContract(t, shopContract)
	for _, version := range protocolVersions {
		var reply atomic.Pointer[mcp.ElicitResult]
		var shown atomic.Value
		a := attended(version, func(message string) (*mcp.ElicitResult, error) {
			shown.Store(message)
			return reply.Load(), nil
		}).start(t, dir)

		reply.Store(approval)
		a.run(refundScript, "asking\ntrue")
		if want := `shop.refund {"note":"a\u001b[2Jb\u202e"} (line 4)`; !strings.HasSuffix(shown.Load().(string), want) {
			t.Errorf("the user was shown %q", shown.Load())
		}
		for _, refusal := range []*mcp.ElicitResult{
			{Action: "decline"}, {Action: "accept", Content: map[string]any{"approve": false}},
		} {
			reply.Store(refusal)
			a.run(refundScript, "asking\ndenied: …not approved\n…")
		}

		reply.Store(&mcp.ElicitResult{Action: "cancel"})
		dismissed, held := a.run(refundScript, waits), a.run(statefulScript, waits)
		reply.Store(approval)
		a.resume(dismissed.RunID, "asking\ntrue")
		operate(t, dir, "approve", held.Pending[0].ID)
		a.resume(held.RunID, `"kept"`)
	}
}

func TestMCPClientThatFailsToAsk(t *testing.T) {
	broken := attended(protocolVersions[0], func(string) (*mcp.ElicitResult, error) { return nil, errors.New("no screen") })
	broken.start(t, withContract(t, shopContract)).run(refundScript, waits)
}

func TestMCPMoreQuestionsThanRoundTrips(t *testing.T) {
	var asked atomic.Int64
	a := attended(protocolVersions[1], func(string) (*mcp.ElicitResult, error) {
		asked.Add(1)
		return approval, nil
	}).start(t, withContract(t, shopContract))
	first := a.run("@import(\"shop\")\n(1..12).count { shop.refund(\"$it\") }", "waiting\nalready written: 9 × …\n…")
	if a.resume(first.RunID, "12"); asked.Load() != 12 {
		t.Errorf("the user was asked %d times", asked.Load())
	}
}

func TestMCPRunWaitsForTheOperator(t *testing.T) {
	dir := withContract(t, shopContract)
	a := client{}.start(t, dir)
	approved, denied, taken, held := a.run(refundScript, waits), a.run(refundScript, waits), a.run(refundScript, waits), a.run(statefulScript, waits)
	a.resume(approved.RunID, waits)
	a.resume(held.RunID, waits)
	operate(t, dir, "approve", held.Pending[0].ID)
	a.resume(held.RunID, `"kept"`)
	a.resume(held.RunID, `"kept"`)
	must(t, a.Close())

	operate(t, dir, "approve", approved.Pending[0].ID)
	operate(t, dir, "deny", denied.Pending[0].ID)
	operate(t, dir, "approve", taken.Pending[0].ID)
	operate(t, dir, "resume", taken.RunID)
	later := client{}.start(t, dir)
	if done := later.resume(approved.RunID, "asking\ntrue"); len(done.Writes) != 2 || done.Writes[0].Count != 1 {
		t.Errorf("the writes are %+v", done.Writes)
	}
	later.resume(denied.Pending[0].ID, "asking\ndenied: …\n…")
	later.resume(taken.RunID, "asking\ntrue")
}

func TestMCPBoundsItsProcesses(t *testing.T) {
	dir := withContract(t, shopContract)
	a := client{}.start(t, dir)
	var held answer
	for range 16 {
		held = a.run(statefulScript, waits)
	}
	a.run(statefulScript, "invalid: 16 runs are in progress…")
	operate(t, dir, "deny", held.Pending[0].ID)
	a.resume(held.RunID, "denied: …\n…")
	a.run(statefulScript, waits)
}

func TestMCPAgentCannotApprove(t *testing.T) {
	dir := withContract(t, shopContract)
	var asked atomic.Bool
	a := attended("", func(string) (*mcp.ElicitResult, error) {
		asked.Store(true)
		return approval, nil
	}).start(t, dir, "--elicit=false")
	waiting := a.run(refundScript, waits)
	a.call("run", fmt.Sprintf(`{"resume": %q, "approve": true}`, waiting.RunID), "invalid: …unknown field…")
	for _, state := range []string{"", "made up"} {
		result, err := a.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "run", Arguments: map[string]string{"resume": waiting.RunID},
			RequestState: state, InputResponses: mcp.InputResponseMap{waiting.Pending[0].ID: approval},
		})
		if err != nil || !result.IsError {
			t.Errorf("an answer that nobody asked for gave %+v, %v", result, err)
		}
	}
	if a.resume(waiting.RunID, waits); asked.Load() {
		t.Error("the client was asked")
	}

	output, _ := shell(t, dir, "echo '6 * 7' | effc run - --json --contract contract.yaml")
	var own answer
	must(t, json.Unmarshal([]byte(output), &own))
	a.resume(own.RunID, "invalid: run … was not started through this server")
}
