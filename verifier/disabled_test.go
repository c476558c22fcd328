package verifier_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc/verifier"
)

var disableEach = flag.Bool("disable", false, "disable each single refusal in turn, and run the mutants without each rule")

// switchable stands for the three functions that make refusals, in a copy of the package that only this test builds.
const switchable = `package verifier

import ("fmt"; "go/token"; "os"; "path/filepath"; "runtime")

func disabled(rule Rule) bool {
	_, file, line, _ := runtime.Caller(2)
	off := os.Getenv("DISABLED")
	return off == string(rule) || off == fmt.Sprintf("%s:%d", filepath.Base(file), line)
}

func refusal(rule Rule, format string, args ...any) *Error {
	if disabled(rule) {
		return nil
	}
	return realRefusal(rule, format, args...)
}

func (s *script) refuse(pos token.Pos, rule Rule, format string, args ...any) error {
	if disabled(rule) {
		return nil
	}
	return s.locate(pos, realRefusal(rule, format, args...))
}
`

func sourceFiles(t *testing.T) map[string]string {
	t.Helper()
	names, _ := filepath.Glob("*.go")
	files := map[string]string{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(text)
	}
	return files
}

// buildSwitchable builds this package's tests over a verifier whose refusals can be switched off.
func buildSwitchable(t *testing.T) (binary string) {
	t.Helper()
	dir := t.TempDir()
	renamed := strings.NewReplacer("func refusal(", "func realRefusal(", ") refuse(", ") realRefuse(").Replace(sourceFiles(t)["refusal.go"])
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{
		"refusal.go": filepath.Join(dir, "refusal.go"), "switchable.go": filepath.Join(dir, "switchable.go"),
	}})
	for name, text := range map[string]string{"refusal.go": renamed, "switchable.go": switchable, "overlay.json": string(overlay)} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	binary = filepath.Join(dir, "switchable.exe")
	output, buildErr := exec.CommandContext(t.Context(), "go", "test", "-c", "-overlay", filepath.Join(dir, "overlay.json"), "-o", binary).CombinedOutput()
	if err := errors.Join(err, buildErr); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

var (
	ruleName    = regexp.MustCompile(`Rule = "(.+)"`)
	refusalSite = regexp.MustCompile(`\b(refusal|refuse)\((.*, )?Rule[A-Z]`)
)

// secondDefence is a refusal that no file can reach while the rule on strings stands.
const secondDefence = "must name its operation by a constant"

// TestEveryRuleIsNeeded shows that the tests notice the loss of any rule.
func TestEveryRuleIsNeeded(t *testing.T) {
	binary, files := buildSwitchable(t), sourceFiles(t)
	without := func(disabled, tests string, flags ...string) []byte {
		run := exec.CommandContext(t.Context(), binary, append(flags, "-test.run", tests)...)
		run.Env = append(os.Environ(), "DISABLED="+disabled)
		output, _ := run.CombinedOutput()
		return output
	}
	expectFailure := func(disabled, tests, sign string, flags ...string) {
		if output := without(disabled, tests, flags...); !bytes.Contains(output, []byte(sign)) {
			t.Errorf("without %s, the tests do not say %q:\n%.1000s", disabled, sign, output)
		}
	}
	if output := without("", "^TestRefused$"); !bytes.HasPrefix(output, []byte("PASS")) {
		t.Fatalf("with nothing disabled:\n%s", output)
	}
	rules := ruleName.FindAllStringSubmatch(files["refusal.go"], -1)
	for _, rule := range rules {
		expectFailure(rule[1], "^TestRefused$/^"+rule[1]+"$", "--- FAIL", "-test.failfast")
		if *disableEach && verifier.Rule(rule[1]) != verifier.RuleGo { // which no mutant breaks
			expectFailure(rule[1], "^TestMutantsAreRefused$", "the mutant was accepted")
		}
	}
	sites := 0
	for name, text := range files {
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, secondDefence) {
				expectFailure(string(verifier.RuleString), "^TestRefused$/^string$/operation", secondDefence)
			} else if *disableEach && refusalSite.MatchString(line) {
				expectFailure(fmt.Sprintf("%s:%d", name, i+1), "^Test(Refused|Manifest|Oversized|Unanalysable)", "--- FAIL", "-test.failfast", "-test.timeout=2m")
				sites++
			}
		}
	}
	if len(rules) == 0 || *disableEach && sites < len(rules) {
		t.Errorf("only %d rules and %d refusals were found", len(rules), sites)
	}
	t.Logf("%d rules and %d single refusals were disabled in turn", len(rules), sites)
}

func TestTheVerifierIsSmallEnoughToAudit(t *testing.T) {
	const statedInTheDocs = 1400
	lines := 0
	for _, text := range sourceFiles(t) {
		lines += strings.Count(text, "\n")
	}
	if lines > statedInTheDocs {
		t.Errorf("it has %d lines", lines)
	}
	t.Logf("%d lines", lines)
}
