package contract

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/effc/effc/effects"
)

// operation is what a condition is checked against.
type operation struct {
	effects.Operation
	name  string
	types []effects.Definition
}

// baseEnvironment is made on first use, so that a contract without conditions pays nothing for CEL.
var baseEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(languageOptions(), cel.Variable("context", cel.MapType(cel.StringType, cel.DynType)))...)
})

// checkCondition looks only at the form of a condition. Its meaning has to wait for the operations' types.
func (n node) checkCondition() error {
	if tag := n.ShortTag(); tag != tagString && tag != tagBool || strings.TrimSpace(n.Value) == "" {
		return n.expected("a condition in CEL").hint(`write one in quotes, such as 'args.to.endsWith("@example.com")'`)
	}
	return n.checkNoComment()
}

// condition compiles the CEL in a node once for each operation. It is nil if the node is absent.
func (n node) condition(targets []operation) (*effects.Condition, error) {
	if n.Node == nil {
		return nil, nil //nolint:nilnil // no condition is no error
	}
	source := strings.TrimSpace(n.Value)
	if n.ShortTag() == tagBool {
		if source = strings.ToLower(source); source == "true" {
			return effects.Always(), nil
		}
	}
	tests := map[string]*test{}
	for _, target := range targets {
		compiled, err := compileTest(source, target)
		if err != nil {
			return nil, n.errorf("the condition does not fit %s: %v", target.name, err).hint(target.outline(len(targets) > 1))
		}
		tests[target.name] = compiled
	}
	holds := func(name string, args, facts json.RawMessage) (bool, error) { return tests[name].holds(args, facts) }
	return &effects.Condition{Source: strings.ReplaceAll(source, "\n", " "), Holds: holds}, nil
}

func (o operation) outline(oneOfMany bool) string {
	var params []string
	for _, param := range o.WrittenParams() {
		params = append(params, param.String())
	}
	text := "it takes (" + strings.Join(params, ", ") + ")"
	if oneOfMany {
		text += "; a wildcard's rule must fit at least one of its operations"
	}
	return text
}

// test is a condition, compiled for one operation.
type test struct {
	// writtenKeys is set if every key that the condition looks up stands in its text.
	writtenKeys bool
	// metered counts its cost as it goes. quick does not, and is nil if the condition has a loop.
	metered, quick cel.Program
	shapes         *shapes
}

func compileTest(source string, target operation) (*test, error) {
	base, err := baseEnvironment()
	if err != nil {
		return nil, err
	}
	t := &test{shapes: newShapes(base.CELTypeProvider(), target)}
	environment, err := base.Extend(cel.CustomTypeProvider(t.shapes), cel.CustomTypeAdapter(dataAdapter{}),
		cel.Variable("args", cel.ObjectType(t.shapes.arguments)))
	if err != nil {
		return nil, err
	}
	parsed, issues := environment.Parse(source)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	addHiddenCalls(parsed.NativeRep())
	checked, issues := environment.Check(parsed)
	if issues.Err() != nil {
		return nil, firstIssue(issues)
	}
	if result := checked.OutputType(); result.Kind() != types.BoolKind && result.Kind() != types.DynKind {
		return nil, fmt.Errorf("it gives %s, not true or false", cel.FormatCELType(result))
	}
	t.writtenKeys = !hasComputedKey(checked)
	t.metered, err = environment.Program(checked,
		boundedPatterns(), cel.CostTracking(bulkPrices{}), cel.CostLimit(mostCost), cel.InterruptCheckFrequency(1))
	if err != nil {
		return nil, err
	}
	if len(source) <= longestQuickCondition && !hasLoop(checked) {
		t.quick, err = environment.Program(checked, boundedPatterns())
	}
	return t, err
}

func firstIssue(issues *cel.Issues) error {
	issue := issues.Errors()[0]
	message := strings.TrimSuffix(issue.Message, " (in container '')")
	if issue.Location.Line() < 1 {
		return fmt.Errorf("%.300s", message)
	}
	return fmt.Errorf("%.300s, at %d:%d of the condition", message, issue.Location.Line(), issue.Location.Column()+1)
}

func (t *test) holds(args, facts json.RawMessage) (bool, error) {
	arguments, err := decodeObject(args)
	if err != nil {
		return false, err
	}
	given := &variables{args: t.shapes.record(arguments, t.shapes.records[t.shapes.arguments]), facts: facts}
	value, err := t.evaluate(given, len(args)+len(facts))
	if err != nil {
		return false, t.explain(err)
	}
	holds, isBool := value.(types.Bool)
	if !isBool {
		return false, errors.New("it gave neither true nor false")
	}
	return bool(holds), nil
}

func (t *test) evaluate(given *variables, size int) (value ref.Val, err error) {
	if t.quick != nil && size <= mostQuickData {
		value, _, err = t.quick.Eval(given)
		return value, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), longestEvaluation)
	defer cancel()
	value, _, err = t.metered.ContextEval(ctx, given)
	return value, err
}

// variables is what one evaluation sees. The context is decoded only if it is read.
type variables struct {
	args    map[string]any
	facts   json.RawMessage
	context any
}

func (v *variables) Parent() cel.Activation { return nil }

func (v *variables) ResolveName(name string) (any, bool) {
	switch name {
	case "args":
		return v.args, true
	case "context":
		if v.context == nil {
			decoded, err := decodeObject(v.facts)
			if err != nil {
				return nil, false
			}
			v.context = new(shapes).value(decoded, &effects.Type{Kind: effects.JSON})
		}
		return v.context, true
	}
	return nil, false
}

// explain says no more than the condition's own text does. The script reads this, and CEL's errors can quote the
// host's context.
func (t *test) explain(err error) error {
	message := err.Error()
	if key, missing := strings.CutPrefix(message, "no such key: "); missing && t.writtenKeys {
		return fmt.Errorf("there is no %q", key)
	}
	if errors.Is(err, errTooCostly) || strings.Contains(message, "cost limit") || strings.Contains(message, "interrupted") {
		return errTooCostly
	}
	return errors.New("a value is missing, null, out of range or of the wrong type")
}
