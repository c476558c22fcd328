package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/contract"
	"github.com/effc/effc/handlers/clock"
	"github.com/effc/effc/handlers/fake"
	"github.com/effc/effc/handlers/fs"
	"github.com/effc/effc/handlers/http"
	"github.com/effc/effc/handlers/kv"
	"github.com/effc/effc/handlers/llm"
	"github.com/effc/effc/handlers/mcp"
	"github.com/effc/effc/handlers/openapi"
	"github.com/effc/effc/handlers/random"
	"github.com/effc/effc/internal/userdir"
)

// cgroupVariable names a delegated cgroup. Every script then runs in namespaces, and in a group of its own there.
const cgroupVariable = "EFFC_CGROUP"

// chosenLauncher is nil if the contract is to choose.
func chosenLauncher() effc.Launcher {
	if cgroup := os.Getenv(cgroupVariable); cgroup != "" {
		return effc.Namespaces{Cgroup: cgroup}
	}
	return nil
}

// hostFlags gathers the options that a command's flags give to its host.
type hostFlags struct {
	contract *string
	// amounts holds the budget flags as they were given, by name.
	amounts map[string]string
	limits  []effc.HostOption
}

func (f *hostFlags) addContract(command *cobra.Command) {
	command.Flags().Func("contract", "the `FILE` that provides and allows effects (default: console alone)", func(path string) error {
		if f.contract != nil {
			return errors.New("there can be only one contract")
		}
		f.contract = &path
		return nil
	})
}

func (f *hostFlags) addBudget(command *cobra.Command) {
	for _, flag := range []struct{ name, usage string }{
		{"fuel", "the most steps to take, `N`"},
		{"memory", "the `SIZE` of the live heap, such as 64MiB"},
		{"wall", "the `DURATION` of the run, such as 500ms"},
		{"output", "the `SIZE` of what is printed"},
		{"calls", "the most calls of the host, `N`"},
		{"message", "the `SIZE` of the input, the result, and each call and answer"},
		{"children", "the most scripts to spawn, `N`"},
		{"tokens", "the most that language models read and write, `N`"},
		{"storage", "the `SIZE` of the run's evidence"},
	} {
		command.Flags().Func(flag.name, "budget: "+flag.usage, func(amount string) error { return f.limit(flag.name, amount) })
	}
}

func (f *hostFlags) limit(name, amount string) error {
	limit, err := contract.ParseLimit(name, amount)
	if f.amounts == nil {
		f.amounts = map[string]string{}
	}
	f.amounts[name], f.limits = amount, append(f.limits, effc.WithBudget(limit))
	return err
}

// options gives all that a host needs but its contract.
func (f *hostFlags) options() []effc.HostOption {
	options := []effc.HostOption{
		effc.WithProgress(os.Stderr),
		effc.WithProvider("fs", fs.Provide),
		effc.WithProvider("http", http.Provide),
		effc.WithProvider("clock", clock.Provide),
		effc.WithProvider("random", random.Provide),
		effc.WithProvider("kv", kv.Provider(userdir.State)),
		effc.WithProvider("llm", llm.Provide),
		effc.WithProvider("mcp", mcp.Provide),
		effc.WithProvider("openapi", openapi.Provide),
		effc.WithProvider("fake", fake.Provider(effc.ParseSignatures)),
	}
	if launcher := chosenLauncher(); launcher != nil {
		options = append(options, effc.WithLauncher(launcher))
	}
	return append(options, f.limits...)
}

// withHost lends a host to work.
func (f *hostFlags) withHost(work func(*effc.Host) error) error {
	options := f.options()
	if f.contract != nil {
		loaded, err := effc.LoadContract(*f.contract)
		if err != nil {
			return err
		}
		options = append(options, effc.WithContract(loaded))
	}
	host, err := effc.NewHost(options...)
	if err != nil {
		return err
	}
	return errors.Join(work(host), host.Close())
}

// needs is the check that a command has at least one argument, and says what is missing.
func needs(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New(command.Name() + " needs " + what)
		}
		return nil
	}
}
