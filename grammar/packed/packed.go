// Package packed stores a declaration's syntax tree in a form that is several times quicker to read than its source.
//
// A tree is its fields in order, as varints. Spans and names point into the source, which whoever unpacks must have.
// The form is for trees that are built into the program: Unpack trusts its input.
package packed

import (
	"hash/fnv"
	"io"
	"reflect"
	"sync"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
)

// nodes holds all that may stand in a field of an interface type. A packed tree names one by its place here.
var nodes = [...]syntax.Node{
	(*syntax.FunDecl)(nil), (*syntax.PropertyDecl)(nil), (*syntax.DestructuringDecl)(nil), (*syntax.ClassDecl)(nil),
	(*syntax.ConstructorDecl)(nil), (*syntax.InitDecl)(nil), (*syntax.TypeAliasDecl)(nil), (*syntax.EffectDecl)(nil),
	(*syntax.EffectAliasDecl)(nil),

	(*syntax.Assign)(nil), (*syntax.For)(nil), (*syntax.While)(nil), (*syntax.DoWhile)(nil),

	(*syntax.NamedType)(nil), (*syntax.NullableType)(nil), (*syntax.FuncType)(nil), (*syntax.IntersectionType)(nil),

	(*syntax.Name)(nil), (*syntax.IntLit)(nil), (*syntax.DoubleLit)(nil), (*syntax.BoolLit)(nil), (*syntax.CharLit)(nil),
	(*syntax.NullLit)(nil), (*syntax.StringLit)(nil), (*syntax.Template)(nil), (*syntax.This)(nil), (*syntax.Super)(nil),
	(*syntax.Member)(nil), (*syntax.Instantiation)(nil), (*syntax.Call)(nil), (*syntax.InfixCall)(nil),
	(*syntax.Index)(nil), (*syntax.Reference)(nil), (*syntax.Unary)(nil), (*syntax.IncDec)(nil), (*syntax.NotNull)(nil),
	(*syntax.Binary)(nil), (*syntax.Is)(nil), (*syntax.Cast)(nil), (*syntax.Lambda)(nil), (*syntax.AnonymousFun)(nil),
	(*syntax.ObjectExpr)(nil), (*syntax.If)(nil), (*syntax.When)(nil), (*syntax.Try)(nil), (*syntax.Throw)(nil),
	(*syntax.Return)(nil), (*syntax.Break)(nil), (*syntax.Continue)(nil), (*syntax.Handle)(nil), (*syntax.Mask)(nil),
	(*syntax.Without)(nil),
}

var spanType = reflect.TypeFor[diag.Span]()

// Layout is a hash of the tree's types. What was packed under another layout cannot be unpacked.
var Layout = sync.OnceValue(func() []byte {
	hash, seen := fnv.New64a(), map[reflect.Type]bool{}
	var describe func(reflect.Type)
	describe = func(t reflect.Type) {
		_, _ = io.WriteString(hash, t.String()) // a hash does not fail
		if seen[t] || t == spanType {
			return
		}
		seen[t] = true
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice:
			describe(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				_, _ = io.WriteString(hash, field.Name)
				describe(field.Type)
			}
		}
	}
	for _, node := range nodes {
		describe(reflect.TypeOf(node))
	}
	return hash.Sum(nil)
})
