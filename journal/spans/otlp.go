package spans

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"strconv"

	"go.opentelemetry.io/otel/attribute"

	"github.com/effc/effc/journal"
)

// The JSON is written here because the SDK's exporters would add their start-up time to every command.

type object = map[string]any

const (
	traceIDSize = 16
	spanIDSize  = 8
	statusError = 2
)

// WriteOTLP writes a run's spans as one line of OTLP JSON, which a collector takes from a file or at /v1/traces.
// Their ids follow from the run's, and a child run is in the trace of its root, under the call that started it.
func WriteOTLP(ctx context.Context, w io.Writer, j *journal.Journal, run *journal.Run) (err error) {
	root, parent := run, ""
	if start := run.Start(); start.Parent != "" {
		parent = journal.CallID(start.Parent, start.ParentCall)
	}
	for root.Start().Parent != "" {
		if root, err = j.Read(ctx, root.Start().Parent); err != nil {
			return err
		}
	}
	spans := []object{spanOfRun(run).otlp(root.ID, run.ID, parent)}
	for _, call := range run.Calls {
		spans = append(spans, spanOfCall(run, call).otlp(root.ID, journal.CallID(run.ID, call.Call), run.ID))
	}
	return json.NewEncoder(w).Encode(object{"resourceSpans": []object{{
		"resource":   object{"attributes": otlpAttributes(attribute.String("service.name", "effc"))},
		"scopeSpans": []object{{"scope": object{"name": Scope}, "spans": spans}},
	}}})
}

func (s span) otlp(root, own, parent string) object {
	encoded := object{
		"traceId": idOf(root, traceIDSize), "spanId": idOf(own, spanIDSize), "name": s.name, "kind": int(s.kind),
		"startTimeUnixNano": strconv.FormatInt(s.start.UnixNano(), 10), "endTimeUnixNano": strconv.FormatInt(s.end.UnixNano(), 10),
		"attributes": otlpAttributes(s.attributes...),
	}
	if parent != "" {
		encoded["parentSpanId"] = idOf(parent, spanIDSize)
	}
	if s.failed {
		encoded["status"] = object{"code": statusError}
	}
	return encoded
}

func idOf(name string, size int) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:size])
}

func otlpAttributes(attributes ...attribute.KeyValue) (encoded []object) {
	for _, a := range attributes {
		value := object{"stringValue": a.Value.AsString()}
		if kind := a.Value.Type(); kind == attribute.INT64 {
			value = object{"intValue": strconv.FormatInt(a.Value.AsInt64(), 10)}
		} else if kind == attribute.BOOL {
			value = object{"boolValue": a.Value.AsBool()}
		}
		encoded = append(encoded, object{"key": a.Key, "value": value})
	}
	return encoded
}
