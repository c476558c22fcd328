package toolset

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/numeral"
)

// canonical drops each null that stands for an absent field, and writes 5.0 as 5, which is all that many a `number`
// accepts. It refuses a key that is repeated, of which the validator and the tool might read different values.
func canonical(args []byte, params []effects.Field, types map[string]*effects.Definition) ([]byte, error) {
	w := argumentWriter{types: types, out: make([]byte, 0, len(args))}
	w.object(gjson.ParseBytes(args), params)
	return w.out, w.fault
}

type argumentWriter struct {
	types map[string]*effects.Definition
	out   []byte
	fault error
}

var anything = effects.Type{Kind: effects.JSON}

func (w *argumentWriter) value(value gjson.Result, t *effects.Type) {
	if t.Kind == effects.JSON && t.Elem != nil {
		t = t.Elem
	}
	switch {
	case value.IsObject() && t.Kind == effects.Record:
		w.object(value, w.types[t.Name].Fields)
	case value.IsObject():
		w.object(value, nil)
	case value.IsArray() && t.Kind == effects.List:
		w.array(value, t.Elem)
	case value.IsArray():
		w.array(value, &anything)
	case value.Type == gjson.Number && t.Kind == effects.Double && strings.ContainsAny(value.Raw, ".eE") &&
		value.Num == math.Trunc(value.Num) && math.Abs(value.Num) < numeral.Large && !numeral.Rounds(value.Raw):
		w.out = strconv.AppendInt(w.out, int64(value.Num), 10)
	default:
		w.out = append(w.out, value.Raw...)
	}
}

func (w *argumentWriter) object(object gjson.Result, fields []effects.Field) {
	w.out = append(w.out, '{')
	start, seen := len(w.out), map[string]bool{}
	for key, value := range object.ForEach {
		if seen[key.Str] {
			w.fault = fmt.Errorf("the key %.80q is given twice", key.Str)
		}
		seen[key.Str] = true
		t := &anything
		if i := slices.IndexFunc(fields, func(f effects.Field) bool { return f.Name == key.Str }); i >= 0 {
			if t = &fields[i].Type; value.Type == gjson.Null && fields[i].Optional && t.Kind != effects.JSON {
				continue
			}
		}
		w.separate(start)
		w.out = append(append(w.out, key.Raw...), ':')
		w.value(value, t)
	}
	w.out = append(w.out, '}')
}

func (w *argumentWriter) array(array gjson.Result, element *effects.Type) {
	w.out = append(w.out, '[')
	start := len(w.out)
	for _, value := range array.ForEach {
		w.separate(start)
		w.value(value, element)
	}
	w.out = append(w.out, ']')
}

func (w *argumentWriter) separate(start int) {
	if len(w.out) > start {
		w.out = append(w.out, ',')
	}
}
