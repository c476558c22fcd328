package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc"
	"github.com/effc/effc/journal"
)

const (
	scriptName = "script.effc"
	// maxDescription is the most that describe gives without a word. Past it, it gives only names.
	maxDescription = 24 << 10
)

// connection is all that the server keeps for one client.
type connection struct {
	*Server
	// session has the labels of all that the client has been shown, with which its later scripts start.
	session *effc.Session
	// parked holds, by the state that was given with each, the questions that the client is to come back with.
	parked sync.Map
}

func (s *Server) connect() *mcp.Server {
	c := &connection{Server: s, session: s.Host.NewSession()}
	server := mcp.NewServer(&mcp.Implementation{Name: "effc", Version: s.Version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddTool(describeTool.tool(effectsText(s.Host.Allowed())), reporting(c.describe))
	server.AddTool(checkTool.tool(""), reporting(c.check))
	server.AddTool(runTool.tool(""), c.flying(c.run))
	for _, saved := range s.Saved {
		server.AddTool(saved.tool(), c.flying(func(_ context.Context, request *mcp.CallToolRequest) (*flight, error) {
			c.session.Show(saved.Labels...)
			return c.start(request, order{saved.sources(), saved.Entry, rawArguments(request), saved.covers})
		}))
	}
	return server
}

// reporting gives errors as results, since a model is shown those and not the protocol's errors.
func reporting(handle mcp.ToolHandler) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result, err := handle(ctx, request)
		if err != nil {
			return newOutcome(&effc.Result{}, err).toolResult(), nil
		}
		return result, nil
	}
}

// flying makes a tool that attends a flight: a new one, or that of the question which the request answers.
func (c *connection) flying(launch func(context.Context, *mcp.CallToolRequest) (*flight, error)) mcp.ToolHandler {
	return reporting(func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if request.Params.RequestState != "" {
			return c.takeAnswer(ctx, request)
		}
		f, err := launch(ctx, request)
		if err != nil {
			return nil, err
		}
		return c.attend(ctx, request, f, 0)
	})
}

func (c *connection) describe(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	args, err := describeTool.decode(request)
	if err != nil {
		return nil, err
	}
	word := strings.TrimSpace(args.Word)
	text := c.Host.Describe(word)
	switch {
	case text == "":
		return nil, mistakef("no allowed operation mentions %.80q. These are allowed:\n%s", word, index(c.Host.Allowed()))
	case word == "" && len(text) > maxDescription:
		text = index(c.Host.Allowed()) + "For their declarations, call describe with a name or a topic as `word`."
	}
	return toolResult(text, nil, false), nil
}

func (c *connection) check(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	args, err := checkTool.decode(request)
	if err != nil {
		return nil, err
	}
	report, err := c.session.Check(ctx, script(*args.Script)...)
	if err != nil {
		return nil, err
	}
	return checkResult(report), nil
}

func script(text string) []effc.Source { return []effc.Source{{Name: scriptName, Text: []byte(text)}} }

func (c *connection) run(ctx context.Context, request *mcp.CallToolRequest) (*flight, error) {
	args, err := runTool.decode(request)
	switch {
	case err != nil:
		return nil, err
	case args.Resume == "" && args.Script == nil:
		return nil, mistakef("run needs `script`, or `resume` with the id of a run that waits")
	case args.Resume == "":
		return c.start(request, order{sources: script(*args.Script), entry: args.Entry, input: args.Input})
	case args.Script != nil && *args.Script != "":
		return nil, mistakef("give `resume` alone: the run keeps its script and its input")
	}
	return c.resume(ctx, request, args.Resume)
}

// order is a run that a client asks for.
type order struct {
	sources []effc.Source
	entry   string
	input   json.RawMessage
	// admit, if set, may refuse the compiled program.
	admit func(*effc.Manifest) error
}

func (c *connection) start(request *mcp.CallToolRequest, o order) (*flight, error) {
	f := c.newFlight()
	return f, f.launch(func(ctx context.Context) (*effc.Result, error) {
		program, err := c.Host.CompileFiles(ctx, o.sources)
		if err != nil {
			return &effc.Result{}, err
		}
		defer program.Close()
		if o.admit != nil {
			if err := o.admit(program.Manifest()); err != nil {
				return &effc.Result{}, err
			}
		}
		f.running.Store(true)
		return program.Run(ctx, o.input, append(c.runOptions(request, f), effc.WithEntry(o.entry), effc.WithNote(c.Note))...)
	})
}

// resume finds the flight of a run, or else launches one that goes on with the run or reports its end.
func (c *connection) resume(ctx context.Context, request *mcp.CallToolRequest, id string) (*flight, error) {
	id, _ = journal.SplitCallID(id) // a pending call's id names its run too
	f := c.newFlight()
	if earlier, found := c.flights.Load(id); found {
		return earlier.(*flight).prompted(), nil
	}
	if err := c.checkResumable(ctx, id); err != nil {
		return nil, err
	}
	if earlier := f.register(id); earlier != f {
		return earlier.prompted(), nil
	}
	f.running.Store(true)
	return f, f.launch(func(ctx context.Context) (*effc.Result, error) {
		result, err := c.Host.Resume(ctx, id, c.runOptions(request, f)...)
		// Another process may have run a part, whose output this client has not seen.
		if run, readErr := c.Host.Journal().ReadWhole(ctx, id); readErr == nil {
			result.Output, result.Labels = string(run.Output()), result.Labels.Union(run.Labels())
		}
		return result, err
	})
}

// checkResumable keeps clients from the operator's own runs, and from taking a run away from another process.
func (c *connection) checkResumable(ctx context.Context, id string) error {
	run, err := c.Host.Journal().ReadWhole(ctx, id)
	if err != nil {
		return err
	}
	if origin, err := run.Origin(); err != nil || run.Start().Parent != "" || !bytes.Equal(origin.Note, c.Note) {
		return mistakef("run %s was not started through this server", id)
	}
	if run.Status() == journal.Unfinished {
		return mistakef("run %[1]s is going on in another process, or has lost its process. Try again later; "+
			"if that changes nothing, ask the user to run `effc resume %[1]s`", id)
	}
	return nil
}

func (c *connection) runOptions(request *mcp.CallToolRequest, f *flight) []effc.RunOption {
	var name string
	if client := request.ClientInfo(); client != nil {
		name = client.Name
	}
	options := []effc.RunOption{
		effc.InSession(c.session), effc.OnWait(f.announce), effc.WithPrincipal(fmt.Sprintf("MCP client %.60q", cmp.Or(name, "unnamed"))),
	}
	if c.mayElicit(request) {
		options = append(options, effc.OnAsk(f.ask))
	}
	return options
}
