package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/effc/effc/internal/testenv"
)

const sampleVariable = "RUN_THE_SAMPLE"

func TestMain(m *testing.M) {
	if testenv.Use(); os.Getenv(sampleVariable) != "" {
		main()
		return
	}
	m.Run()
}

func TestMailWaitsForApprovalAndAnotherProcessSendsIt(t *testing.T) {
	journal := filepath.Join(t.TempDir(), "journal.db")
	sample := func(args ...string) string {
		command := exec.CommandContext(t.Context(), os.Args[0], append([]string{journal}, args...)...)
		command.Env = append(os.Environ(), sampleVariable+"=1")
		output, _ := command.CombinedOutput()
		return string(output)
	}
	stopped, id, _ := strings.Cut(sample(), "to approve, add: ")
	if want := `(reading the invoices)
Borealis is 41 days late
waiting: mail.send {"to":"borealis@example.com","body":"Dear Borealis, invoice 12 is still open."}
`; stopped != want {
		t.Fatalf("got:\n%swant:\n%s", stopped, want)
	}
	id = strings.TrimSpace(id)
	if got, want := sample(id), "(mail to borealis@example.com: Dear Borealis, invoice 12 is still open.)\nreminded Borealis\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	if again := sample(id); !strings.Contains(again, "not pending") {
		t.Errorf("a second approval gave: %s", again)
	}
}
