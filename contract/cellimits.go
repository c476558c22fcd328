package contract

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// A lease's holder and a parent script write conditions too, and the host evaluates them, so their cost is bounded.
// That is also why CEL's extension libraries are left out: they charge for a call only after making it.
const (
	longestCondition = 4096
	deepestCondition = 32
	// mostCost is in CEL's units: about one for a step, or for ten characters.
	mostCost = 1_000_000
	// mostRegexSteps bounds a pattern's size times a text's length.
	mostRegexSteps = 50_000_000
	// longestEvaluation stops loops whose steps CEL prices too low.
	longestEvaluation = 2 * time.Second
	// A short condition without loops cannot cost much on little data, so it is spared the counting.
	longestQuickCondition = 512
	mostQuickData         = 4096
)

var errTooCostly = errors.New("it costs too much for these arguments")

func languageOptions() []cel.EnvOption {
	return []cel.EnvOption{
		cel.ParserExpressionSizeLimit(longestCondition),
		cel.ParserRecursionLimit(deepestCondition),
		cel.CrossTypeNumericComparisons(true),
		cel.DefaultUTCTimeZone(true),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), literalPatterns{}),
		cel.ASTValidators(exactLiterals{}),
		hiddenFunctions(),
		cel.Function("lowerAscii",
			cel.MemberOverload("string_lower_ascii", []*cel.Type{cel.StringType}, cel.StringType, cel.UnaryBinding(lowerASCII))),
	}
}

func boundedPatterns() cel.ProgramOption {
	return cel.OptimizeRegex(&interpreter.RegexOptimization{Function: overloads.Matches, RegexIndex: 1, Factory: boundedMatch})
}

func hasLoop(checked *cel.Ast) bool {
	return len(ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), ast.KindMatcher(ast.ComprehensionKind))) > 0
}

func hasComputedKey(checked *cel.Ast) bool {
	lookups := ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), ast.FunctionMatcher(operators.Index))
	return slices.ContainsFunc(lookups, func(lookup ast.NavigableExpr) bool { return lookup.AsCall().Args()[1].Kind() != ast.LiteralKind })
}

func lowerASCII(text ref.Val) ref.Val {
	value, _ := text.(types.String) // CEL has checked the overload's types
	return types.String(strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, string(value)))
}

// literalPatterns makes sure that every match goes through boundedMatch.
type literalPatterns struct{}

func (literalPatterns) Name() string { return "effc.literal_patterns" }

func (literalPatterns) Validate(_ *cel.Env, _ cel.ValidatorConfig, checked *ast.AST, issues *cel.Issues) {
	for _, call := range ast.MatchDescendants(ast.NavigateAST(checked), ast.FunctionMatcher(overloads.Matches)) {
		if args := call.AsCall().Args(); args[len(args)-1].Kind() != ast.LiteralKind {
			issues.ReportErrorAtID(call.ID(), "the pattern of matches must be written out in quotes")
		}
	}
}

// boundedMatch prices a match before it runs.
func boundedMatch(call interpreter.InterpretableCall, pattern string) (interpreter.InterpretableCall, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(pattern)
	longest := mostRegexSteps / len(program.Inst)
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), func(values ...ref.Val) ref.Val {
		text, isText := values[0].(types.String)
		switch {
		case !isText:
			return types.MaybeNoSuchOverloadErr(values[0])
		case len(text) > longest:
			return types.WrapErr(errTooCostly)
		}
		return types.Bool(compiled.MatchString(string(text)))
	}), err
}
