package runner

import (
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/guest/wire"
)

const (
	// maxCrashLine and maxCrashReport bound what is read of a guest's standard error.
	maxCrashLine   = 1 << 10
	maxCrashReport = 64 << 10
	// crashPlaces is enough to show a recursion. Go takes a long time to print all of a stack that has overflowed.
	crashPlaces = 8
)

// goPlace matches a place in Go's traceback.
var goPlace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\t(.+):(\d+)(?: |$)`) })

// crashWatch reads the report that Go's runtime writes when it dies. It keeps the budget that was the cause and the
// script's own lines, and none of Go's words.
type crashWatch struct {
	// sources maps the base names of the script's files to their names.
	sources map[string]string
	// enough is called when there is no more to learn.
	enough func()

	read   int
	budget string
	trace  []Place
}

// Write takes one line at a time, which is how go-plugin passes them on.
func (w *crashWatch) Write(line []byte) (int, error) {
	if w.read += len(line); w.read > maxCrashReport || len(w.trace) == crashPlaces {
		w.enough()
		return len(line), nil
	}
	if w.budget == "" {
		w.budget = fatalBudget(string(line))
	} else if place, ok := w.scriptPlace(string(line)); ok {
		w.trace = append(w.trace, place)
	}
	return len(line), nil
}

func fatalBudget(line string) string {
	cause, fatal := strings.CutPrefix(line, "fatal error: ")
	switch {
	case !fatal:
		return ""
	case cause == "stack overflow":
		return wire.BudgetStack
	case strings.Contains(cause, "out of memory"), strings.Contains(cause, "cannot allocate memory"):
		return wire.BudgetMemory
	}
	return ""
}

func (w *crashWatch) scriptPlace(line string) (Place, bool) {
	match := goPlace().FindStringSubmatch(line)
	if match == nil {
		return Place{}, false
	}
	file, known := w.sources[path.Base(match[1])]
	number, err := strconv.ParseInt(match[2], 10, 64)
	return Place{File: file, Line: number}, known && err == nil
}

// explain gives the reason why a guest ended without a last frame.
func (w *crashWatch) explain(state *os.ProcessState, budget effects.Budget) *Error {
	switch {
	case w.budget != "":
		spent := exhausted(w.budget, budget)
		spent.Trace = w.trace
		return spent
	case killedByFilter(state):
		return violationf("it made a forbidden system call")
	}
	return internalf("the script's process ended without a result (%s)", state)
}
