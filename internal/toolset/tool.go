// Package toolset makes a host effect of tools that JSON Schemas describe, whether an MCP server or an OpenAPI
// document lists them. The effect's signature is fixed when it is opened, by the lock file if there is one, and a
// tool is called only while it still has that signature.
package toolset

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/jsontypes"
)

// Tool is an operation as its source describes it.
type Tool struct {
	Name, Description string
	// Input and Output are JSON Schemas, each complete in itself. Output is empty if there is none.
	Input, Output string
	// ReadOnly is the source's own claim.
	ReadOnly bool
}

// Source lists and calls tools. It must be safe for concurrent use.
type Source interface {
	// Tools lists those that there are now. It is asked before each call, so it remembers the list while that holds.
	Tools(ctx context.Context) ([]Tool, error)
	// Call is given arguments that are valid. It shapes its answer for the operation's result.
	Call(ctx context.Context, operation effects.Operation, args json.RawMessage) (json.RawMessage, error)
	io.Closer
}

// scrubbed is the tool without the secrets that its source has quoted.
func (t Tool) scrubbed(secrets *effects.Scrubber) Tool {
	t.Name, t.Description = secrets.Text(t.Name), secrets.Text(t.Description)
	t.Input, t.Output = string(secrets.JSON([]byte(t.Input))), string(secrets.JSON([]byte(t.Output)))
	return t
}

// differs names what would make a call of the other tool mean something else, or is empty.
func (t Tool) differs(other Tool) string {
	switch {
	case !sameJSON(t.Input, other.Input):
		return "its parameters"
	case !sameJSON(t.Output, other.Output):
		return "its result"
	case t.ReadOnly != other.ReadOnly:
		return "whether it is read-only"
	}
	return ""
}

func sameJSON(a, b string) bool {
	var x, y any
	return a == b || json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

func find(tools []Tool, name string) (Tool, bool) {
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i], true
	}
	return Tool{}, false
}

// signatureOf leaves out a tool that no script could call, and says so in the effect's documentation.
func signatureOf(effect string, tools []Tool, trustReadOnly bool) effects.Signature {
	signature := effects.Signature{Name: effect, Imported: true, Operations: make([]effects.Operation, 0, len(tools))}
	mapper := jsontypes.NewMapper(effect)
	results, uses := make([]effects.Type, len(tools)), make(map[string]int, len(tools))
	for i, tool := range tools {
		results[i] = mapper.Result(tool.Name, tool.Output)
		uses[tool.Name]++
	}
	var omissions []string
	for i, tool := range tools {
		params, err := mapper.Params(tool.Name, tool.Input)
		problem := ""
		switch {
		case !effects.IsName(tool.Name):
			problem = "no script can write its name"
		case strings.Contains(tool.Name, effects.Redacted):
			problem = "its name holds a secret"
		case uses[tool.Name] > 1:
			problem = "another has the same name"
		case err != nil:
			problem = err.Error()
		}
		if problem != "" {
			omissions = append(omissions, fmt.Sprintf("%.80q is left out: %s.", tool.Name, problem))
			continue
		}
		signature.Operations = append(signature.Operations, effects.Operation{
			Name: tool.Name, Doc: tool.Description, Params: params, Result: results[i], ReadOnly: trustReadOnly && tool.ReadOnly,
		})
	}
	signature.Types, signature.Doc = mapper.Types(), strings.Join(slices.Compact(omissions), "\n")
	return signature
}
