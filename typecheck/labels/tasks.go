package labels

import (
	"slices"

	"github.com/effc/effc/typecheck/ir"
)

// task is one async in one context.
//
// The library's scheduler is not followed, since every task would meet every other in it. A task runs where it is
// started, and again wherever the script waits for any task, until it has surely been awaited.
type task struct {
	context *context
	site    *ir.Call
	// block, guards and began are as they were where it started, in the scope.
	block  value
	guards taint
	began  int
	scope  *scope
	// stranded is set if the run may have jumped past the await.
	stranded, running bool
	result, failure   cell
}

type taskTable struct {
	pending []*task
	// inTask counts the tasks whose code is running, and firstTask is when the oldest unfinished one began.
	inTask, firstTask int
	// schedule is what the order of the tasks' steps depends on.
	schedule   cell
	scheduling bool
}

// concurrency stands in for the library's functions that start tasks or wait for them. started is how many tasks
// were pending before the arguments were evaluated.
func (a *analysis) concurrency(e *ir.Call, args []value, started int) (v value, modelled bool) {
	switch libraryName(e.Func) {
	case "async":
		return a.startTask(e, args[0]), true
	case "parallelMap":
		return a.parallelMap(e, args), true
	case "Deferred.isCompleted":
		return value{taint: args[0].taint.join(a.read(&a.schedule).taint)}, true
	case "Deferred.join":
		a.waitFor(e, args[0])
		return value{}, true
	case "finishTasks":
		a.waitFor(e, value{})
		for _, t := range a.pending {
			a.throw(a.read(&t.failure), nil)
		}
		return value{}, true
	case "Deferred.await":
		v = a.await(e, args[0])
		if len(args[0].objects) == 1 && (len(a.repetitions) == 0 || startsTask(e.Args[0])) {
			awaited := args[0].objects[0].task
			a.pending = slices.DeleteFunc(a.pending, func(t *task) bool { return t == awaited && t.scope == a.scope && !t.stranded })
		}
		return v, true
	case "awaitAll":
		v = a.apply(e, e.Func, value{}, args)
		if startsTaskForEach(e.Args[0]) {
			all := a.itemsOf(args[0])
			started = min(started, len(a.pending))
			a.pending = append(a.pending[:started], slices.DeleteFunc(a.pending[started:], func(t *task) bool {
				return !a.watched() && slices.ContainsFunc(all.objects, func(o *object) bool { return o.task == t })
			})...)
		}
		return v, true
	}
	return value{}, false
}

func libraryName(fn *ir.Func) string {
	switch {
	case !fn.Library || fn.Kind == ir.LambdaFunc:
		return ""
	case fn.Owner == nil:
		return fn.Name
	case fn.Owner.Name == "Deferred":
		return "Deferred." + fn.Name
	}
	return ""
}

func startsTask(e ir.Expr) bool {
	if block, ok := e.(*ir.Block); ok && len(block.Exprs) == 1 {
		return startsTask(block.Exprs[0])
	}
	call, ok := e.(*ir.Call)
	return ok && libraryName(call.Func) == "async"
}

// startsTaskForEach recognises xs.map { async { … } }, whose list holds every task that it starts.
func startsTaskForEach(e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	if !ok || libraryName(call.Func) != "map" || !call.Func.Inline {
		return false
	}
	transform, ok := call.Args[len(call.Args)-1].(*ir.Lambda)
	return ok && startsTask(transform.Func.Body)
}

func (a *analysis) noteTaskStart() {
	if len(a.pending) == 0 && a.inTask == 0 {
		a.firstTask = a.now()
	}
}

func (a *analysis) startTask(e *ir.Call, block value) value {
	a.noteTaskStart()
	o := a.allocate(e, deferred)
	if o.task == nil {
		o.task = &task{context: a.context, site: e}
	}
	t := o.task
	t.block, t.guards, t.scope = t.block.join(block), t.guards.join(a.guardsSince(0)), a.scope
	if slices.Contains(a.pending, t) {
		t.stranded = true
	} else {
		t.began, t.stranded, a.pending = min(a.tick(), a.floor), false, append(a.pending, t)
	}
	a.runTask(t)
	return o.value()
}

// asTask runs code whose host calls let other tasks take steps.
func (a *analysis) asTask(began int, run func()) {
	a.inTask++
	a.delays = append(a.delays, delay{began, &a.schedule})
	a.guardUntil(a.scope, timing, a.read(&a.schedule).taint)
	run()
	a.delays = a.delays[:len(a.delays)-1]
	a.inTask--
}

func (a *analysis) runTask(t *task) {
	if t.running {
		return
	}
	outer, received := a.position, a.received
	a.context, t.running = t.context, true
	a.enter()
	a.asTask(t.began, func() {
		c := a.catching([]*ir.Class{nil}, func() { a.grow(&t.result, a.invoke(t.site, t.block, nil)) })
		a.grow(&t.failure, c.caught[0])
	})
	a.leave()
	a.position, a.dead, a.received, t.running = outer, false, received, false
	a.receiveAnywhere()
}

// reschedule notes that the order of steps depends on whether the run gets here, and on the cause.
func (a *analysis) reschedule(cause taint) {
	a.note(&a.schedule, a.guardsSince(a.firstTask).join(cause).filter(isData).through(a.site, "it decides when a task goes on", ""))
}

// runTasks lets every unfinished task take any of its steps.
func (a *analysis) runTasks(site any) {
	if len(a.pending) == 0 {
		return
	}
	if a.reschedule(nil); a.scheduling {
		return
	}
	floor := a.floor
	a.scheduling = true
	a.anyTimes([2]any{site, "tasks"}, func(taint) {
		for i := 0; i < len(a.pending); i++ {
			t := a.pending[i]
			a.floor = min(floor, t.began)
			// The guards where it started are older than its own objects.
			a.guards = append(a.guards, guard{taint: t.guards, at: t.began, owner: a.enter().depth})
			a.runTask(t)
			a.leave()
		}
	})
	a.floor, a.scheduling = floor, false
}

func (a *analysis) waitFor(e *ir.Call, tasks value) {
	a.reschedule(tasks.taint)
	a.runTasks(e)
	a.fail(tasks.taint.join(a.read(&a.schedule).taint)) // it may wait for itself
}

func (a *analysis) await(e *ir.Call, tasks value) value {
	a.waitFor(e, tasks)
	v := value{taint: tasks.taint}
	for _, o := range tasks.objects {
		if o.task != nil {
			a.throw(a.read(&o.task.failure), tasks.taint)
			v = v.join(a.read(&o.task.result))
		}
	}
	return v
}

func (a *analysis) strandTasks(target *scope) {
	for _, t := range a.pending {
		t.stranded = t.stranded || target.start < t.began
	}
}

// parallelMap is a loop whose turns overlap. All of its tasks end before it does.
func (a *analysis) parallelMap(e *ir.Call, args []value) value {
	limit, transform := args[1].taint, args[2]
	a.fail(limit)
	elements := a.call(e, a.toList(e.Func), value{}, args[:1])
	a.noteTaskStart()
	results, began := a.allocate(e, collection), a.tick()
	a.reschedule(limit)
	a.catchers++
	a.inFrame(frame{overlaps: true}, func() {
		a.anyTimes(e, func(turn taint) {
			length := a.shapeOf(elements)
			a.note(results.shape, length)
			a.guard(length)
			a.asTask(began, func() {
				a.grow(results.items, a.invoke(e, transform, []value{a.itemsOf(elements).with(turn)}))
				a.dead = false
				a.receiveAnywhere()
				a.runTasks(e)
			})
		})
	})
	a.catchers--
	return results.value()
}

// toList finds the function by which parallelMap takes its elements.
func (a *analysis) toList(parallelMap *ir.Func) (found *ir.Func) {
	ir.Inspect(parallelMap.Body, func(e ir.Expr) bool {
		if call, ok := e.(*ir.Call); ok && found == nil && libraryName(call.Func) == "toList" {
			found = call.Func
		}
		return found == nil
	})
	if found == nil {
		a.giveUp("parallelMap is not the function that the analysis knows")
	}
	return found
}
