package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/mcpserver"
)

type mcpFlags struct {
	toolFlags
	listen, tokenFile string
	hosts             []string
	elicit            bool
}

func mcpCommand() *cobra.Command {
	var flags mcpFlags
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools describe, check and run to an agent, over stdio or HTTP",
		Args:  cobra.NoArgs,
		RunE:  action(flags.serve),
		PreRun: func(command *cobra.Command, _ []string) {
			// Over HTTP, whoever holds the token could answer, so it takes the operator's word that a person does.
			if !command.Flags().Changed("elicit") {
				flags.elicit = flags.listen == ""
			}
		},
	}
	flags.addTools(command)
	flags.addBudget(command)
	flags.addGrant(command)
	command.Flags().StringVar(&flags.listen, "listen", "", "serve streamable HTTP at this `ADDRESS`; a port alone is on loopback")
	command.Flags().StringVar(&flags.tokenFile, "token-file", "", "the `FILE` with the bearer token for HTTP; it is made if it is missing")
	command.Flags().StringArrayVar(&flags.hosts, "allow-host", nil, "another `NAME` by which clients reach the server")
	command.Flags().BoolVar(&flags.elicit, "elicit", false, "have the client ask its user for approvals (default: on stdio only)")
	command.AddCommand(saveCommand())
	return command
}

func (f *mcpFlags) serve(ctx context.Context, _ []string) error {
	switch {
	case f.listen != "" && f.tokenFile == "":
		return usagef("--listen needs --token-file FILE, since whoever reaches the server can use all that the contract allows")
	case f.listen == "" && (f.tokenFile != "" || f.hosts != nil):
		return usagef("--token-file and --allow-host go with --listen")
	}
	note, err := f.serverNote()
	if err != nil {
		return err
	}
	f.limits = append(f.limits, effc.WithPools(effc.Pools{}))
	protocol := os.Stdout
	os.Stdout = os.Stderr // whatever a library prints must not reach the client as protocol
	ctx, stop := interruptible(ctx)
	defer stop()
	return f.withJournal(func(host *effc.Host) error {
		saved, err := f.loadTools(ctx, host)
		if err != nil {
			return err
		}
		server := mcpserver.New(ctx, mcpserver.Config{
			Host: host, Version: version(), Note: note, Saved: saved, Elicit: f.elicit, DescribeCall: describeCall,
		})
		defer server.Close()
		if f.listen != "" {
			return f.serveHTTP(server)
		}
		if err := server.ServeStream(os.Stdin, protocol); err != nil {
			return usagef("the connection to the client broke: %w", err)
		}
		return nil
	})
}

// serverNote is the note that resume reads, marked so that it differs from that of the operator's own runs.
func (f *mcpFlags) serverNote() (json.RawMessage, error) {
	var note struct {
		runNote
		Via string `json:"via"`
	}
	plain, err := f.note()
	if err == nil {
		err = json.Unmarshal(plain, &note)
	}
	if err != nil {
		return nil, err
	}
	note.Via = "mcp"
	return json.Marshal(note)
}

func (f *mcpFlags) serveHTTP(server *mcpserver.Server) error {
	token, err := readBearerToken(f.tokenFile)
	if err != nil {
		return err
	}
	listener, err := openListener(f.listen)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "effc: serving MCP at http://%s%s\n", listener.Addr(), mcpserver.Path)
	if !listener.IsLoopback() {
		fmt.Fprintln(os.Stderr, "effc: the token and all data cross the network unencrypted; put a proxy with TLS in front")
	}
	return server.Serve(listener, mcpserver.Access{Token: token, Hosts: append(f.hosts, listener.Name)})
}
