// Command auction keeps an auction and a ledger as actors, in a directory. Each command is a new process:
//
//	go run ./samples/auction DIR bid NAME AMOUNT   bids, and opens the auction for an hour if it is the first
//	go run ./samples/auction DIR close             ends it early, and prints the takings
package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/effc/effc"
	actors "github.com/effc/effc/actor/sqlite"
	"github.com/effc/effc/effects"
	journals "github.com/effc/effc/journal/sqlite"
)

//go:embed *.effc contract.yaml
var files embed.FS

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
	bidding := len(args) == 4 && args[1] == "bid"
	if !bidding && (len(args) != 2 || args[1] != "close") {
		return errors.New("usage: auction DIR bid NAME AMOUNT, or auction DIR close")
	}
	text, _ := files.ReadFile("contract.yaml")
	contract, err := effc.ParseContract("contract.yaml", text)
	if err != nil {
		return err
	}
	store, journal := actors.New(filepath.Join(args[0], "actors.db")), journals.New(filepath.Join(args[0], "journal.db"))
	defer store.Close()
	defer journal.Close()
	// The contract's fake declares mail for `effc check`. Here it prints instead.
	mail := func(effects.Setup) (effc.Handler, error) { return effc.Effect("mail", effc.Op("send", send)), nil }
	host, err := effc.NewHost(effc.WithContract(contract), effc.WithProvider("fake", mail), effc.WithActors(store), effc.WithJournal(journal))
	if err != nil {
		return err
	}
	defer host.Close()

	ledger, err := open(ctx, host, "ledger", "ledger.effc", "fun takings(): Int")
	if err != nil {
		return err
	}
	auction, err := open(ctx, host, "the vase", "auction.effc", "fun bid(who: String, amount: Int): Int\nfun close()")
	if err != nil {
		return err
	}
	if bidding {
		return bid(ctx, auction, args[2], args[3])
	}
	return finish(ctx, auction, ledger)
}

func open(ctx context.Context, host *effc.Host, name, file, entryPoints string) (*effc.Actor, error) {
	script, _ := files.ReadFile(file)
	program, err := host.Compile(ctx, file, script, effc.AsActor())
	if err == nil {
		err = program.Require(entryPoints)
	}
	if err != nil {
		return nil, err
	}
	return host.OpenActor(ctx, name, program)
}

func bid(ctx context.Context, auction *effc.Actor, who, amount string) error {
	number, err := strconv.Atoi(amount)
	if err != nil {
		return err
	}
	result, err := auction.Call(ctx, "bid", map[string]any{"who": who, "amount": number})
	if err == nil {
		fmt.Printf("that is bid number %s\n", result.Value)
	}
	return err
}

func finish(ctx context.Context, auction, ledger *effc.Actor) error {
	if _, err := auction.Call(ctx, "close", nil); err != nil {
		return err
	}
	// The message arrives after the call. If nobody has bid, there is none.
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		result, err := ledger.Call(ctx, "takings", nil)
		if err != nil {
			return err
		}
		if string(result.Value) != "0" || time.Now().After(deadline) {
			fmt.Printf("the takings are %s\n", result.Value)
			return nil
		}
	}
}
