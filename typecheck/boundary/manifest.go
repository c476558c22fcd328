package boundary

import (
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// Manifest describes a program whose entry points may perform the given operations, which are sorted. It checks that
// only data crosses to the host, and that the host's effects are what the script takes them for.
func Manifest(program *ir.Program, host []effects.Signature, operations []string) (*effects.Manifest, diag.List) {
	manifest := &effects.Manifest{Version: effects.ManifestVersion, Effects: append([]string{}, operations...)}
	c := newConverter()
	for _, entry := range program.Entries {
		manifest.Entries = append(manifest.Entries, c.entry(entry))
	}
	manifest.Types = c.definitions
	for _, signature := range host {
		used := signature.Filter(func(op effects.Operation) bool {
			_, found := slices.BinarySearch(operations, effects.Qualify(signature.Name, op.Name))
			return found
		})
		if len(used.Operations) > 0 {
			manifest.Signatures = append(manifest.Signatures, used)
		}
	}
	slices.SortFunc(manifest.Signatures, func(a, b effects.Signature) int { return strings.Compare(a.Name, b.Name) })
	return manifest, append(c.errors, matchEffects(program, host)...)
}

func matchEffects(program *ir.Program, host []effects.Signature) diag.List {
	var errors diag.List
	for _, class := range program.Classes {
		if class.Kind != ir.EffectClass || !class.Host || class.Library {
			continue
		}
		if i := slices.IndexFunc(host, func(s effects.Signature) bool { return s.Name == class.Name }); i >= 0 {
			errors.Add(matchEffect(class, host[i])...)
		}
	}
	return errors
}

func (c *converter) entry(entry *ir.Entry) effects.Entry {
	described := effects.Entry{Name: entry.Name}
	if fn := entry.Func; fn != nil {
		described.Params = c.params(fn.Params, fn.Span)
		if code := codeIn(fn.Result, map[*ir.Class]bool{}); code != nil {
			c.errors.Errorf(fn.Span, "the result of `%s` cannot go to the host: `%s` is not data", fn.Name, code).
				WithHint("%s; a sequence needs `.toList()`", dataHint)
		}
	}
	return described
}

// codeIn returns a function, handler or sequence type that a value of type t may hold, or nil. A result is written by what it
// is at run time and not by its declared type, so Any and interfaces may well be data.
func codeIn(t *ir.Type, seen map[*ir.Class]bool) *ir.Type {
	if t == nil || t.Class == nil {
		return nil
	}
	computed := t.Class.IsLibrary("Sequence", "Iterator", "Lazy", "Deferred")
	if computed || t.IsFunction() || t.Class.Kind == ir.EffectClass {
		return t
	}
	parts := slices.Clone(t.Args)
	if class := t.Class; class.Data && class.Primary != nil && !seen[class] {
		seen[class] = true
		for _, param := range class.Primary.Params[1:] {
			parts = append(parts, param.Type)
		}
	}
	for _, part := range parts {
		if code := codeIn(part, seen); code != nil {
			return code
		}
	}
	return nil
}
