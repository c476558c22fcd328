package guest

import "strconv"

// ToString is toString.
func ToString(v Value) *String {
	if s, ok := v.Ref.(*String); ok {
		return s
	}
	if storageFor(v) != generalStorage {
		b := Template()
		printDerived(b, v)
		return BuilderFinish(b)
	}
	var b Builder
	printValue(&b, v)
	return BuilderFinish(&b)
}

// PlainString is the toString that a value would have if its class did not override it.
func PlainString(v Value) *String {
	var b Builder
	printDerived(&b, v)
	return BuilderFinish(&b)
}

// ListJoin joins the string forms of the elements. If more than limit of them remain, and it is not negative, the
// rest give way to truncated.
func ListJoin(l *List, separator, prefix, postfix *String, limit int64, truncated *String) *String {
	var b Builder
	if size := joinedSize(l, separator); limit < 0 && size > 0 {
		b.reallocate(len(prefix.text) + size + len(postfix.text))
	}
	b.add(prefix.text, prefix.count)
	for i, v := range l.each {
		if i > 0 {
			BuilderString(&b, separator)
		}
		if i == limit {
			BuilderString(&b, truncated)
			break
		}
		BuilderValue(&b, v)
	}
	BuilderString(&b, postfix)
	return BuilderFinish(&b)
}

// joinedSize is the number of bytes in the leading Strings of a list, with a separator after each.
func joinedSize(l *List, separator *String) (size int) {
	for i := int64(0); size < maxMemory; i++ {
		Spend()
		element, _ := ListTryRef(l, i)
		s, isString := element.(*String)
		if !isString {
			break
		}
		size += len(s.text) + len(separator.text)
	}
	return size
}

func printValue(b *Builder, v Value) {
	printer, ok := v.Ref.(Printer)
	if !ok {
		printDerived(b, v)
		return
	}
	Spend()
	text := printer.ToString()
	if RefuseCapture(); !Signalled() {
		BuilderString(b, text)
	}
}

func printDerived(b *Builder, v Value) {
	switch ref := v.Ref.(type) {
	case nil:
		b.write("null")
	case IntTag:
		BuilderInt(b, v.Bits)
	case DoubleTag:
		BuilderDouble(b, v.Double())
	case BoolTag:
		b.write(strconv.FormatBool(v.Bool()))
	case CharTag:
		BuilderChar(b, v.Char())
	case UnitTag:
		b.write("kotlin.Unit")
	case *String:
		BuilderString(b, ref)
	default:
		if descend() {
			printParts(b, v)
			ascend()
		}
	}
}

func printParts(b *Builder, v Value) {
	switch ref := v.Ref.(type) {
	case *List:
		switch {
		case ref.flavor >= rangeFlavor:
			printRange(b, ref)
		case IsArray(ref):
			printIdentity(b, v)
		default:
			printElements(b, ref, v)
		}
	case *Set:
		printElements(b, Elements(v), v)
	case *Map:
		printMap(b, ref)
	case *MapEntry:
		printEntry(b, ref.key, EntryValue(ref), nil)
	case Object:
		printObject(b, ref)
	default:
		b.write(className(v))
	}
}

func printIdentity(b *Builder, v Value) {
	if hash := HashCode(v); !Signalled() {
		b.write(className(v) + "@" + strconv.FormatUint(uint64(uint32(hash)), 16))
	}
}

// printMember prints a part of a collection, which may be the collection itself.
func printMember(b *Builder, v Value, collection any, itself string) {
	if collection != nil && v.Ref == collection {
		b.write(itself)
	} else if !Signalled() {
		printValue(b, v)
	}
}

func printElements(b *Builder, l *List, collection Value) {
	b.write("[")
	for i := int64(0); i < ListSize(l) && !Signalled(); i++ {
		if i > 0 {
			b.write(", ")
		}
		printMember(b, ListGet(l, i), collection.Ref, "(this Collection)")
	}
	b.write("]")
}

func printMap(b *Builder, m *Map) {
	b.write("{")
	separator := ""
	for key, value := range m.each {
		b.write(separator)
		printEntry(b, key, value, m)
		separator = ", "
	}
	b.write("}")
}

func printEntry(b *Builder, key, value Value, owner any) {
	printMember(b, key, owner, "(this Map)")
	b.write("=")
	printMember(b, value, owner, "(this Map)")
}

func printObject(b *Builder, o Object) {
	view := describe(o)
	switch {
	case view.kind == entryKind:
		BuilderString(b, view.name)
	case view.kind == plainKind:
		printIdentity(b, Ref(o))
	case view.class.Singleton:
		b.write(view.class.Name)
	default:
		printRecord(b, view.class, view.fields)
	}
	view.release()
}

func printRecord(b *Builder, class *Class, fields []Value) {
	b.write(class.Name)
	b.write("(")
	for i := 0; i < len(fields) && !Signalled(); i++ {
		if i > 0 {
			b.write(", ")
		}
		b.write(class.Fields[i])
		b.write("=")
		if array, ok := fields[i].Ref.(*List); ok && IsArray(array) {
			printElements(b, array, Value{})
		} else {
			printValue(b, fields[i])
		}
	}
	b.write(")")
}
