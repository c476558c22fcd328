package boundary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck/ir"
)

// matchEffect checks a script's declaration of an effect against the host's. Names of types do not count, except for
// handles and the cases of a sealed type: whatever one side may send, the other must be able to read.
func matchEffect(effect *ir.Class, host effects.Signature) diag.List {
	own, faults := signatureOf(effect)
	script, offered := sideOf("the script", own), sideOf("the host", host)
	for _, op := range effect.Methods {
		declared, isData := own.Operation(op.Name)
		provided, found := host.Operation(op.Name)
		name := effects.Qualify(effect.Name, op.Name)
		if !found {
			faults.Errorf(op.Span, "the host has no operation %s", name).WithNote("it has: %s", operationNames(host)).
				WithHint("remove it, or replace the declaration with `@import(%q)`", effect.Name)
		} else if err := matchOperation(declared, provided, script, offered); isData && err != nil {
			faults.Errorf(op.Span, "%s does not match the host's declaration: %v", name, err).
				WithNote("the host declares: %s", outline(provided)).
				WithHint("declare it as the host does, or replace the declaration with `@import(%q)`", effect.Name)
		}
	}
	return faults
}

func operationNames(s effects.Signature) string {
	names := make([]string, len(s.Operations))
	for i, op := range s.Operations {
		names[i] = op.Name
	}
	return strings.Join(names, ", ")
}

func outline(op effects.Operation) string {
	var params []string
	for _, param := range op.WrittenParams() {
		params = append(params, param.String())
	}
	keyword := "fun"
	if op.Generic() {
		keyword = "fun <T>"
	}
	return fmt.Sprintf("%s %s(%s): %s", keyword, effects.Identifier(op.Name), strings.Join(params, ", "), op.Result)
}

// side is the script or the host, with its named types.
type side struct {
	name  string
	types map[string]effects.Definition
}

func sideOf(name string, s effects.Signature) side {
	types := make(map[string]effects.Definition, len(s.Types))
	for _, definition := range s.Types {
		types[definition.Name] = definition
	}
	return side{name, types}
}

func matchOperation(declared, provided effects.Operation, script, host side) error {
	if declared.Generic() != provided.Generic() {
		return errors.New("only one of them has a type parameter")
	}
	arguments := transfer{sender: script, reader: host, outbound: true, assumed: map[[2]string]bool{}}
	if err := arguments.fields(declared.Params, provided.Params, "the parameter `"); err != nil {
		return err
	}
	result := transfer{sender: host, reader: script, assumed: map[[2]string]bool{}}
	return result.value(provided.Result, declared.Result, "the result")
}

// transfer checks that what one side sends is what the other reads.
type transfer struct {
	sender, reader side
	// outbound is set when the script is the sender.
	outbound bool
	// assumed holds the pairs of named types that match unless something else fails, which ends recursion.
	assumed map[[2]string]bool
}

func (t transfer) value(sent, read effects.Type, place string) error {
	widens := sent.Kind == effects.Int && read.Kind == effects.Double
	switch {
	case read.Kind == effects.JSON || sent.Kind == effects.Nothing && !sent.Nullable:
		return nil
	case sent.Nullable && !read.Nullable, sent.Kind != read.Kind && !widens:
		return fmt.Errorf("%s is `%s` for %s and `%s` for %s", place, sent, t.sender.name, read, t.reader.name)
	case sent.Kind == effects.Handle && sent.Name != read.Name:
		return fmt.Errorf("%s is the handle `%s` for %s and `%s` for %s", place, sent, t.sender.name, read, t.reader.name)
	case sent.Name != "":
		return t.named(sent.Name, read.Name)
	case sent.Key != nil:
		if err := t.value(*sent.Key, *read.Key, "a key of "+place); err != nil {
			return err
		}
	}
	if sent.Elem != nil {
		return t.value(*sent.Elem, *read.Elem, "an element of "+place)
	}
	return nil
}

func (t transfer) named(sentName, readName string) error {
	pair := [2]string{sentName, readName}
	if t.assumed[pair] {
		return nil
	}
	t.assumed[pair] = true
	sent, read := t.sender.types[sentName], t.reader.types[readName]
	known := slices.Concat(read.Entries, read.Variants)
	for _, name := range slices.Concat(sent.Entries, sent.Variants) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s may send `%s`, which `%s` lacks for %s", t.sender.name, name, readName, t.reader.name)
		}
	}
	for _, variant := range sent.Variants {
		if err := t.named(variant, variant); err != nil {
			return err
		}
	}
	return t.fields(sent.Fields, read.Fields, "the field `"+readName+".")
}

// fields matches by name. The script may leave out what it does not read or need not send, but may add nothing.
func (t transfer) fields(sent, read []effects.Field, prefix string) error {
	own, hosts := read, sent
	if t.outbound {
		own, hosts = sent, read
	}
	for _, field := range own {
		if _, found := fieldNamed(hosts, field.Name); !found {
			return fmt.Errorf("the host does not have %s%s`", prefix, field.Name)
		}
	}
	for _, wanted := range read {
		if err := t.field(sent, wanted, prefix+wanted.Name+"`"); err != nil {
			return err
		}
	}
	return nil
}

func (t transfer) field(sent []effects.Field, wanted effects.Field, place string) error {
	given, found := fieldNamed(sent, wanted.Name)
	mayBeAbsent := !found || !t.outbound && given.NullMeansAbsent()
	if mayBeAbsent && !wanted.Optional && !wanted.Type.Nullable && wanted.Default == nil {
		return fmt.Errorf("%s needs %s, which %s may leave out", t.reader.name, place, t.sender.name)
	}
	if !found {
		return nil
	}
	if t.outbound && wanted.NullMeansAbsent() {
		wanted.Type.Nullable = true
	}
	return t.value(given.Type, wanted.Type, place)
}

func fieldNamed(fields []effects.Field, name string) (effects.Field, bool) {
	if i := slices.IndexFunc(fields, func(f effects.Field) bool { return f.Name == name }); i >= 0 {
		return fields[i], true
	}
	return effects.Field{}, false
}
