package grammar_test

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar"
	"github.com/effc/effc/grammar/syntax"
)

func parse(text string) (*syntax.File, diag.List) {
	return grammar.Parse(diag.NewSource("test.effc", []byte(text)))
}

func mustParse(t *testing.T, text string) *syntax.File {
	t.Helper()
	file, problems := parse(text)
	if len(problems) > 0 {
		t.Errorf("unexpected errors:\n%v", problems)
	}
	return file
}

// outline shows a tree without its places: each node as its kind and the fields that are set.
func outline(node any) string {
	switch node := node.(type) {
	case *syntax.Name:
		return node.Text
	case *syntax.IntLit:
		return strconv.FormatInt(node.Value, 10)
	case *syntax.StringLit:
		return strconv.Quote(node.Value)
	case syntax.At, diag.Span:
		return ""
	case fmt.Stringer:
		return node.String()
	}
	switch value := reflect.Indirect(reflect.ValueOf(node)); value.Kind() {
	case reflect.Slice:
		var parts []string
		for _, element := range value.Seq2() {
			parts = append(parts, outline(element.Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		return value.Type().Name() + "(" + outlineFields(value) + ")"
	}
	return fmt.Sprint(node)
}

func outlineFields(node reflect.Value) string {
	var parts []string
	for field, value := range node.Fields() {
		if value.Kind() == reflect.Bool && value.Bool() {
			parts = append(parts, field.Name)
		} else if !value.IsZero() {
			parts = append(parts, outline(value.Interface()))
		}
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(parts, " "), "  ", " "))
}

// walk visits every node under value.
func walk(value reflect.Value, visit func(syntax.Node)) {
	switch value.Kind() {
	case reflect.Interface, reflect.Pointer:
		if value.IsNil() {
			return
		}
		if node, ok := value.Interface().(syntax.Node); ok && value.Kind() == reflect.Pointer {
			visit(node)
		}
		walk(value.Elem(), visit)
	case reflect.Slice:
		for _, element := range value.Seq2() {
			walk(element, visit)
		}
	case reflect.Struct:
		for field, child := range value.Fields() {
			if field.Type != reflect.TypeFor[diag.Span]() {
				walk(child, visit)
			}
		}
	}
}
