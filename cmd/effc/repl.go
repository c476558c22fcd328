package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/internal/assist"
)

const replHelp = `Type a declaration, a statement or an expression. An unfinished line goes on with the next.
  :type EXPRESSION   its type and effect row, without running it
  :effects [WORD]    the operations that the contract allows
  :{ … :}            on lines of their own, make one input of several lines
  :help, :quit
Tab completes. Ctrl-C drops a line or stops a run, and Ctrl-D leaves.
`

var replCommands = []string{":type ", ":effects", ":help", ":quit"}

func replCommand() *cobra.Command {
	var flags hostFlags
	command := &cobra.Command{
		Use:   "repl",
		Short: "Run a script as you type it, line by line",
		Args:  cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			flags.announceWaits()
			return flags.withJournal(func(host *effc.Host) error {
				r := &repl{host: host, dialogue: host.NewDialogue()}
				r.lines = openLines(r.complete)
				return errors.Join(r.converse(ctx), r.lines.Close(), r.dialogue.Close())
			})
		}),
	}
	flags.addContract(command)
	flags.addBudget(command)
	flags.addGrant(command)
	return command
}

type repl struct {
	host     *effc.Host
	dialogue *effc.Dialogue
	lines    lineSource
	// begun holds the earlier lines of the input that is being typed.
	begun string
}

// converse goes on after a failure. Unless a person saw that, it ends as the first failure did.
func (r *repl) converse(ctx context.Context) (outcome error) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	for {
		input, err := r.read(ctx)
		switch {
		case errors.Is(err, errDropped):
			continue
		case errors.Is(err, io.EOF) || slices.Contains([]string{":quit", ":q"}, strings.TrimSpace(input)):
			return outcome
		case err != nil:
			return err
		}
		if err := r.obey(ctx, input); err != nil {
			report(&failure{err})
			if _, attended := r.lines.(*terminalLines); !attended && statusOf(err) == effc.StatusCancelled {
				return &shown{err}
			} else if !attended && outcome == nil {
				outcome = &shown{err}
			}
		}
	}
}

// read gives one input. An empty line ends one that has no bracket open.
func (r *repl) read(ctx context.Context) (string, error) {
	defer func() { r.begun = "" }()
	inBlock := false
	for prompt := ">>> "; ; prompt = "... " {
		line, err := readLine(ctx, r.lines, prompt)
		if errors.Is(err, io.EOF) && r.begun != "" {
			return r.begun, nil
		} else if err != nil {
			return "", err
		}
		text, word := r.begun+line, strings.TrimSpace(line)
		switch {
		case len(text) > grammar.MaxSourceBytes:
			return "", usagef("an input is larger than 1 MiB")
		case word == ":{" && r.begun == "":
			inBlock = true
			continue
		case word == ":}" && inBlock:
			return r.begun, nil
		case inBlock:
		case r.begun == "" && strings.HasPrefix(word, ":") && !strings.HasPrefix(word, "::"):
			return word, nil
		case !grammar.Continues([]byte(text)) || word == "" && !grammar.EndingOf([]byte(text)).Unfinished:
			return text, nil
		}
		r.begun = text + "\n"
	}
}

func (r *repl) obey(ctx context.Context, input string) error {
	command, argument, _ := strings.Cut(input, " ")
	argument = strings.TrimSpace(argument)
	switch {
	case strings.TrimSpace(input) == "":
		return nil
	case !strings.HasPrefix(input, ":") || strings.HasPrefix(input, "::"):
		err := r.enter(ctx, input)
		if isHabit := slices.Contains([]string{"exit", "quit", "help"}, strings.TrimSuffix(strings.TrimSpace(input), "()")); isHabit && statusOf(err) == effc.StatusRejected {
			return usagef(":quit or Ctrl-D leaves, and :help lists the other commands")
		}
		return err
	case command == ":help" || command == ":h":
		return printText(replHelp)
	case command == ":effects":
		return printDescription(r.host, argument)
	case command != ":type" && command != ":t":
		return usagef("there is no command %.40s; :help lists them", command)
	case argument == "":
		return usagef(":type needs an expression")
	}
	text, err := r.script().TypeOf(argument)
	if err != nil {
		return err
	}
	return printText(printable(text) + "\n")
}

func (r *repl) enter(ctx context.Context, input string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	output := &lineTracker{Writer: r.lines}
	result, err := r.dialogue.Enter(ctx, []byte(input), effc.WithOutput(output), effc.OnAsk(r.lines.Ask))
	if err != nil && len(result.Writes) > 0 {
		err = fmt.Errorf("%w\n%s", err, describeWrites(result.Writes))
	}
	if unwritten := printText(output.lineBreak()); err == nil {
		return unwritten
	}
	return err
}

func (r *repl) script() assist.Script {
	sources, offer := r.dialogue.Script()
	script := assist.Script{Host: offer}
	for _, source := range sources {
		script.Sources = append(script.Sources, diag.NewSource(source.Name, source.Text))
	}
	return script
}

// complete gives the words that could replace the end of what stands before the cursor, and what is left before them.
func (r *repl) complete(before string) (head string, words []string) {
	if strings.TrimSpace(before) == "" {
		return before, []string{"    "}
	}
	if command, expression, hasArgument := strings.Cut(before, " "); strings.HasPrefix(before, ":") && r.begun == "" {
		if !hasArgument {
			return "", slices.DeleteFunc(slices.Clone(replCommands), func(c string) bool { return !strings.HasPrefix(c, command) })
		}
		head, before = command+" ", expression
	}
	script, source := r.script(), diag.NewSource("input", []byte(r.begun+before))
	script.Sources = append(script.Sources, source)
	replaced, suggestions := script.Complete(source, len(source.Text))
	typed := replaced.Text()
	for _, suggestion := range suggestions {
		if (strings.HasPrefix(suggestion.Text, typed) || strings.HasPrefix(suggestion.Name, typed)) && !suggestion.Forbidden {
			words = append(words, diag.Printable(suggestion.Text))
		}
	}
	slices.Sort(words)
	return head + strings.TrimSuffix(before, typed), words
}
