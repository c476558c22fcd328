package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
)

// attend has the host ask for approvals at the terminal, if there is one, and say when a run waits live.
func (f *hostFlags) attend() {
	f.announceWaits()
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
		f.limits = append(f.limits, effc.OnAsk((&prompter{in: bufio.NewReader(os.Stdin), out: os.Stderr}).ask))
	}
}

func (f *hostFlags) announceWaits() {
	f.limits = append(f.limits, effc.OnWait(func(pending effc.Pending) {
		fmt.Fprintf(os.Stderr, "effc: waiting in this process, since the run holds state:\n%s", describePending(pending))
	}))
}

const approvalPrompt = "Allow this one call? [y/N] "

func isYes(line string) bool {
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes"
}

// prompter asks one question at a time.
type prompter struct {
	mutex sync.Mutex
	in    *bufio.Reader
	out   io.Writer
}

// ask takes its line even if the question has been answered elsewhere meanwhile, so that a yes never goes to a
// question other than the one that was shown.
func (p *prompter) ask(ctx context.Context, pending effc.Pending) (bool, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	fmt.Fprintf(p.out, "\neffc: the script asks for %s\n%s", describeCall(pending), approvalPrompt)
	line, err := p.in.ReadString('\n')
	return isYes(line), err
}

func describeCall(pending effc.Pending) string {
	text := fmt.Sprintf("%s %s (line %d)", pending.Operation, pending.Args, pending.Line)
	if len(pending.Labels) > 0 {
		text += fmt.Sprintf(", which may depend on %s data", pending.Labels)
	}
	return visible(text)
}

func describePending(pending effc.Pending) string {
	commands := "effc approve %[1]s   or   effc deny %[1]s"
	if pending.Needs == journal.Settlement {
		commands = "effc settle %[1]s --done [--result JSON] | --failed | --retry"
	}
	return "  " + describeCall(pending) + "\n    " + fmt.Sprintf(commands, pending.ID) + "\n"
}

func describeWaiting(result *effc.Result) string {
	var text strings.Builder
	for _, pending := range result.Pending {
		text.WriteString(describePending(pending))
	}
	if len(result.Writes) > 0 {
		text.WriteString(describeWrites(result.Writes) + "\n")
	}
	return text.String() + "then: effc resume " + result.RunID
}

// describeWrites counts the writes of each line and outcome.
func describeWrites(writes []effc.Write) string {
	var items []string
	counts := map[string]int{}
	for _, write := range writes {
		item := fmt.Sprintf("%s (line %d%s, %s)", write.Operation, write.Line, labelled(" of child ", write.Run), write.Outcome)
		if counts[item]++; counts[item] == 1 {
			items = append(items, item)
		}
	}
	for i, item := range items {
		if counts[item] > 1 {
			items[i] = fmt.Sprintf("%d × %s", counts[item], item)
		}
	}
	return "writes so far: " + strings.Join(items, ", ")
}

// visible escapes, as JSON would, each character that could steer a terminal or that shows as nothing.
func visible(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) && !unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return safe.String()
}
