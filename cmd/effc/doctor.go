package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/internal/toolchain"
	"github.com/effc/effc/internal/userdir"
	"github.com/effc/effc/runner"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show what this machine offers, and build and run a trial script",
		Args:  cobra.NoArgs,
		RunE:  action(doctor),
	}
}

func doctor(ctx context.Context, _ []string) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	cache, cacheErr := userdir.Cache()
	state, stateErr := userdir.State()
	if err := errors.Join(cacheErr, stateErr); err != nil {
		return usagef("%w", err)
	}
	showFinding("effc", version()+" on "+artifact.ThisPlatform)
	showFinding("link", string(toolchain.DefaultShape()))
	showFinding("cache", cache)
	showFinding("state", state)
	for _, protection := range runner.Confinement(cmp.Or(chosenLauncher(), runner.Plain())) {
		showFinding("confinement", protection)
	}
	root, release, err := toolchain.FindGo(ctx)
	if err != nil {
		showFinding("go", "none that suits, so only artifacts and cached scripts can run")
		return err
	}
	showFinding("go", release+" in "+root)
	if err := new(hostFlags).withHost(func(host *effc.Host) error { return trial(ctx, host) }); err != nil {
		return err
	}
	if chosenLauncher() == nil {
		showFinding("namespaces", namespacesFinding(ctx))
		showFinding("cgroup", "none; set "+cgroupVariable+" to a directory that has been delegated to you")
	}
	showFinding("trial", "a script was compiled, verified and run")
	return nil
}

// namespacesFinding tries them, since many things can forbid them. A machine without them is not at fault.
func namespacesFinding(ctx context.Context) string {
	apart := hostFlags{limits: []effc.HostOption{effc.WithLauncher(effc.Namespaces{})}}
	if err := apart.withHost(func(host *effc.Host) error { return trial(ctx, host) }); err != nil {
		return "none: " + err.Error()
	}
	return "they work, so a contract can say `confinement: namespaces`"
}

func showFinding(topic, finding string) { fmt.Printf("%-12s %s\n", topic+":", printable(finding)) }

func trial(ctx context.Context, host *effc.Host) error {
	program, err := host.Compile(ctx, "trial.effc", []byte("6 * 7"))
	if err != nil {
		return err
	}
	result, err := program.Run(ctx, nil)
	if err == nil && string(result.Value) != "42" {
		return fmt.Errorf("the trial script computed %s for 6 * 7", result.Value)
	}
	return err
}
