package mcpserver

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc/effects"
)

// An agent reads these texts in every conversation. With the schemas they must stay under 600 tokens.
const (
	describeText = "Show the typed operations that scripts may call. Use it before writing a script. `word` filters them. Effects: "
	checkText    = "Type-check a script and list its effects, without running it."
	runText      = "Run a Kotlin script that makes many tool calls at once. You see only what it prints and its last expression, " +
		"so filter and sum up in the script.\n" + Example + `
- @import each effect. Name arguments. Put odd names in backticks. mapOf makes an object argument.
- Kotlin's standard library is there. There is no I/O, clock or coroutine except effects. Int has 64 bits.
- Json: j["a"][0], then .string .int .double .boolean .list .map (or stringOrNull etc.), .decode<T>(). Json.parse(s), toJson(x).
- parallelMap overlaps calls. A failed call throws HostError; a refused one, Denied.
- ` + "`input` fills fun main(a: Int), or the export fun named by `entry`." + `
- Errors list the writes already made. Do not repeat them.
- A run may wait for a person's approval. Later pass only its id as ` + "`resume`."

	// Example is the script by which the description of run teaches.
	Example = `@import("shop")
val orders = shop.search(status = "late")["orders"].list
val who = orders.parallelMap { shop.` + "`get-user`" + `(id = it["user"].int) }
who.groupingBy { it["city"].string }.eachCount()`
)

// maxEffectsText bounds the list of effects in the description of describe.
const maxEffectsText = 160

// builtIn is one of the tools that every server has.
type builtIn struct {
	name, text string
	params     []effects.Field
	readOnly   bool
}

var (
	textType   = effects.Type{Kind: effects.String}
	objectType = effects.Type{Kind: effects.Map, Key: &textType, Elem: &effects.Type{Kind: effects.JSON}}

	describeTool = builtIn{"describe", describeText, []effects.Field{optional("word", textType)}, true}
	checkTool    = builtIn{"check", checkText, []effects.Field{{Name: "script", Type: textType}}, true}
	runTool      = builtIn{"run", runText, []effects.Field{
		optional("script", textType), optional("input", objectType), optional("entry", textType), optional("resume", textType),
	}, false}
)

func optional(name string, t effects.Type) effects.Field {
	return effects.Field{Name: name, Type: t, Optional: true}
}

func isBuiltIn(name string) bool {
	return name == describeTool.name || name == checkTool.name || name == runTool.name
}

func (b builtIn) tool(suffix string) *mcp.Tool {
	tool := &mcp.Tool{Name: b.name, Description: b.text + suffix, InputSchema: inputSchema(b.params, nil)}
	if b.readOnly {
		tool.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}
	}
	return tool
}

// arguments holds those of any built-in tool. Input stays as it was written, so that no number is rounded.
type arguments struct {
	Word, Entry, Resume string
	Script              *string
	Input               json.RawMessage
}

func (b builtIn) decode(request *mcp.CallToolRequest) (args arguments, err error) {
	raw := rawArguments(request)
	if err = effects.NewSchema(nil).CheckArguments(raw, b.params); err == nil {
		err = json.Unmarshal(raw, &args)
	}
	if err != nil {
		return args, mistakef("bad arguments: %w", err)
	}
	args.Input = objectOrEmpty(args.Input)
	return args, nil
}

func rawArguments(request *mcp.CallToolRequest) json.RawMessage {
	return objectOrEmpty(request.Params.Arguments)
}

func objectOrEmpty(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 || string(raw) == "null" {
		return json.RawMessage("{}")
	}
	return raw
}

// byEffect groups sorted "effect.operation" names, as scripts write them.
func byEffect(allowed []string) (names []string, operations map[string][]string) {
	operations = map[string][]string{}
	for _, qualified := range allowed {
		effect, operation := effects.SplitName(qualified)
		names, operations[effect] = append(names, effect), append(operations[effect], effects.Identifier(operation))
	}
	return slices.Compact(names), operations
}

func effectsText(allowed []string) string {
	names, _ := byEffect(allowed)
	shown := len(names)
	for len(strings.Join(names[:shown], ", ")) > maxEffectsText {
		shown--
	}
	if shown < len(names) {
		names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return strings.Join(names, ", ") + "."
}

// index names every operation, for when their declarations would be too much to read.
func index(allowed []string) string {
	var text strings.Builder
	names, operations := byEffect(allowed)
	for _, name := range names {
		fmt.Fprintf(&text, "%s: %s\n", name, strings.Join(operations[name], ", "))
	}
	return text.String()
}
