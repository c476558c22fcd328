package lsp

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/internal/assist"
	"github.com/effc/effc/typecheck"
)

// view is a document at one moment, with the other files of its script and its contract.
type view struct {
	assist.Script
	uri    uri.URI
	source *diag.Source
	// contract is nil if the script has none.
	contract *contractFile
	// faults holds what is wrong with the document's settings.
	faults   diag.List
	analysed *typecheck.Analysis
}

// analysis is made on demand, since completion has no use for it.
func (v *view) analysis() *typecheck.Analysis {
	if v.analysed == nil {
		v.analysed = typecheck.Analyse(v.Sources, v.Host)
	}
	return v.analysed
}

func (s *server) currentView(d *document) *view {
	v := &view{uri: d.uri, source: d.source}
	contract := s.Contract
	for _, setting := range settingsOf(d.source) {
		switch value := setting.value; {
		case setting.key == "contract" && value != "":
			contract = resolve(d, value)
		case setting.key == "files" && value != "":
			for name := range strings.FieldsSeq(value) {
				if err := s.include(v, resolve(d, name)); err != nil {
					v.faults.Errorf(setting.at, "cannot read %s: %v", name, err)
				}
			}
		default:
			v.faults.Errorf(setting.at, "this is no setting").WithHint("write `%s contract FILE` or `%[1]s files FILE…`", settingMark)
		}
	}
	tested, isTest := strings.CutSuffix(d.path, testSuffix)
	if isTest && v.Sources == nil {
		_ = s.include(v, tested+scriptSuffix) // tests may stand alone
	}
	if !slices.Contains(v.Sources, d.source) {
		v.Sources = append(v.Sources, d.source)
	}
	if contract == "" && d.path != "" {
		contract = nearestContract(filepath.Dir(d.path))
	}
	if contract != "" {
		v.contract = s.contractAt(contract)
		v.Host = v.contract.offer
	}
	if isTest {
		v.Host.Flow = nil
	}
	if d.view == nil || !d.view.isLike(v) {
		d.view = v
	}
	return d.view
}

func (v *view) isLike(other *view) bool {
	return v.source == other.source && v.contract == other.contract && len(v.faults) == len(other.faults) &&
		slices.EqualFunc(v.Sources, other.Sources, func(a, b *diag.Source) bool { return a.Name == b.Name && bytes.Equal(a.Text, b.Text) })
}

const (
	settingMark  = "// effc:"
	scriptSuffix = ".effc"
	testSuffix   = "_test.effc"
)

// setting is a comment line such as `// effc: contract ../effc.yaml`.
type setting struct {
	key, value string
	at         diag.Span
}

// settingsOf reads the comment lines that come before any code but imports.
func settingsOf(source *diag.Source) (settings []setting) {
	for number := range source.Line(len(source.Text)) {
		line := source.LineSpan(number + 1)
		text := strings.TrimSpace(line.Text())
		if rest, isSetting := strings.CutPrefix(text, settingMark); isSetting {
			key, value, _ := strings.Cut(strings.TrimSpace(rest), " ")
			settings = append(settings, setting{key, strings.TrimSpace(value), line})
		} else if text != "" && !strings.ContainsAny(text[:1], "/*#@") {
			break
		}
	}
	return settings
}

func resolve(d *document, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(d.path), path)
}

// include adds a file to the script. One that is open counts as it is in the editor.
func (s *server) include(v *view, path string) error {
	if slices.ContainsFunc(v.Sources, func(source *diag.Source) bool { return source.Name == path }) {
		return nil
	}
	if open := s.documents[uri.File(path)]; open != nil {
		v.Sources = append(v.Sources, open.source)
		return nil
	}
	text, err := readScript(path)
	if err == nil {
		v.Sources = append(v.Sources, diag.NewSource(path, text))
	}
	return err
}

// withTests adds the file that tests the document, if there is one, since it uses the document's names.
func (s *server) withTests(v *view) *view {
	script, isScript := strings.CutSuffix(v.source.Name, scriptSuffix)
	wider := &view{Script: assist.Script{Sources: slices.Clone(v.Sources), Host: v.Host}, uri: v.uri, source: v.source}
	if !isScript || !v.uri.IsFile() || s.include(wider, script+testSuffix) != nil {
		return v
	}
	return wider
}

// readScript leaves out a byte order mark, as an editor does when it opens the file.
func readScript(path string) ([]byte, error) {
	if extension := filepath.Ext(path); extension != scriptSuffix && extension != ".kt" && extension != ".kts" {
		return nil, errors.New("a script's name ends in .effc, .kt or .kts")
	}
	if _, err := stampOf(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, grammar.MaxSourceBytes+1))
	return bytes.TrimPrefix(text, []byte(diag.ByteOrderMark)), err
}

// uriOf is the address of one of the script's files.
func (v *view) uriOf(source *diag.Source) uri.URI {
	if source == v.source {
		return v.uri
	}
	return uri.File(source.Name)
}
