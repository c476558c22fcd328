package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// replay runs each "$ " line of a transcript in a shell. The lines after it are what it must print, on either stream,
// and then "[exit N]" unless it succeeds. A line that starts with "# " is a comment.
func replay(t *testing.T, dir, transcript string) {
	t.Helper()
	transcript = regexp.MustCompile(`(?m)^\n?# .*\n`).ReplaceAllString(transcript, "")
	steps := regexp.MustCompile(`(?m)^\$ `).Split(transcript, -1)
	if len(steps) < 2 || steps[0] != "" {
		t.Fatalf("a transcript must start with a command:\n%s", transcript)
	}
	for _, step := range steps[1:] {
		line, want, _ := strings.Cut(step, "\n")
		got, code := shell(t, dir, line)
		if code != 0 {
			got += fmt.Sprintf("[exit %d]\n", code)
		}
		wantsFailure := regexp.MustCompile(`(?m)^\[exit \d+\]$`).MatchString(want)
		if !matches(got, want) || wantsFailure != (code != 0) {
			t.Errorf("$ %s\n%s--- want:\n%s", line, got, want)
		}
	}
}

// runtimeProgress matches what the first use of a part of the runtime prints, which depends on earlier tests.
var runtimeProgress = regexp.MustCompile(`(?m)^effc: (building|still building) .*\n`)

func shell(t *testing.T, dir, line string) (output string, code int) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return runtimeProgress.ReplaceAllString(string(out), ""), command.ProcessState.ExitCode()
}

// matches takes "…" for any text within a line or, on a line of its own, for any lines.
func matches(got, want string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(want) {
		if line == "…\n" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(got)
}
