package lsp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/effc/effc/contract"
	"github.com/effc/effc/diag"
)

// publish checks each document whose script or contract has changed.
func (s *server) publish(ctx context.Context) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.typing.Reset(watchInterval)
	hintsAreStale := false
	for _, address := range slices.Sorted(maps.Keys(s.documents)) {
		d := s.documents[address]
		if s.shutDown || s.declarations != "" && strings.HasPrefix(d.path, s.declarations) {
			continue
		}
		diagnostics, v := s.diagnose(d)
		if v == d.published {
			continue
		}
		hintsAreStale = hintsAreStale || d.published != nil && d.published.source == d.source
		d.published = v
		// If the editor has gone, the connection says so.
		_ = s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: d.uri, Version: protocol.NewOptional(d.version), Diagnostics: diagnostics})
	}
	if hintsAreStale && s.refreshesHints {
		go func() { _ = s.client.InlayHintRefresh(ctx) }() // the answer comes through the loop that waits for the mutex
	}
}

// diagnose gives no diagnostics for the view that has been published.
func (s *server) diagnose(d *document) (diagnostics []protocol.Diagnostic, v *view) {
	defer func() {
		if cause := recover(); cause != nil {
			diagnostics = []protocol.Diagnostic{diagnosticOf(diag.Errorf(d.source.LineSpan(1), "effc has a fault, and cannot check this script: %v", cause))}
		}
	}()
	if v = s.currentView(d); v == d.published {
		return nil, v
	}
	diagnostics = []protocol.Diagnostic{}
	if v.contract != nil && v.contract.fault != nil {
		diagnostics = append(diagnostics, contractDiagnostic(v))
	}
	for _, each := range v.diagnostics() {
		diagnostics = append(diagnostics, diagnosticOf(each))
	}
	return diagnostics, v
}

// diagnostics lists what is wrong with the document. The first error that lies elsewhere is shown on its first line.
func (v *view) diagnostics() diag.List {
	own, elsewhere := slices.Clone(v.faults), diag.List{}
	for _, d := range v.analysis().Diagnostics {
		if d.Span.Source == v.source {
			own.Add(d)
		} else if d.Severity == diag.Error {
			elsewhere.Add(d)
		}
	}
	if len(elsewhere) > 0 {
		first := *elsewhere.Sorted()[0]
		if first.Span.IsValid() {
			first.Message = fmt.Sprintf("%s:%d: %s", filepath.Base(first.Span.File()), first.Span.Line(), first.Message)
		}
		first.Span, first.Edits = v.source.LineSpan(1), nil
		own.Add(&first)
	}
	return own.Sorted()
}

func diagnosticOf(d *diag.Diagnostic) protocol.Diagnostic {
	lines := append([]string{d.Message}, d.Notes...)
	if d.Hint != "" {
		lines = append(lines, "hint: "+d.Hint)
	}
	severity := protocol.DiagnosticSeverityError
	if d.Severity == diag.Warning {
		severity = protocol.DiagnosticSeverityWarning
	}
	return protocol.Diagnostic{
		Range: rangeOf(d.Span), Severity: severity, Source: protocol.NewOptional("effc"), Message: protocol.String(strings.Join(lines, "\n")),
	}
}

func contractDiagnostic(v *view) protocol.Diagnostic {
	diagnostic := diagnosticOf(diag.Errorf(v.source.LineSpan(1), "the contract cannot be used: %v", v.contract.fault))
	if placed, ok := errors.AsType[*contract.Error](v.contract.fault); ok {
		line := uint32(max(placed.Line, 1) - 1)
		at := protocol.Range{Start: protocol.Position{Line: line}, End: protocol.Position{Line: line + 1}}
		diagnostic.RelatedInformation = []protocol.DiagnosticRelatedInformation{
			{Location: protocol.Location{URI: uri.File(v.contract.path), Range: at}, Message: placed.Message},
		}
	}
	return diagnostic
}
