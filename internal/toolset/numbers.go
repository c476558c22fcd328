package toolset

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/numeral"
)

// fitNumbers writes 3.0 as 3 where an Int is wanted, as JSON Schema allows, and refuses a whole number that a Double
// would change. The gateway checks all else about the answer's type.
func (h *Handler) fitNumbers(answer json.RawMessage, operation *effects.Operation) (json.RawMessage, error) {
	if kind := operation.Result.Kind; kind == effects.JSON || kind == effects.String {
		return answer, nil
	}
	f := numberFitter{types: h.resultTypes, text: strings.TrimSpace(string(answer))}
	if f.value(gjson.Parse(f.text), &operation.Result, "the result", 0); f.rounded != "" {
		return nil, fmt.Errorf("%w: %s of %s is a whole number that a Double would round; "+
			"give the operation's rule a `returns:` that has Int or Json there",
			effects.ErrInvalidAnswer, f.rounded, effects.Qualify(h.signature.Name, operation.Name))
	}
	if f.out == nil {
		return answer, nil
	}
	return append(f.out, f.text[f.copied:]...), nil
}

type numberFitter struct {
	types map[string]*effects.Definition
	text  string
	// out stands for the text up to copied.
	out    []byte
	copied int
	// rounded names a field whose number a Double cannot hold.
	rounded string
}

func (f *numberFitter) value(value gjson.Result, t *effects.Type, name string, depth int) {
	switch {
	case value.Type == gjson.Number:
		f.number(value, t.Kind, name)
	case value.Type != gjson.JSON || t.Kind == effects.JSON || depth > effects.MaxDepth:
	case t.Elem != nil:
		for _, element := range value.ForEach {
			f.value(element, t.Elem, name, depth+1)
		}
	case t.Kind == effects.Record:
		f.record(value, f.types[t.Name], depth)
	case t.Kind == effects.Sealed:
		f.record(value, f.types[value.Get(effects.VariantKey).Str], depth)
	}
}

func (f *numberFitter) record(object gjson.Result, definition *effects.Definition, depth int) {
	if definition == nil {
		return
	}
	for key, member := range object.ForEach {
		if i := slices.IndexFunc(definition.Fields, func(field effects.Field) bool { return field.Name == key.Str }); i >= 0 {
			f.value(member, &definition.Fields[i].Type, key.Str, depth+1)
		}
	}
}

func (f *numberFitter) number(value gjson.Result, kind effects.Kind, name string) {
	if kind == effects.Double && math.Abs(value.Num) >= numeral.Large && numeral.Rounds(value.Raw) {
		f.rounded = name
	}
	if kind != effects.Int || !strings.ContainsAny(value.Raw, ".eE") {
		return
	}
	if whole, fits := numeral.Whole(value.Raw); fits {
		f.out = strconv.AppendInt(append(f.out, f.text[f.copied:value.Index]...), whole, 10)
		f.copied = value.Index + len(value.Raw)
	}
}
