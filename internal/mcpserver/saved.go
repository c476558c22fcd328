package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/effc/effc"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/artifact"
)

// SavedVersion is the version of the stored form of a Saved.
const SavedVersion = 1

// toolName is what the common model APIs accept, and is safe as a file's name.
var toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$`) })

// Saved is a script that is offered as a tool. It keeps the source, so each use is compiled under that day's contract.
type Saved struct {
	Version     int    `json:"version"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Entry       string `json:"entry"`
	// Run names the run that the script was taken from, if any.
	Run string `json:"run,omitempty"`
	// Labels holds those of what the script's author had been shown. A client that calls the tool takes them on.
	Labels effc.Labels `json:"labels,omitempty"`
	Files  []SavedFile `json:"files"`
	// Manifest is what the operator was shown. A script that has come to need more is refused.
	Manifest effc.Manifest `json:"manifest"`
}

// SavedFile is one file of a Saved's script.
type SavedFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// SetSources gives the tool its script.
func (s *Saved) SetSources(sources []effc.Source) {
	s.Files = nil
	for _, source := range sources {
		s.Files = append(s.Files, SavedFile{source.Name, string(source.Text)})
	}
}

func (s *Saved) sources() (sources []effc.Source) {
	for _, file := range s.Files {
		sources = append(sources, effc.Source{Name: file.Name, Text: []byte(file.Text)})
	}
	return sources
}

// TakeRun gives the tool the script of a run that ended well, and that run's entry unless it has one.
func (s *Saved) TakeRun(ctx context.Context, host *effc.Host, id string) error {
	run, err := host.Journal().ReadWhole(ctx, id)
	if err != nil {
		return err
	}
	if run.Status() != string(effc.StatusOK) {
		return fmt.Errorf("run %s has the status %s, and only one that ended ok can be saved", id, run.Status())
	}
	body, err := host.Journal().Artifact(ctx, run)
	if err != nil {
		return err
	}
	built, err := artifact.Unmarshal(body)
	if err != nil {
		return err
	}
	s.SetSources(built.Sources)
	s.Run, s.Entry, s.Labels = id, cmp.Or(s.Entry, run.Start().Entry), run.Start().Labels
	return nil
}

// Build compiles the script under the host's contract, and gives the tool its manifest.
func (s *Saved) Build(ctx context.Context, host *effc.Host) error {
	program, err := host.CompileFiles(ctx, s.sources())
	if err != nil {
		return err
	}
	defer program.Close()
	built := program.Manifest()
	s.Manifest = effc.Manifest{Version: built.Version, Effects: built.Effects, Entries: built.Entries, Types: built.Types}
	s.Version, s.Entry = SavedVersion, cmp.Or(s.Entry, built.Entries[0].Name)
	return s.Admit(ctx, host)
}

// Encode gives the stored form of a tool that has been built.
func (s *Saved) Encode() ([]byte, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(s)
	return text.Bytes(), err
}

// DecodeSaved reads the stored form.
func DecodeSaved(data []byte) (*Saved, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, err
	}
	if header.Version != SavedVersion {
		return nil, fmt.Errorf("its format has version %d, and this effc reads version %d; save it again", header.Version, SavedVersion)
	}
	saved := new(Saved)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(saved); err != nil {
		return nil, err
	}
	return saved, saved.validate()
}

func (s *Saved) validate() error {
	switch {
	case !toolName().MatchString(s.Name):
		return fmt.Errorf("%.80q cannot name a tool: use up to 64 letters, digits, _ and -", s.Name)
	case isBuiltIn(s.Name):
		return fmt.Errorf("%s is a built-in tool; choose another name", s.Name)
	case strings.TrimSpace(s.Description) == "":
		return errors.New("a tool needs a description, from which a model learns when to use it")
	case s.entryOf(&s.Manifest) == nil:
		return fmt.Errorf("the script has no entry point %.80q; name main or an export fun", s.Entry)
	}
	return nil
}

func (s *Saved) entryOf(manifest *effc.Manifest) *effects.Entry {
	if at := slices.IndexFunc(manifest.Entries, func(e effects.Entry) bool { return e.Name == s.Entry }); at >= 0 {
		return &manifest.Entries[at]
	}
	return nil
}

// Params are those of the tool's entry point.
func (s *Saved) Params() []effects.Field { return s.entryOf(&s.Manifest).Params }

func (s *Saved) tool() *mcp.Tool {
	return &mcp.Tool{Name: s.Name, Description: s.Description, InputSchema: inputSchema(s.Params(), s.Manifest.Types)}
}

// Admit checks the tool against the host's contract, and builds nothing.
func (s *Saved) Admit(ctx context.Context, host *effc.Host) error {
	report, err := host.NewSession(s.Labels...).Check(ctx, s.sources()...)
	if err != nil {
		return err
	}
	return s.permits(report.Effects)
}

func (s *Saved) permits(operations []string) error {
	for _, operation := range operations {
		if !slices.Contains(s.Manifest.Effects, operation) {
			return mistakef("the script of %s may perform %s, which its manifest leaves out; its operator must save it again", s.Name, operation)
		}
	}
	return nil
}

// covers refuses a program other than the tool's manifest promises.
func (s *Saved) covers(built *effc.Manifest) error {
	if entry := s.entryOf(built); entry == nil || !maps.Equal(outline(entry.Params), outline(s.Params())) {
		return mistakef("the script of %s has other parameters than its manifest; its operator must save it again", s.Name)
	}
	return s.permits(built.Effects)
}

func outline(params []effects.Field) map[string]string {
	types := map[string]string{}
	for _, param := range params {
		types[param.Name] = param.Type.String()
	}
	return types
}
