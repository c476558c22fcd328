package play

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/effc/effc"
	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/internal/web"
	"github.com/effc/effc/journal"
)

// scriptName is what messages and the list of runs call the editor's script.
const scriptName = "play.effc"

// draft is what the editor holds.
type draft struct {
	Script string `json:"script"`
	// Input is JSON as the user typed it.
	Input string `json:"input"`
}

func readDraft(w http.ResponseWriter, r *http.Request) (d draft, err error) {
	err = web.Decode(w, r, maxBody, &d)
	return d, err
}

func (s *server) setup(http.ResponseWriter, *http.Request) (any, error) {
	return map[string]any{"contract": s.Contract, "allowed": append([]string{}, s.Host.Allowed()...), "declarations": s.Host.Describe("")}, nil
}

func (s *server) check(w http.ResponseWriter, r *http.Request) (any, error) {
	d, err := readDraft(w, r)
	if err != nil {
		return nil, err
	}
	report, err := s.Host.Check(r.Context(), effc.Source{Name: scriptName, Text: []byte(d.Script)})
	if report == nil {
		return nil, err
	}
	return report, nil
}

func (s *server) format(w http.ResponseWriter, r *http.Request) (any, error) {
	d, err := readDraft(w, r)
	if err != nil {
		return nil, err
	}
	formatted, err := grammar.Format(diag.NewSource(scriptName, []byte(d.Script)))
	return string(formatted), err
}

func (s *server) compile(ctx context.Context, d draft) (*effc.Program, error) {
	s.compiling.Lock()
	defer s.compiling.Unlock()
	return s.Host.Compile(ctx, scriptName, []byte(d.Script))
}

func (s *server) generate(w http.ResponseWriter, r *http.Request) (any, error) {
	d, err := readDraft(w, r)
	if err != nil {
		return nil, err
	}
	program, err := s.compile(r.Context(), d)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	return string(program.GoSource()), nil
}

// start gives the id of a new run.
func (s *server) start(w http.ResponseWriter, r *http.Request) (any, error) {
	d, err := readDraft(w, r)
	if err != nil {
		return nil, err
	}
	program, err := s.compile(r.Context(), d)
	if err != nil {
		return nil, err
	}
	id := journal.NewRunID()
	err = s.launch(id, 0, func(ctx context.Context) error {
		defer program.Close()
		_, err := program.Run(ctx, json.RawMessage(strings.TrimSpace(d.Input)), effc.WithRunID(id), effc.WithNote(s.Note))
		return err
	})
	return id, err
}
