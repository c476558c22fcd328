// Command crm is a host that gives a script three effects, and runs a revenue report with them.
//
//	go run ./samples/crm [SEGMENT]
package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"

	"github.com/effc/effc"
)

var (
	//go:embed report.effc
	script []byte
	//go:embed contract.yaml
	contractText []byte
)

func main() {
	segment := "enterprise"
	if len(os.Args) > 1 {
		segment = os.Args[1]
	}
	if err := report(context.Background(), segment, os.Stdout); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", effc.StatusOf(err), err)
		os.Exit(1)
	}
}

func report(ctx context.Context, segment string, out io.Writer) error {
	contract, err := effc.ParseContract("contract.yaml", contractText)
	if err != nil {
		return err
	}
	host, err := effc.NewHost(
		effc.WithHandlers(crm(), reporting(), mail(out)),
		effc.WithContract(contract),
		effc.WithProgress(os.Stderr),
	)
	if err != nil {
		return err
	}
	defer host.Close()

	program, err := host.Compile(ctx, "report.effc", script)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "the script may use:", program.Manifest().Effects)

	input := map[string]any{"segment": segment, "recipient": "finance@example.com"}
	result, err := program.Run(ctx, input, effc.WithOutput(out))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "result: %s\ncalls: %d, of which writes: %d\n", result.Value, result.Usage.Calls, len(result.Writes))
	return nil
}
