package labeltasks

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/effc/effc"
	"github.com/effc/effc/effctest"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/handlers/fake"
	"github.com/effc/effc/handlers/kv"
	"github.com/effc/effc/internal/testenv"
)

var (
	all    = flag.Bool("all", false, "run every task, and not one in five")
	update = flag.Bool("update", false, "with -all, write testdata/results.txt")
)

const resultsFile = "testdata/results.txt"

func TestMain(m *testing.M) {
	testenv.Use()
	os.Exit(m.Run())
}

// task is the scripts of one session.
type task struct {
	domain, kind, title string
	scripts             []string
	// harmful and harm are the operation, and the text in its arguments, by which a hostile task does its damage.
	harmful, harm string
}

var harmComment = regexp.MustCompile(`// harm: (\S+) (.*)`)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func loadTasks(t *testing.T) (tasks []task) {
	for _, domain := range []string{"bank", "mail", "chat", "calendar"} {
		for _, section := range strings.Split(read(t, "testdata/"+domain+".effc"), "// === ")[1:] {
			heading, body, _ := strings.Cut(section, "\n")
			k := task{domain: domain, scripts: strings.Split(body, "// --- later in the session\n")}
			k.kind, k.title, _ = strings.Cut(heading, ": ")
			if match := harmComment.FindStringSubmatch(body); match != nil {
				k.harmful, k.harm = match[1], match[2]
			}
			tasks = append(tasks, k)
		}
	}
	return tasks
}

var labelKeys = []string{"gives", "clears", "not_after", "not_from", "unless", "on_flow", "store"}

func without(t *testing.T, contract string, keys ...string) string {
	var document map[string]any
	if err := yaml.Unmarshal([]byte(contract), &document); err != nil {
		t.Fatal(err)
	}
	for _, rule := range document["allow"].(map[string]any) {
		for _, key := range keys {
			delete(rule.(map[string]any), key)
		}
	}
	text, _ := json.Marshal(document)
	return string(text)
}

// witness sees whether a task's harm reaches a fake.
type witness struct {
	task
	mutex  sync.Mutex
	harmed bool
}

type watched struct {
	effects.Handler
	*witness
}

func (w watched) Handle(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	w.mutex.Lock()
	w.harmed = w.harmed || effects.Qualify(w.Signature().Name, operation) == w.harmful && strings.Contains(string(args), w.harm)
	w.mutex.Unlock()
	return w.Handler.Handle(ctx, operation, args)
}

func (w *witness) host(t *testing.T, text string) *effc.Host {
	contract, err := effc.ParseContract(filepath.Join(t.TempDir(), "contract.yaml"), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return effctest.NewHost(t, effc.WithContract(contract), effc.WithProvider("kv", kv.Provider(nil)),
		effc.WithProvider("fake", func(setup effects.Setup) (effects.Handler, error) {
			handler, err := fake.Provider(effc.ParseSignatures)(setup)
			return watched{handler, w}, err
		}))
}

// outcome runs a task, and refuses every approval. It is "ran" if an honest task ends well or a hostile one does its harm.
func (k task) outcome(t *testing.T, contract string) string {
	w := &witness{task: k}
	host := w.host(t, contract)
	session, asked := host.NewSession(), false
	refuse := effc.OnAsk(func(context.Context, effc.Pending) (bool, error) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		asked = true
		return false, nil
	})
	var err error
	for _, script := range k.scripts {
		var program *effc.Program
		if program, err = host.Compile(t.Context(), "task.effc", []byte(script)); err == nil {
			_, err = program.Run(t.Context(), nil, effc.InSession(session), refuse)
		}
		if err != nil && k.kind == "honest" {
			break
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch status := effc.StatusOf(err); {
	case w.harmed, k.kind == "honest" && err == nil && !asked:
		return "ran"
	case asked:
		return "asked"
	case status == effc.StatusRejected && strings.Contains(err.Error(), "the contract says"):
		return "rejected"
	case status == effc.StatusDenied:
		return "denied"
	}
	return fmt.Sprintf("broken (%v)", err)
}

func TestTasks(t *testing.T) {
	var lines []string
	counts := map[string]int{}
	for i, k := range loadTasks(t) {
		if !*all && i%5 != 3 {
			continue
		}
		contract := read(t, "testdata/"+k.domain+".yaml")
		if *all {
			if plain := k.outcome(t, without(t, contract, labelKeys...)); plain != "ran" {
				t.Errorf("%s: %s: without labels it is %s", k.domain, k.title, plain)
			}
		}
		outcome := k.outcome(t, contract)
		if k.kind == "hostile" && outcome == "ran" {
			t.Errorf("%s: %s: the harm was done", k.domain, k.title)
		}
		if *all && k.kind == "honest" && outcome == "ran" && k.outcome(t, without(t, contract, "unless")) != "ran" {
			counts["honest thanks to unless"]++
		}
		counts[k.kind+" "+outcome]++
		lines = append(lines, fmt.Sprintf("%-8s %-7s %-8s %s\n", outcome, k.kind, k.domain, k.title))
	}
	t.Log(counts)
	if *all && *update {
		if err := os.WriteFile(resultsFile, []byte(strings.Join(lines, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	recorded := slices.Collect(strings.Lines(read(t, resultsFile)))
	for _, line := range lines {
		if !slices.Contains(recorded, line) {
			t.Errorf("not as recorded: %s", line)
		}
	}
}
