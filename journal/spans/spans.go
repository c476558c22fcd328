// Package spans shows the evidence of a run as OpenTelemetry spans: one for the run, and under it one for each call.
// They hold only facts, never the script's data.
package spans

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/journal"
)

// Scope is the name of the instrumentation.
const Scope = "github.com/effc/effc"

type span struct {
	name       string
	kind       trace.SpanKind
	start, end time.Time
	attributes []attribute.KeyValue
	failed     bool
}

func spanOfRun(run *journal.Run) span {
	start, status := run.Start(), run.Status()
	return span{
		name: "effc.run", kind: trace.SpanKindInternal, start: start.At.Time(), end: lastMoment(run),
		failed: status != "ok" && !run.Resumable(),
		attributes: []attribute.KeyValue{
			attribute.String("effc.run.id", run.ID), attribute.String("effc.run.status", status),
			attribute.String("effc.script", start.Script), attribute.String("effc.principal", start.By),
			attribute.String("effc.artifact", start.Artifact), attribute.String("effc.contract", start.Contract),
		},
	}
}

func lastMoment(run *journal.Run) time.Time { return run.Events[len(run.Events)-1].At.Time() }

func spanOfCall(run *journal.Run, call *journal.Call) span {
	decision, end := call.Decision, lastMoment(run)
	if call.Allowed != nil {
		decision = effects.Allow
	} else if call.Answer != nil {
		decision = effects.Deny
	}
	if call.Answer != nil {
		end = call.Answer.At.Time()
	}
	return span{
		name: call.Operation, kind: trace.SpanKindClient, start: call.At.Time(), end: end, failed: call.Answer != nil && call.Answer.Thrown,
		attributes: []attribute.KeyValue{
			attribute.Int64("effc.call.number", call.Call), attribute.Int64("code.line.number", call.Line),
			attribute.String("effc.call.decision", string(decision)), attribute.Bool("effc.call.write", call.Intended),
			attribute.String("effc.call.outcome", string(call.Outcome())),
		},
	}
}

// Emit gives a run's spans to a tracer, with their recorded times, under the span that the context has.
func Emit(ctx context.Context, provider trace.TracerProvider, run *journal.Run) {
	tracer := provider.Tracer(Scope)
	ctx = spanOfRun(run).emit(ctx, tracer)
	for _, call := range run.Calls {
		spanOfCall(run, call).emit(ctx, tracer)
	}
}

func (s span) emit(ctx context.Context, tracer trace.Tracer) context.Context {
	ctx, emitted := tracer.Start(ctx, s.name, trace.WithSpanKind(s.kind), trace.WithTimestamp(s.start), trace.WithAttributes(s.attributes...))
	if s.failed {
		emitted.SetStatus(codes.Error, "")
	}
	emitted.End(trace.WithTimestamp(s.end))
	return ctx
}
