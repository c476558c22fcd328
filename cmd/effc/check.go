package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
)

type checkFlags struct {
	hostFlags
	json, types, actor bool
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "check SCRIPT...",
		Short: "Check types and effects, and print what the script may and may not do",
		Args:  needs("a script, or - for the standard input"),
		RunE:  action(flags.check),
	}
	flags.addContract(command)
	flags.addGrant(command)
	command.Flags().BoolVar(&flags.json, "json", false, "print one JSON object, with the diagnostics in it")
	command.Flags().BoolVar(&flags.types, "types", false, "print each function's inferred type and effect row")
	command.Flags().BoolVar(&flags.actor, "actor", false, "check the script as an actor, and print what it stores")
	return command
}

func (f *checkFlags) check(ctx context.Context, paths []string) error {
	sources, err := readScript(paths)
	if err != nil {
		return err
	}
	return f.withHost(func(host *effc.Host) error {
		check := host.Check
		if f.actor {
			check = host.CheckActor
		}
		report, err := check(ctx, sources...)
		if report == nil {
			return err
		}
		if !f.types {
			report.Functions = nil
		}
		if f.json {
			return printJSON(report, err)
		}
		if err != nil {
			return err
		}
		return f.printReport(report)
	})
}

func (f *checkFlags) printReport(report *effc.Report) error {
	for _, warning := range report.Diagnostics {
		fmt.Fprintln(os.Stderr, styleOf(os.Stderr).messages(warning.String()))
	}
	var text strings.Builder
	for _, function := range report.Functions {
		fmt.Fprintln(&text, function)
	}
	mayNot := "anything else"
	if len(report.Unused) > 0 {
		mayNot = strings.Join(report.Unused, ", ") + ", or " + mayNot
	}
	fmt.Fprintf(&text, "may:     %s\n", effectList(report.Effects))
	for _, name := range report.Effects {
		if lines := report.Conditions[name]; lines != nil {
			fmt.Fprintf(&text, "         %s %s\n", name, strings.Join(lines, "\n           and "))
		}
	}
	for i, flow := range report.Flows {
		heading := "reaches:"
		if i > 0 {
			heading = ""
		}
		fmt.Fprintf(&text, "%-8s %s, line %d: %s\n", heading, flow.Operation, flow.Line, flowText(flow))
	}
	fmt.Fprintf(&text, "may not: %s\n", mayNot)
	if f.actor {
		fmt.Fprintf(&text, "stores:  %s\n", cmp.Or(strings.Join(report.Stored, ", "), "nothing"))
	}
	if len(report.Results) > 0 {
		fmt.Fprintf(&text, "result:  must be %s\n", strings.Join(report.Results, " and "))
	}
	if f.contract != nil || report.Budget != effects.DefaultBudget() {
		fmt.Fprintf(&text, "within:  %s\n", budgetText(report.Budget))
	}
	return printText(printable(text.String()))
}

// flowText says which labelled data a call may depend on, and where that comes from.
func flowText(flow effc.CallFlow) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(flow.From)) {
		var labels []string
		for _, label := range flow.From[name] {
			labels = append(labels, fmt.Sprintf("%s (%s)", label, flow.Sources[label]))
		}
		if name == effects.WholeCall {
			name = "whether it is called"
		}
		parts = append(parts, name+" ← "+strings.Join(labels, ", "))
	}
	if len(parts) == 0 {
		parts = []string{"no labelled data"}
	}
	if after := flow.After.Without(flow.From.All()); len(after) > 0 {
		parts = append(parts, "after "+after.String())
	}
	return strings.Join(parts, "; ")
}

// budgetText leaves out the limits that few scripts meet, unless the contract has changed them.
func budgetText(budget effc.Budget) string {
	usual := effects.DefaultBudget()
	always := []effects.Resource{effects.Fuel, effects.Memory, effects.Wall, effects.Output, effects.Calls}
	var amounts []string
	for _, resource := range effects.Resources() {
		if slices.Contains(always, resource) || *budget.Limit(resource) != *usual.Limit(resource) {
			amounts = append(amounts, budget.Amount(resource))
		}
	}
	return strings.Join(amounts, ", ")
}

func effectList(names []string) string {
	if len(names) == 0 {
		return "only compute"
	}
	return strings.Join(names, ", ")
}
