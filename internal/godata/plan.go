package godata

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"github.com/effc/effc/guest/jsonscan"
)

// plan holds what converting a Go type's values needs to know of it. Asking reflect for each value costs far more
// than converting it.
type plan struct {
	writesItself, isBytes bool
	// ordinary is set if encoding/json would read it with no special rule, so that a decoder can do the same.
	ordinary bool
	elem     *plan
	members  []member
}

// member is a field of a struct.
type member struct {
	field
	plan *plan
	// key is the JSON of the name, with its colon.
	key string
	// declaresZero is set if the declaration gives the zero value as the default.
	declaresZero bool
}

var plans sync.Map // reflect.Type to *plan

func planOf(t reflect.Type) *plan {
	if cached, ok := plans.Load(t); ok {
		return cached.(*plan)
	}
	p := makePlan(t, map[reflect.Type]*plan{})
	plans.Store(t, p)
	return p
}

func makePlan(t reflect.Type, made map[reflect.Type]*plan) *plan {
	if made[t] != nil {
		return made[t]
	}
	number := t == reflect.TypeFor[json.Number]()
	p := &plan{writesItself: number || marshalsItself(t), isBytes: isBytes(t)}
	made[t] = p
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		p.elem = makePlan(t.Elem(), made)
		p.ordinary = t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Uint8
	case reflect.Struct:
		for _, f := range fieldsOf(t) {
			key := string(jsonscan.AppendEscaped([]byte{'"'}, f.name)) + `":`
			p.members = append(p.members, member{f, makePlan(f.Type, made), key, f.constantDefault() != nil})
		}
		p.ordinary = !slices.ContainsFunc(p.members, func(m member) bool { return m.quoted || len(m.Index) > 1 || m.Anonymous })
	default:
		p.ordinary = scalarKind(t) != ""
	}
	p.ordinary = p.ordinary && !number && !implements[json.Unmarshaler](t) && !implements[encoding.TextUnmarshaler](t)
	return p
}
