package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	shown := map[string]bool{}
	for line := range strings.Lines(examples) {
		line, _, _ = strings.Cut(strings.NewReplacer("'", "", ": ", ":").Replace(line), " > ")
		command, args, err := newRootCommand().Find(strings.Fields(line)[1:])
		must(t, err)
		must(t, command.ParseFlags(args))
		must(t, command.ValidateArgs(command.Flags().Args()))
		must(t, command.ValidateRequiredFlags())
		for ; command != nil; command = command.Parent() {
			shown[command.CommandPath()] = true
		}
	}
	for commands := []*cobra.Command{newRootCommand()}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		if !shown[commands[0].CommandPath()] {
			t.Errorf("%s has no example", commands[0].CommandPath())
		}
	}
	replay(t, t.TempDir(), `$ effc runs replay --help | grep -A 1 Examples
Examples:
  effc runs replay RUN_ID
$ effc __complete runs re 2>&1 | head -n 1 | cut -f 1
replay
`)
}
