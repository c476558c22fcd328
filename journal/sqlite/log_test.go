package sqlite_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/effc/effc/journal"
	"github.com/effc/effc/journal/sqlite"
)

// TestShortLivedProcess is the child of the test below. It records one run, and exits as a command does.
func TestShortLivedProcess(t *testing.T) {
	path, id := os.Getenv("JOURNAL"), os.Getenv("JOURNAL_RUN")
	size, err := strconv.Atoi(os.Getenv("JOURNAL_ARTIFACT"))
	if err != nil {
		t.Skip("run by TestProcessesLeaveABoundedLogAndLoseNothing")
	}
	store := sqlite.New(path)
	if os.Getenv("JOURNAL_FOLD") == "true" {
		must(t, store.Fold(t.Context()))
	}
	body := append(make([]byte, size), id...)
	artifact := journal.Artifact{Digest: fmt.Sprintf("sha256:%x", sha256.Sum256(body)), Body: func() ([]byte, error) { return body, nil }}
	w := journal.New(store, journal.KeyFile(path+".key")).Begin(t.Context(), id, func() (journal.Event, journal.Artifact, error) {
		return journal.Event{Detail: &journal.Detail{Artifact: artifact.Digest}}, artifact, nil
	})
	must(t, w.Finish(journal.Event{Kind: journal.Ended, Detail: &journal.Detail{Status: "ok"}}, journal.Committed))
	must(t, store.Leave())
}

func TestProcessesLeaveABoundedLogAndLoseNothing(t *testing.T) {
	for name, c := range map[string]struct {
		runs, artifact int
		fold           bool
		longestLog     int64
	}{
		"small commits":             {runs: 20, longestLog: 384 << 10},
		"artifacts, with time":      {runs: 4, artifact: 1 << 20, fold: true, longestLog: 5 << 18},
		"artifacts, without a fold": {runs: 10, artifact: 1 << 20, longestLog: 4 << 20},
	} {
		path := filepath.Join(t.TempDir(), "journal.db")
		for run := range c.runs {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestShortLivedProcess$")
			child.Env = append(os.Environ(), "JOURNAL="+path,
				fmt.Sprint("JOURNAL_RUN=r", run), fmt.Sprint("JOURNAL_ARTIFACT=", c.artifact), fmt.Sprint("JOURNAL_FOLD=", c.fold))
			if output, err := child.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", name, err, output)
			}
			if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > c.longestLog {
				t.Errorf("%s: the log has %d bytes after run %d", name, log.Size(), run)
			}
		}
		j := journal.New(open(t, path), journal.KeyFile(path+".key"))
		for run := range c.runs {
			_, err := j.Verify(t.Context(), fmt.Sprint("r", run))
			must(t, err)
		}
	}
}
