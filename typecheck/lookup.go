package typecheck

import (
	"cmp"
	"iter"
	"slices"

	"github.com/effc/effc/diag"
	"github.com/effc/effc/grammar/syntax"
	"github.com/effc/effc/stdlib"
	"github.com/effc/effc/typecheck/ir"
)

// site is a use of a name: a call, or with reading set the reading of a value.
type site struct {
	name           string
	span, nameSpan diag.Span
	reading        bool
	// At most one of receiver and qualifier is set. With super, the receiver is the instance under its supertypes.
	receiver  ir.Expr
	qualifier *qualifier
	super     []*ir.Type
	typeArgs  []*ir.Type
	args      []*argument
	// want is the type that the result must have, or nil.
	want *ir.Type
	// only replaces the lookup of the name.
	only []found
	// initialises is the instance, if one constructor is calling another.
	initialises *ir.Var
}

// found is a symbol that a name may stand for, with the receivers that it would take.
type found struct {
	symbol              symbol
	dispatch, extension ir.Expr
	// implicit is set if the extension receiver is not written.
	implicit bool
}

// qualifier is the left side of a dot that is no value: a class, a group of the library's statics, or a package.
type qualifier struct {
	name  string
	class *class
	args  []*ir.Type
	// group is the name under which the library may have statics for it.
	group string
	// ownDepth is the length of its path if it is a package of the script's own, and otherwise 0.
	ownDepth int
}

func (q *qualifier) isPackage() bool { return q.class == nil && q.group == "" }

// levels yields what a name may stand for, in groups of falling priority.
func (c *checker) levels(s *site) iter.Seq[[]found] {
	return func(yield func([]found) bool) {
		w := &lookup{checker: c, site: s, yield: yield}
		switch {
		case s.only != nil:
			yield(s.only)
		case s.super != nil:
			for _, super := range s.super {
				w.offer(w.members(assume(s.receiver, super)))
			}
		case s.qualifier != nil:
			w.qualified(s.qualifier)
		case s.receiver != nil:
			w.on(s.receiver, false)
		default:
			w.bare()
		}
	}
}

// lookup is a search that ends when yield declines more.
type lookup struct {
	*checker
	site  *site
	yield func([]found) bool
	ended bool
}

func (w *lookup) offer(level []found) {
	level = slices.DeleteFunc(level, func(each found) bool { return isHiddenFrom(each.symbol, w.site.nameSpan) })
	w.ended = w.ended || len(level) > 0 && !w.yield(level)
}

func isExtension(sym symbol) bool {
	switch sym := sym.(type) {
	case *function:
		return sym.extends
	case *property:
		return sym.decl.Receiver != nil
	case *class:
		return sym.outerField != nil
	}
	return false
}

func (w *lookup) offerPlain(symbols []symbol) {
	var level []found
	for _, sym := range symbols {
		if _, isParameter := sym.(*parameter); !isParameter && !isExtension(sym) {
			level = append(level, found{symbol: sym})
		}
	}
	w.offer(level)
}

func (w *lookup) bare() {
	name := w.site.name
	for s := w.scope; s != nil && !w.ended; s = s.parent {
		if s.local {
			w.offerPlain(s.names[name])
		}
	}
	for s := w.scope; s != nil && !w.ended; s = s.parent {
		if s.static {
			for _, holder := range w.lineage(s.class) {
				w.offerPlain(holder.static.names[name])
			}
		} else if !s.local {
			w.offerPlain(s.names[name])
		}
		for _, receiver := range w.receiversOf(s, w.site.nameSpan) {
			w.on(receiver, true)
		}
	}
	for _, imported := range w.staticImports {
		if !w.scope.library && (imported.name == "" || imported.as == name) {
			w.site.name = cmp.Or(imported.name, name)
			w.qualified(imported.from)
			w.site.name = name
		}
	}
	w.fromPackage(name)
}

func (w *lookup) fromPackage(name string) {
	if !w.ended {
		w.offerPlain(w.fromLibrary(name, func(e *stdlib.Entry) bool { return e.Receiver == "" && w.mayServe(e) }))
	}
}

func (w *lookup) mayServe(e *stdlib.Entry) bool {
	return w.isOffered(e) && (e.IsType() || (e.Keyword == "fun") != w.site.reading)
}

// receiversOf returns the implicit receivers that a scope adds.
func (c *checker) receiversOf(s *scope, at diag.Span) []ir.Expr {
	if s.receiver != nil {
		return []ir.Expr{s.receiver(at)}
	}
	var receivers []ir.Expr
	if s.static {
		for _, holder := range c.lineage(s.class) {
			if instance := c.instance(holder, at); instance != nil {
				receivers = append(receivers, instance)
			}
		}
	}
	return receivers
}

// on looks for members of a receiver, and then for extensions of it.
func (w *lookup) on(receiver ir.Expr, implicit bool) {
	if w.ended {
		return
	}
	w.force(typeOf(receiver))
	w.offer(w.members(receiver))
	extensions := func(symbols []symbol, dispatch ir.Expr) {
		var level []found
		for _, sym := range symbols {
			// A value may be a function with a receiver.
			if isExtension(sym) || namespace(sym) == "value" && !w.site.reading && !implicit {
				level = append(level, found{sym, dispatch, receiver, implicit})
			}
		}
		w.offer(level)
	}
	for s := w.scope; s != nil && !w.ended; s = s.parent {
		extensions(s.names[w.site.name], nil)
		for _, dispatch := range w.receiversOf(s, w.site.nameSpan) {
			extensions(w.membersNamed(typeOf(dispatch), w.site.name), dispatch)
		}
	}
	if !w.ended {
		var types []*ir.Type
		for _, view := range views(receiver) {
			types = append(types, typeOf(view))
		}
		extensions(w.fromLibrary(w.site.name, func(e *stdlib.Entry) bool { return w.mayServe(e) && w.mayExtend(e, types) }), nil)
	}
	for _, name := range []string{delegateView, libraryView} {
		if !w.ended && w.site.name != name {
			if view := w.viewOf(receiver, name); view != nil {
				w.on(view, implicit)
			}
		}
	}
}

func (w *lookup) members(receiver ir.Expr) []found {
	var level []found
	for _, view := range views(presumed(receiver)) {
		for _, member := range w.membersNamed(typeOf(view), w.site.name) {
			known := slices.ContainsFunc(level, func(f found) bool { return f.symbol == member || w.replaces(f.symbol, member) })
			if inner, isClass := member.(*class); isClass && !known {
				level = append(level, found{symbol: inner, extension: view})
			} else if !isExtension(member) && !known {
				level = append(level, found{symbol: member, dispatch: view})
			}
		}
	}
	return level
}

// membersNamed returns the members and inner classes of a type, without those that are overridden.
func (c *checker) membersNamed(t *ir.Type, name string) []symbol {
	var members []symbol
	for _, ancestor := range append(t.Ancestors(), c.any.Class) {
		if holder := c.classes[ancestor]; holder != nil {
			members = append(members, holder.members[name]...)
			if nested := firstType(holder.static.names[name]); nested != nil && isExtension(nested) {
				members = append(members, nested)
			}
		}
	}
	if len(members) < 2 {
		return members
	}
	var kept []symbol
	for _, member := range members {
		if !slices.Contains(kept, member) && !slices.ContainsFunc(members, func(other symbol) bool { return c.replaces(other, member) }) {
			kept = append(kept, member)
		}
	}
	return kept
}

// replaces reports whether one member overrides another.
func (c *checker) replaces(member, other symbol) (replaced bool) {
	if mine, theirs := accessorsOf(member), accessorsOf(other); len(mine) > 0 && len(theirs) > 0 {
		c.signature(mine[0]).eachOverridden(func(overridden *function) { replaced = replaced || overridden == theirs[0] })
	}
	return replaced
}

func (w *lookup) qualified(q *qualifier) {
	name := w.site.name
	if q.ownDepth > 0 {
		w.offerPlain(w.script.names[name])
		return
	}
	if q.isPackage() {
		w.fromPackage(name)
		return
	}
	if q.class != nil {
		w.offerPlain(q.class.static.names[name])
		if q.class.ir.Kind == ir.EffectClass {
			w.offerPlain(q.class.members[name])
		}
	}
	if q.group != "" {
		if path := w.importPaths[q.group]; path != "" && !w.scope.library {
			w.fromPackage(path + "." + name)
		}
		w.fromPackage(q.group + "." + name)
	}
	if q.class != nil {
		if q.class.ir.Library && q.class.name != q.group {
			w.fromPackage(q.class.name + "." + name)
		}
		if instance := w.instance(q.class, w.site.nameSpan); instance != nil {
			w.on(instance, false)
		}
	}
}

// qualifierOf returns what an expression names if it is not a value, or else nil.
func (c *checker) qualifierOf(e syntax.Expr) *qualifier {
	switch e := e.(type) {
	case *syntax.Name:
		sym := c.lookupType(e.Text, c.scope)
		if sym == nil && c.startsOwnPackage(e.Text, c.scope) && !c.namesValue(e) {
			return &qualifier{name: e.Text, ownDepth: 1}
		}
		if sym == nil && !c.index.Groups[e.Text] && !slices.Contains(packageRoots, e.Text) || c.namesValue(e) {
			return nil
		}
		return c.qualifierFor(sym, e, slices.Contains(packageRoots, e.Text))
	case *syntax.Member:
		outer := c.qualifierOf(e.X)
		switch {
		case outer == nil || e.Safe:
		case outer.ownDepth > 0 && c.isOwnPackage(e.Name.Text, outer.ownDepth):
			return &qualifier{name: e.Name.Text, ownDepth: outer.ownDepth + 1}
		case outer.ownDepth > 0:
			if own := firstType(c.script.names[e.Name.Text]); own != nil {
				return c.qualifierFor(own, e.Name, false)
			}
		case outer.isPackage():
			isValue := len(c.index.Names[e.Name.Text]) > 0 && !startsLower(e.Name.Text)
			return c.qualifierFor(c.libraryTypeNamed(e.Name.Text, c.scope), e.Name, !isValue && startsLower(e.Name.Text))
		case outer.class != nil && !slices.ContainsFunc(outer.class.static.names[e.Name.Text], isValue):
			if nested := c.nestedType(outer.class, e.Name.Text); nested != nil {
				return c.qualifierFor(nested, e.Name, false)
			}
		}
	case *syntax.Instantiation:
		if q := c.qualifierOf(e.X); q != nil {
			q.args = c.resolveTypeArgs(e.TypeArgs, nil, c.scope)
			return q
		}
	}
	return nil
}

// startsOwnPackage reports whether a name begins the path of one of the script's packages. A host's effect comes first.
func (c *checker) startsOwnPackage(name string, from *scope) bool {
	return !from.library && c.isOwnPackage(name, 0) && !slices.Contains(packageRoots, name) && !slices.Contains(c.hostEffects(), name)
}

func isValue(sym symbol) bool { return namespace(sym) == "value" }

func (c *checker) qualifierFor(sym symbol, name *syntax.Name, orPackage bool) *qualifier {
	c.host.table.note(name.Span(), sym, nil)
	q := &qualifier{name: name.Text, class: c.classOfSymbol(sym)}
	if c.index.Groups[name.Text] && (sym == nil || sym.common().home.library) {
		q.group = name.Text
	}
	if q.isPackage() && (!orPackage || sym != nil) {
		return nil
	}
	return q
}

// namesValue reports whether the nearest meaning of a name is a variable or a property.
func (c *checker) namesValue(name *syntax.Name) bool {
	for level := range c.levels(&site{name: name.Text, nameSpan: name.Span(), reading: true}) {
		for _, each := range level {
			if p, isProperty := each.symbol.(*property); isProperty && p.awaited && c.frame.root() == c.topLevel {
				continue
			}
			if space := namespace(each.symbol); space != "" {
				return space == "value"
			}
		}
	}
	return false
}
