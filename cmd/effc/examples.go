package main

import (
	"strings"

	"github.com/spf13/cobra"
)

// examples is shown by help. Each line goes to the command that it calls, and to that command's group.
const examples = `effc run report.effc --contract contract.yaml --input '{"month": 3}'
effc check report.effc --contract contract.yaml
effc build report.effc --contract contract.yaml -o report.bin
effc verify report.bin
effc describe invoice --contract contract.yaml
effc runs list --status waiting --since 2h
effc runs show RUN_ID
effc runs verify --since 7d
effc runs replay RUN_ID
effc runs export --operation 'mail.*' --no-values
effc runs erase --older-than 7d
effc approve PENDING_ID
effc deny PENDING_ID
effc settle PENDING_ID --done --result true
effc resume RUN_ID
effc init --from mcp.json -o contract.yaml
effc lock --contract contract.yaml
effc mcp --contract contract.yaml
effc mcp save monthly_report report.effc --contract contract.yaml --description Reports
effc serve --contract contract.yaml --listen 8420 --token-file token
effc worker --contract contract.yaml --nats nats://127.0.0.1:4222
effc play --contract contract.yaml
effc lease issue --contract contract.yaml --for 8h --holder agent
effc lease narrow agent.lease --contract reader.yaml --for 10m
effc lease show agent.lease
effc lease revoke agent.lease
effc schema > contract.schema.json
effc fmt report.effc
effc test
effc test report.effc --record RUN_ID
effc bindgen mail.effc --package mail -o mail.go
effc doctor
effc lsp --contract contract.yaml
effc repl --contract contract.yaml
`

// addExamples waits until help is asked for, so that no other command pays for it.
func addExamples(root *cobra.Command) {
	help := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		var lines []string
		for line := range strings.SplitSeq(examples, "\n") {
			if strings.HasPrefix(line+" ", command.CommandPath()+" ") && (command != root || len(lines) < 2) {
				lines = append(lines, "  "+line)
			}
		}
		command.Example = strings.Join(lines, "\n")
		help(command, args)
	})
}
