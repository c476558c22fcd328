package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc"
	"github.com/effc/effc/journal/sqlite"
)

// everyday holds programs of other kinds than the workloads, each with its large size.
var everyday = []struct {
	name  string
	large int
}{
	{"visits", 200_000}, {"pivot", 100_000}, {"routes", 100_000}, {"words", 300_000}, {"spelling", 100_000},
	{"trend", 300_000}, {"calendar", 100_000}, {"tickets", 50_000}, {"formulas", 100_000}, {"payroll", 100_000},
}

const everydaySmall = 100

// door runs a script through one of effc's interfaces, with a journal. It gives the output and then the result.
type door func(script []byte, input string) (string, error)

func (b *bench) interfaces() (err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var doors []door
	for _, open := range []func(context.Context) (door, func() error, error){b.apiDoor, b.commandDoor, b.mcpDoor, b.httpDoor} {
		opened, shut, openErr := open(ctx)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, shut()) }()
		doors = append(doors, opened)
	}
	heading("In ms: new, cached, cached and large", "Go API", "Command line", "MCP", "HTTP")
	for _, program := range everyday {
		script, err := os.ReadFile(filepath.Join("programs", program.name+".effc"))
		if err != nil {
			return err
		}
		cells := make([]string, len(doors))
		for i, size := range []int{everydaySmall, everydaySmall, program.large} {
			variant := same(script)
			if i == 0 {
				variant = unseen(script)
			}
			medians, err := raceDoors(doors, variant, size)
			if err != nil {
				return fmt.Errorf("%s: %w", program.name, err)
			}
			for j, median := range medians {
				cells[j] = strings.TrimPrefix(cells[j]+", "+inMilliseconds(median), ", ")
			}
		}
		row(append([]string{program.name}, cells...)...)
	}
	return nil
}

func raceDoors(doors []door, script func() []byte, size int) ([]time.Duration, error) {
	var sides []side
	for _, through := range doors {
		sides = append(sides, func() (string, error) {
			answer, err := through(script(), fmt.Sprintf(`{"n": %d}`, size))
			return strings.TrimSpace(stamp.ReplaceAllString(answer, "")), err
		})
	}
	want, err := sides[0]()
	if err == nil {
		_, err = race(1, want, sides...) // fills the caches
	}
	if err != nil {
		return nil, err
	}
	return race(*rounds, want, sides...)
}

func (b *bench) apiDoor(ctx context.Context) (door, func() error, error) {
	store := sqlite.New(filepath.Join(b.scratch, "api.db"))
	host, err := effc.NewHost(effc.WithJournal(store), effc.OnClose(store.Close), effc.WithPools(effc.Pools{}),
		effc.WithDirectories(filepath.Join(b.scratch, "cache"), filepath.Join(b.scratch, "state")))
	return func(script []byte, input string) (string, error) {
		program, err := host.Compile(ctx, "script.effc", script)
		if err != nil {
			return "", err
		}
		defer program.Close()
		return running(program, []byte(input))()
	}, func() error { return host.Close() }, err
}

func (b *bench) commandDoor(context.Context) (door, func() error, error) {
	return func(script []byte, input string) (string, error) {
		return b.commandLine(same(script), "run", "--input", input)()
	}, func() error { return nil }, nil
}

// reply is what MCP and HTTP both answer with.
type reply struct {
	Status, Output string
	Result         json.RawMessage
}

func (r reply) answer(err error) (string, error) {
	if err == nil && r.Status != string(effc.StatusOK) {
		err = fmt.Errorf("the run ended as %q", r.Status)
	}
	return r.Output + string(r.Result), err
}

func arguments(script []byte, input string) map[string]any {
	return map[string]any{"script": string(script), "input": json.RawMessage(input)}
}

func (b *bench) mcpDoor(ctx context.Context) (door, func() error, error) {
	server, err := b.effcCommand("mcp")
	if err != nil {
		return nil, nil, err
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	return func(script []byte, input string) (string, error) {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "run", Arguments: arguments(script, input)})
		if err != nil {
			return "", err
		}
		var r reply
		text, err := json.Marshal(result.StructuredContent)
		err = errors.Join(err, json.Unmarshal(text, &r))
		return r.answer(err)
	}, func() error { return session.Close() }, err
}

func (b *bench) httpDoor(ctx context.Context) (door, func() error, error) {
	const token = "for-this-benchmark-alone"
	tokens := filepath.Join(b.scratch, "token")
	server, err := b.effcCommand("serve", "--listen", "0", "--token-file", tokens)
	if err = errors.Join(err, os.WriteFile(tokens, []byte(token), 0o600)); err != nil {
		return nil, nil, err
	}
	log, err := server.StderrPipe()
	if err = errors.Join(err, server.Start()); err != nil {
		return nil, nil, err
	}
	address := ""
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		address = regexp.MustCompile(`http://[\d.:]+`).FindString(lines.Text())
	}
	return func(script []byte, input string) (string, error) {
		body, _ := json.Marshal(arguments(script, input)) // the input is JSON
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+"/v1/runs", bytes.NewReader(body))
		if err != nil {
			return "", err
		}
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		var r reply
		err = json.NewDecoder(response.Body).Decode(&r)
		return r.answer(err)
	}, func() error { return errors.Join(server.Process.Signal(os.Interrupt), server.Wait()) }, nil
}
