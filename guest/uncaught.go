package guest

import (
	"runtime"

	"github.com/effc/effc/guest/wire"
)

// uncaughtEnding describes the throw that has left the entry point.
func uncaughtEnding() wire.End {
	thrown := Suspend()
	trace := siteTrace(thrown.trace)
	if thrown.value.Ref == nil {
		return faultEnding(thrown.fault.kind, thrown.fault.message, trace)
	}
	class := ClassName(thrown.value).UTF8()
	end := wire.End{Ending: wire.Threw, Message: class, Trace: trace}
	if class == faultClasses[DeniedFault] {
		end.Ending = wire.Denied
	}
	if text := ToString(thrown.value); !Signalled() {
		end.Message = text.UTF8()
	}
	return end
}

func faultEnding(kind FaultKind, message string, trace []wire.Place) wire.End {
	end := wire.End{Ending: wire.Threw, Message: faultClasses[kind], Trace: trace}
	if kind == DeniedFault {
		end.Ending = wire.Denied
	}
	if message != "" {
		end.Message += ": " + wire.Clip(message, wire.MaxText)
	}
	return end
}

// panicEnding puts a Go panic in the script's terms. Generated code leaves two checks to Go, since they nearly
// never fail. Go's own words are never passed on.
func panicEnding(cause any) wire.End {
	if _, cast := cause.(*runtime.TypeAssertionError); cast {
		return faultEnding(CastFault, "a value does not have the type that an unchecked cast gave it", nativeTrace())
	}
	if err, ok := cause.(runtime.Error); ok && err.Error() == nilDereference {
		return faultEnding(NullFault, "a property was read before it was initialised", nativeTrace())
	}
	return wire.End{Ending: wire.Broke, Message: "the script's runtime failed", Trace: nativeTrace()}
}

const nilDereference = "runtime error: invalid memory address or nil pointer dereference"

// siteTrace lists the sites that a throw has passed, and the calls that each was inlined at.
func siteTrace(sites []int32) (trace []wire.Place) {
	for _, passed := range sites {
		for at := int(passed); at > 0 && at < len(program.Sites) && len(trace) < wire.MaxTrace; {
			site := program.Sites[at]
			trace = append(trace, wire.Place{Function: site.Function, File: site.File, Line: int64(site.Line)})
			at = site.Caller
		}
	}
	return trace
}

// nativeTrace is the stack trace of an ending that does not unwind. It finds the script's lines on Go's stack,
// where //line directives have put them, and leaves out every place that is not a site.
func nativeTrace() (trace []wire.Place) {
	if program == nil {
		return nil
	}
	var counters [maxTrace]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		for _, site := range program.Sites {
			if site.Line == frame.Line && site.Line > 0 && baseName(site.File) == baseName(frame.File) {
				trace = append(trace, wire.Place{Function: site.Function, File: site.File, Line: int64(site.Line)})
				break
			}
		}
	}
	return trace
}

func baseName(path string) string {
	start := len(path)
	for start > 0 && path[start-1] != '/' && path[start-1] != '\\' {
		start--
	}
	return path[start:]
}
