// Command approval runs a script that must wait for a person before it sends mail. No process waits meanwhile:
//
//	go run ./samples/approval JOURNAL              starts the run, and prints the call that it stops at
//	go run ./samples/approval JOURNAL PENDING_ID   approves that call, and resumes the run
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/sqlite"
)

var (
	//go:embed remind.effc
	script []byte
	//go:embed contract.yaml
	contractText []byte
)

// Invoice is a bill that has not been paid.
type Invoice struct {
	Number, Days    int
	Customer, Email string
}

func overdue(context.Context, struct{}) ([]Invoice, error) {
	fmt.Println("(reading the invoices)")
	return []Invoice{{17, 4, "Acme", "acme@example.com"}, {12, 41, "Borealis", "borealis@example.com"}}, nil
}

func send(_ context.Context, message struct{ To, Body string }) (struct{}, error) {
	_, err := fmt.Printf("(mail to %s: %s)\n", message.To, message.Body)
	return struct{}{}, err
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 1 && len(args) != 2 {
		return errors.New("usage: approval JOURNAL [PENDING_ID]")
	}
	contract, err := effc.ParseContract("contract.yaml", contractText)
	if err != nil {
		return err
	}
	store := sqlite.New(args[0])
	defer store.Close()
	host, err := effc.NewHost(effc.WithContract(contract), effc.WithJournal(store), effc.WithHandlers(
		effc.Effect("invoices", effc.Op("overdue", overdue, effc.ReadOnly())),
		effc.Effect("mail", effc.Op("send", send)),
	))
	if err != nil {
		return err
	}
	defer host.Close()

	var result *effc.Result
	if len(args) == 1 {
		result, err = start(ctx, host)
	} else {
		result, err = approve(ctx, host, args[1])
	}
	if effc.StatusOf(err) != effc.StatusWaiting {
		return err
	}
	for _, pending := range result.Pending {
		fmt.Printf("waiting: %s %s\nto approve, add: %s\n", pending.Operation, pending.Args, pending.ID)
	}
	return nil
}

func start(ctx context.Context, host *effc.Host) (*effc.Result, error) {
	program, err := host.Compile(ctx, "remind.effc", script)
	if err != nil {
		return nil, err
	}
	return program.Run(ctx, nil, effc.WithOutput(os.Stdout))
}

func approve(ctx context.Context, host *effc.Host, pendingID string) (*effc.Result, error) {
	if err := host.Approve(ctx, pendingID); err != nil {
		return nil, err
	}
	runID, _ := journal.SplitCallID(pendingID)
	return host.Resume(ctx, runID, effc.WithOutput(os.Stdout))
}
