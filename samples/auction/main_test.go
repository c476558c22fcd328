package main

import (
	"os"
	"os/exec"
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

func TestAuctionOutlastsEachProcess(t *testing.T) {
	dir := t.TempDir() + "/data"
	for _, step := range [][2]string{
		{"bid ada 10", "that is bid number 1\n"},
		{"bid bob 11", "bid at least 12"},
		{"bid bob 12", "that is bid number 2\n"},
		{"close", "(mail to bob@example.com: You have won the vase for 12.)\nthe takings are 12\n"},
		{"bid eve 99", "the auction is over"},
	} {
		command := exec.CommandContext(t.Context(), os.Args[0], append([]string{dir}, strings.Fields(step[0])...)...)
		command.Env = append(os.Environ(), sampleVariable+"=1")
		if output, _ := command.CombinedOutput(); !strings.Contains(string(output), step[1]) {
			t.Fatalf("%s printed:\n%s\nwant %q", step[0], output, step[1])
		}
	}
}
