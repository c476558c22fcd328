package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/contract"
	"github.com/effc/effc/internal/artifact"
	"github.com/effc/effc/lease"
)

const usualLifetime = time.Hour

// addGrant adds the flags that say on whose behalf a script runs.
func (f *hostFlags) addGrant(command *cobra.Command) {
	command.Flags().Func("context", "what conditions see as context: a `JSON` object or @FILE", func(text string) (err error) {
		facts := []byte(text)
		if path, fromFile := strings.CutPrefix(text, "@"); fromFile {
			facts, err = readJSONFile(path, contract.MaxSize)
		}
		f.limits = append(f.limits, effc.WithContext(facts))
		return err
	})
	command.Flags().Func("lease", "the `FILE` of a lease that narrows the contract, or its token", func(text string) error {
		token, err := readToken(text)
		f.limits = append(f.limits, effc.WithLease(token))
		return err
	})
}

func readToken(text string) (string, error) {
	if lease.IsToken(text) {
		return text, nil
	}
	token, err := readFile(text, lease.MaxSize)
	return string(token), err
}

func readLease(text string) (*effc.Lease, error) {
	token, err := readToken(text)
	if err != nil {
		return nil, err
	}
	return effc.ParseLease(token)
}

func leaseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lease",
		Short: "Issue, narrow, show and revoke leases: signed contracts that expire",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("lease needs issue, narrow, show or revoke") },
	}
	var flags leaseFlags
	issue := &cobra.Command{
		Use: "issue --contract FILE", Short: "Sign a contract's rules and budget, and print the token",
		Args: cobra.NoArgs, RunE: action(flags.issue),
	}
	narrow := &cobra.Command{
		Use: "narrow LEASE", Short: "Print a token that allows less, or expires sooner; this needs no key",
		Args: cobra.ExactArgs(1), RunE: action(flags.narrow),
	}
	for _, granting := range []*cobra.Command{issue, narrow} {
		flags.addContract(granting)
		granting.Flags().Lookup("contract").Usage = "the `FILE` whose rules and budget the lease holds"
		granting.Flags().DurationVar(&flags.lifetime, "for", usualLifetime, "the `DURATION` until the lease expires")
		granting.Flags().StringVar(&flags.holder, "holder", "", "a `NAME` that says whom the lease is meant for")
	}
	show := &cobra.Command{
		Use: "show LEASE", Short: "Print what a lease says, and whether it is in force here",
		Args: cobra.ExactArgs(1), RunE: action(flags.show),
	}
	show.Flags().BoolVar(&flags.json, "json", false, "print one JSON object")
	command.AddCommand(issue, narrow, show, &cobra.Command{
		Use: "revoke LEASE | ID", Short: "End a lease and all its narrowings, even in runs that have started",
		Args: cobra.ExactArgs(1), RunE: action(flags.revoke),
	})
	return command
}

type leaseFlags struct {
	hostFlags
	lifetime time.Duration
	holder   string
	json     bool
}

func (f *leaseFlags) terms(granted *effc.Contract) effc.LeaseTerms {
	return effc.LeaseTerms{Contract: granted, Expires: time.Now().Add(f.lifetime), Holder: f.holder}
}

func (f *leaseFlags) issue(context.Context, []string) error {
	if f.contract == nil {
		return usagef("lease issue needs --contract FILE")
	}
	granted, err := effc.LoadContract(*f.contract)
	if err != nil {
		return err
	}
	return f.withHost(func(host *effc.Host) error { return printToken(host.IssueLease(f.terms(granted))) })
}

func (f *leaseFlags) narrow(_ context.Context, args []string) error {
	wider, err := readLease(args[0])
	if err != nil {
		return err
	}
	var granted *effc.Contract
	if blocks := wider.Blocks(); f.contract == nil {
		granted, err = effc.ParseContract(wider.String(), blocks[len(blocks)-1].Contract)
	} else {
		granted, err = effc.LoadContract(*f.contract)
	}
	if err != nil {
		return err
	}
	return printToken(effc.NarrowLease(wider, f.terms(granted)))
}

func printToken(made *effc.Lease, err error) error {
	if err != nil {
		return err
	}
	return printText(made.Token() + "\n")
}

// leaseRecord is what lease show prints.
type leaseRecord struct {
	ID      string        `json:"id"`
	Issuer  string        `json:"issuer"`
	Expires time.Time     `json:"expires"`
	InForce bool          `json:"in_force"`
	Reason  string        `json:"reason,omitempty"`
	Blocks  []lease.Block `json:"blocks"`
}

func (f *leaseFlags) show(_ context.Context, args []string) error {
	held, err := readLease(args[0])
	if err != nil {
		return err
	}
	return f.withHost(func(host *effc.Host) error {
		record := leaseRecord{ID: held.ID(), Issuer: artifact.Signer(held.Issuer()).String(), Expires: held.Expires(), Blocks: held.Blocks()}
		refused := host.CheckLease(held)
		if record.InForce = refused == nil; refused != nil {
			record.Reason = refused.Error()
		}
		if f.json {
			return printJSON(record, nil)
		}
		return printText(printable(record.String()))
	})
}

func (r leaseRecord) String() string {
	standing := "in force"
	if !r.InForce {
		standing = "not in force: " + r.Reason
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "id:      %s\nissuer:  %s\nexpires: %s\nstatus:  %s\n", r.ID, r.Issuer, r.Expires.Format(time.RFC3339), standing)
	for _, block := range r.Blocks {
		fmt.Fprintf(&text, "block %s, until %s", block.ID, block.Expires.Format(time.RFC3339))
		if block.Holder != "" {
			fmt.Fprintf(&text, ", for %q", block.Holder)
		}
		fmt.Fprintf(&text, "\n  %s\n", oneLine(block.Contract))
	}
	return text.String()
}

// oneLine undoes the escapes that would hide < and && in a condition, and any line breaks that could pass for a block.
func oneLine(contract json.RawMessage) []byte {
	var value any
	var line bytes.Buffer
	decoder, encoder := json.NewDecoder(bytes.NewReader(contract)), json.NewEncoder(&line)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	_ = errors.Join(decoder.Decode(&value), encoder.Encode(value)) // a block's contract is valid JSON
	return bytes.TrimSpace(line.Bytes())
}

func (f *leaseFlags) revoke(_ context.Context, args []string) error {
	id := args[0]
	if !lease.IsID(id) {
		held, err := readLease(id)
		if err != nil {
			return err
		}
		id = held.ID()
	}
	return f.withHost(func(host *effc.Host) error {
		if err := host.RevokeLease(id); err != nil {
			return err
		}
		return printText("revoked " + id + "\n")
	})
}
