package mcpserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
)

// maxRepeated is the longest text that is given again as structured content. Clients limit a message's size.
const maxRepeated = 1 << 20

// mistake is an error in the use of a tool.
type mistake struct{ error }

func mistakef(format string, args ...any) error { return &mistake{fmt.Errorf(format, args...)} }

// outcome is what a client is told of a run. Some clients show a model the text and others the structure, so each
// must be enough to act on.
type outcome struct {
	Status      effc.Status      `json:"status"`
	RunID       string           `json:"run_id,omitempty"`
	Output      string           `json:"output,omitempty"`
	Result      json.RawMessage  `json:"result,omitempty"`
	Error       string           `json:"error,omitempty"`
	Budget      string           `json:"budget,omitempty"`
	Diagnostics effc.Diagnostics `json:"diagnostics,omitempty"`
	Writes      []writeCount     `json:"writes,omitempty"`
	Pending     []pendingCall    `json:"pending,omitempty"`
	// Next says what to do about a status other than ok.
	Next string `json:"next,omitempty"`

	labels effc.Labels
}

// writeCount stands for the writes of one line that had one outcome.
type writeCount struct {
	Operation string          `json:"operation"`
	Line      int64           `json:"line"`
	Outcome   journal.Outcome `json:"outcome"`
	Count     int             `json:"count"`
}

// pendingCall has no arguments. They may hold what the model must not see, and a person must not take them from it.
type pendingCall struct {
	ID        string       `json:"id"`
	Needs     journal.Need `json:"needs"`
	Operation string       `json:"operation"`
	Line      int64        `json:"line"`
}

func newOutcome(result *effc.Result, err error) *outcome {
	o := &outcome{
		Status: effc.StatusOf(err), RunID: result.RunID, Output: result.Output, Result: result.Value,
		Writes: countWrites(result.Writes), labels: result.Labels,
	}
	if errors.As(err, new(*mistake)) {
		o.Status = effc.StatusInvalid
	}
	if err != nil && o.Status != effc.StatusWaiting {
		o.Error = err.Error()
	}
	if ending, ok := errors.AsType[*effc.RunError](err); ok {
		o.Budget = ending.Budget
	}
	if diagnostics, ok := errors.AsType[effc.Diagnostics](err); ok {
		// Without the addition that would admit the script: that is advice for whoever owns the contract.
		o.Diagnostics, o.Error = diagnostics, diagnostics.Error()
	}
	for _, p := range result.Pending {
		o.Pending = append(o.Pending, pendingCall{p.ID, p.Needs, p.Operation, p.Line})
	}
	o.Next = o.advice()
	return o
}

func countWrites(writes []effc.Write) (counts []writeCount) {
	places := map[writeCount]int{}
	for _, write := range writes {
		kind := writeCount{Operation: write.Operation, Line: write.Line, Outcome: write.Outcome}
		if _, seen := places[kind]; !seen {
			places[kind], counts = len(counts), append(counts, kind)
		}
		counts[places[kind]].Count++
	}
	return counts
}

func (o *outcome) advice() string {
	switch {
	case o.Status == effc.StatusOK:
		return ""
	case o.Status == effc.StatusWaiting:
		return o.whatPeopleMustDo()
	case o.Status == effc.StatusRejected:
		return "Nothing ran."
	case o.Status == effc.StatusCancelled && o.RunID != "":
		return fmt.Sprintf("To go on from where it stopped, call run with {\"resume\": %q}.", o.RunID)
	case len(o.Writes) > 0:
		return "The writes are not undone. Leave them out of the next script."
	case o.RunID != "":
		return "Nothing was written."
	}
	return ""
}

func (o *outcome) whatPeopleMustDo() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Only the user may answer; never do it for them. Ask them to look at `effc runs show %s` in their terminal.\n", o.RunID)
	for _, p := range o.Pending {
		form := "%s (line %d) needs approval: `effc approve %[3]s` or `effc deny %[3]s`\n"
		if p.Needs == journal.Settlement {
			form = "Nobody knows whether %s (line %d) took effect: `effc settle %s` with --done, --failed or --retry\n"
		}
		fmt.Fprintf(&text, form, p.Operation, p.Line, p.ID)
	}
	fmt.Fprintf(&text, "Then call run with {\"resume\": %q}. Do not send the script again.", o.RunID)
	return text.String()
}

// toolResult's text is what `effc run` prints: the output, and then the result or the error.
func (o *outcome) toolResult() *mcp.CallToolResult {
	parts := []string{strings.TrimSuffix(o.Output, "\n"), string(o.Result)}
	if o.Status != effc.StatusOK {
		parts = append(parts, strings.TrimSuffix(string(o.Status)+": "+o.Error, ": "))
		for _, w := range o.Writes {
			parts = append(parts, fmt.Sprintf("already written: %d × %s (line %d, %s)", w.Count, w.Operation, w.Line, w.Outcome))
		}
	}
	text := joinLines(append(parts, o.Next))
	if text == "" {
		text = "ok; the script printed and returned nothing"
	}
	return toolResult(text, o, o.Status != effc.StatusOK)
}

func joinLines(parts []string) string {
	var text strings.Builder
	for _, part := range parts {
		if part != "" && text.Len() > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(part)
	}
	return text.String()
}

func checkResult(report *effc.Report) *mcp.CallToolResult {
	lines := []string{"ok; it only computes"}
	if len(report.Effects) > 0 {
		lines[0] = "ok; it may call " + strings.Join(report.Effects, ", ")
	}
	for _, name := range report.Effects {
		for _, condition := range report.Conditions[name] {
			lines = append(lines, name+" is allowed "+condition)
		}
	}
	for _, warning := range report.Diagnostics {
		lines = append(lines, fmt.Sprint(warning))
	}
	return toolResult(joinLines(lines), struct {
		Status      effc.Status         `json:"status"`
		Effects     []string            `json:"effects"`
		Conditions  map[string][]string `json:"conditions,omitempty"`
		Diagnostics effc.Diagnostics    `json:"diagnostics,omitempty"`
	}{effc.StatusOK, report.Effects, report.Conditions, report.Diagnostics}, false)
}

// toolResult is where all text becomes valid UTF-8, which a client's decoder may insist on.
func toolResult(text string, structure any, failed bool) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.ToValidUTF8(text, "\uFFFD")}}, IsError: failed}
	if structure != nil && len(text) <= maxRepeated {
		if encoded, err := json.Marshal(structure); err == nil {
			result.StructuredContent = json.RawMessage(strings.ToValidUTF8(string(encoded), "\uFFFD"))
		}
	}
	return result
}
