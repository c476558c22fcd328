package effc_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/testenv"
	"github.com/effc/effc/journal/sqlite"
)

func TestDialogueAsksAndActsOnce(t *testing.T) {
	t.Parallel()
	var events []string
	mail := effc.Effect("mail", effc.Op("send", func(_ context.Context, args struct{ To string }) (int64, error) {
		events = append(events, args.To)
		return int64(len(events)), nil
	}))
	contract, err := effc.ParseContract("contract.yaml", []byte("allow: {mail.send: {ask: true}}"))
	if err != nil {
		t.Fatal(err)
	}
	store := sqlite.New(filepath.Join(t.TempDir(), "journal.db"))
	defer store.Close()
	host, err := effc.NewHost(effc.WithHandlers(mail), effc.WithContract(contract), effc.WithJournal(store),
		effc.WithDirectories(testenv.CacheDir(), testenv.StateDir()),
		effc.OnAsk(func(context.Context, effc.Pending) (bool, error) {
			events = append(events, "asked")
			return true, nil
		}))
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	dialogue := host.NewDialogue()
	defer dialogue.Close()

	var last *effc.Result
	for _, step := range []struct {
		input, output string
		fault         error
	}{
		{`val first = mail.send("ana"); object Rough { val PI = 3 }; PI.toInt() == 3 && "$PI" != "3"`, "true\n", nil},
		// The import changes what the first input prints, after its call.
		{"import Rough.PI\nmail.send(\"never\")", "", effc.ErrDiverged},
		{`listOf(first, mail.send("bo"))`, "[2, 4]\n", nil},
	} {
		if last, err = dialogue.Enter(t.Context(), []byte(step.input)); last.Output != step.output || !errors.Is(err, step.fault) {
			t.Errorf("%s printed %q: %v", step.input, last.Output, err)
		}
	}
	if want := []string{"asked", "ana", "asked", "bo"}; !slices.Equal(events, want) {
		t.Errorf("got %q, want %q", events, want)
	}
	run, err := host.Journal().Read(t.Context(), last.RunID)
	if err != nil || len(run.Calls) != 1 || len(run.Writes()) != 1 {
		t.Errorf("the last input's evidence is %+v: %v", run, err)
	}
	if _, err := host.Replay(t.Context(), last.RunID); err == nil || !strings.Contains(err.Error(), "one input of a REPL") {
		t.Errorf("replaying gave %v", err)
	}
}
