package labels

import (
	"strings"

	"github.com/effc/effc/typecheck/ir"
)

// flow says what a primitive does with what it is given. Its result and its changes always depend on the primitive's
// control: which collections it was given, their sizes and order, its arguments other than elements, and whatever the
// flow has looked into.
type flow func(p *primitive) value

// flows is the table of the runtime's primitives, by their names in the library's annotations. One that is not here
// passes everything, which for numbers and strings is exact.
func flows() map[string]flow {
	table := map[string]flow{}
	for _, row := range []struct {
		names string
		flow  flow
	}{
		// Sizes, and questions that do not look at elements.
		{"ListSize SetSize MapSize CollectionSize KnownSize ListStamp ClassName JSONKind JSONSize", sizes},
		{"RangeContains RangeEnd RangeFirst RangeIsEmpty RangeLast RangeStart RangeStride", sizes},
		{"CharRangeContains CharRangeFirst CharRangeLast", sizes},

		// Text and numbers that are made of all that the arguments hold.
		{"TextAt TextPart TextLength TextOf TextIndexOfChar TextHasAt TextIndexOf TextLastIndexOf", looks(looking)},
		{"StringOfChars StringSplit DecodeUTF8 EncodeBase64 EncodeHex digest.SHA256 RangeStep RangeReversed", looks(looking)},
		{"toString Format ListJoin", looks(printing)},
		{"hashCode", looks(hashing)},
		{"equals compareTo CompareNullable IsAtMost ElementsContain ListIndexOf SetContains", looks(comparing)},
		{"JSONOf JSONText", looks(encoding)},

		// Text builders.
		{"BuilderReplace BuilderClear", changes},
		{"BuilderValue", func(p *primitive) value { return p.look(printing, p.args[1]).change(value{}, value{}) }},

		// New collections.
		{"NewList NewEmptyList NewDeque NewStack NewBuilder", func(p *primitive) value { return p.fresh(value{}, value{}).value() }},
		{"NewSet NewMap NewHeap NewSortedSet NewSortedMap NewAccessOrderMap", newKeyed},
		{"ListRepeat", func(p *primitive) value { return p.fresh(p.args[1], value{}).value() }},
		{"NewIndexed", func(p *primitive) value { return p.fresh(p.args[1], p.args[0]).value() }},
		{"ListCopy ListSlice BecomeList BecomeLiteral BufferFinish", copies},
		{"BecomeArray BecomeByteArray", func(p *primitive) value { v := copies(p); v.objects[0].array = true; return v }},
		{"ListConcat", func(p *primitive) value { return p.fresh(p.items(0).join(p.items(1)), value{}).value() }},
		{"ListMarked ListDistinctByKeys ListSortedByKeys", func(p *primitive) value { return copies(p.look(comparing, p.items(1))) }},
		{"SetOf NewHeapOf", setOf},
		{"SetBetween", func(p *primitive) value { return copies(p.look(comparing, p.args...)) }},
		{"MapOfColumns", func(p *primitive) value { return p.mapOf(p.items(1)) }},
		{"MapOfCounts", func(p *primitive) value { return p.mapOf(value{}) }},
		{"MapOfGroups", mapOfGroups},

		// Reading.
		{"ListGet SetEnd EntryValue IndexedElement", func(p *primitive) value { return p.items(0) }},
		{"EntryKey IndexedPosition", func(p *primitive) value { return p.keysOf(p.args[0]) }},
		{"ListExtreme SetNearest", func(p *primitive) value { return p.look(comparing, p.args...).items(0) }},
		{"MapContains", func(p *primitive) value { p.findKey(p.args[1]); return value{} }},
		{"MapGet MapRequire", func(p *primitive) value { return p.findKey(p.args[1]).items(0) }},
		{"MapGetOr", func(p *primitive) value { return p.findKey(p.args[1]).items(0).join(p.args[2]) }},
		{"MapDefault OrderingOf", func(p *primitive) value { return p.extraOf(p.args[0]) }},
		{"OrderedOperand", func(p *primitive) value { return p.args[0] }},

		// Changing.
		{"ListAdd CollectionAdd SetAdd ListInsert", func(p *primitive) value { return p.add(p.last()) }},
		{"CollectionAddAll ListInsertAll", func(p *primitive) value { return p.add(p.itemsOf(p.last())) }},
		{"BufferAppend", func(p *primitive) value { p.add(p.last()); return p.args[0] }},
		{"BufferAppendAll", func(p *primitive) value { p.add(p.itemsOf(p.last())); return p.args[0] }},
		{"ListSet ListFill EntrySetValue", func(p *primitive) value { return p.replace(p.last()) }},
		{"ListOverwrite", func(p *primitive) value { return p.replace(p.itemsOf(p.last())) }},
		{"CollectionClear ListReverse ListNoteSorted", changes},
		{"ListRemoveAt QueuePoll", func(p *primitive) value { p.add(value{}); return p.items(0) }},
		{"CollectionRemove ListSort", func(p *primitive) value { return changes(p.look(comparing, p.args...)) }},
		{"ElementsRemoveMarked", func(p *primitive) value { return p.look(looking, p.args[1]).add(value{}) }},
		{"MapPut MapSet", func(p *primitive) value { p.findKey(p.args[1]).change(p.args[2], p.args[1]); return p.items(0) }},
		{"MapPutAll", func(p *primitive) value {
			keys := p.keysOf(p.args[1])
			return p.findKey(keys).change(p.items(1), keys)
		}},
		{"MapRemove", func(p *primitive) value { changes(p.findKey(p.args[1])); return p.items(0) }},

		// Views, through which the collection can be changed.
		{"ListWindow ListMirror", func(p *primitive) value { return p.args[0] }},
		{"Elements", func(p *primitive) value { return p.args[0].only(isCollection) }},
		{"MapKeys MapValues MapEntries ListIndexed", views},
		{"MapWithDefault", withDefault},

		// Iterators.
		{"NewCursor", func(p *primitive) value { o := p.fresh(value{}, value{}); p.grow(o.extra, p.args[0]); return o.value() }},
		{"CursorHasNext CursorPosition", func(p *primitive) value { p.shape(p.extraOf(p.args[0])); return value{} }},
		{"CursorNext CursorPrevious", func(p *primitive) value { return p.step().items(0) }},
		{"CursorRemove", func(p *primitive) value { return p.step().add(value{}) }},
		{"CursorAdd CursorSet", func(p *primitive) value { return p.step().add(p.last()) }},

		// Json.
		{"JSONMember", jsonMember},
		{"JSONElement", func(p *primitive) value { return p.elementsOf(p.args[0]) }},
		{"JSONRead decode", decodes},

		// The scheduler, for which tasks.go stands in.
		{"park invoke AtEnd NextWoken", func(p *primitive) value { p.giveUp("it uses the scheduler directly"); return value{} }},
	} {
		for name := range strings.FieldsSeq(row.names) {
			table[name] = row.flow
		}
	}
	return table
}

func intrinsicName(fn *ir.Func) string { return annotation(fn, "Intrinsic") }

func primitiveName(fn *ir.Func) string {
	return intrinsicName(fn) + annotation(fn, "Go") + annotation(fn, "Pure")
}

func annotation(fn *ir.Func, name string) string {
	if arguments := fn.Annotations[name]; len(arguments) > 0 {
		return arguments[0]
	}
	return ""
}

func mayFail(fn *ir.Func) bool {
	switch name := intrinsicName(fn); name {
	case "":
		return annotation(fn, "Pure") == ""
	case "not", "convert", "negate", "+", "-", "*", "&", "|", "^":
		return false
	}
	return true
}

// primitive runs a function of the runtime's.
func (a *analysis) primitive(e *ir.Call, fn *ir.Func, args []value) value {
	name := primitiveName(fn)
	if name == "" {
		a.giveUp("`" + fn.Name + "` has no body")
	}
	p := &primitive{analysis: a, call: e, fn: fn, name: name, args: args}
	for i, param := range fn.Params {
		if param.Type.Param == nil {
			p.shape(args[i])
		}
	}
	run := a.flows[name]
	if run == nil {
		run = passesEverything
	}
	v := run(p)
	if mayFail(fn) {
		a.fail(p.depends)
	}
	return v.with(p.depends).with(a.author)
}

// passesEverything lets a primitive call any function that it can reach, and put anything anywhere.
func passesEverything(p *primitive) value {
	all := p.contents(p.args...)
	if len(all.objects) == 0 {
		p.depends = p.depends.join(all.taint)
		return p.anyResult(value{})
	}
	results := kept(p.context, part{p.call, "results"}, func() *cell { return new(cell) })
	p.anyTimes(p.call, func(turn taint) {
		given := append([]value{p.read(results)}, p.args...)
		all = p.look(everything, given...).contents(given...).with(p.depends).with(turn)
		p.guard(all.taint)
		for _, o := range all.objects {
			for _, c := range p.cellsOf(o) {
				if c.mutable {
					p.write(c, all)
				}
			}
			if o.kind == closure || o.kind == continuation {
				p.grow(results, p.invoke(p.call, o.value(), argumentsFor(o, all)))
				p.dead = false
			}
		}
	})
	return p.anyResult(all)
}

func argumentsFor(callee *object, each value) []value {
	args := []value{each}
	if callee.kind == closure {
		args = make([]value, len(callee.fn.Params))
		for i := range args {
			args[i] = each
		}
	}
	return args
}
