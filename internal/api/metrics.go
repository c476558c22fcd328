package api

import (
	"bytes"
	"context"
	"maps"
	"runtime"
	runtimemetrics "runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/access"
)

// The service and the scopes keep their own counts, so a scrape only has to write them down. Prometheus's registry
// is left out, since its initialisers would slow the start of every command.

// metrics shows a monitor everything, and a tenant only its own use.
func (c *call) metrics() error {
	all := families{}
	if c.who.Role == access.Monitor {
		c.server.gather(c.Context(), all)
	} else {
		all.addUsage(c.who.Tenant, c.tenant.Host().Usage())
	}
	var text bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if _, err := expfmt.MetricFamilyToText(&text, all[name]); err != nil {
			return err
		}
	}
	return c.send(string(expfmt.NewFormat(expfmt.TypeTextPlain)), text.Bytes())
}

func (s *server) gather(ctx context.Context, all families) {
	s.requests.gather(all)
	for _, scope := range s.Service.Scopes() {
		all.addUsage(scope.Tenant().Name, scope.Usage())
	}
	stats := s.Service.Stats()
	all.add("effc_runs_accepted_total", "Runs that were queued.", float64(stats.Accepted))
	all.add("effc_runs_refused_total", "Runs that a tenant's queue had no room for.", float64(stats.Refused))
	all.add("effc_runs_resumed_total", "Runs that went on after a question.", float64(stats.Resumed))
	all.add("effc_runs_taken_over_total", "Runs that went on after their process was lost.", float64(stats.TakenOver))
	all.add("effc_runs_running", "Runs in progress in this process.", float64(stats.Running))
	all.add("effc_actor_calls_total", "Calls of actors.", float64(stats.ActorCalls))
	all.add("effc_queue_wait_seconds_total", "Time that runs spent in the queue.", stats.QueueTime.Seconds())
	for status, count := range stats.Ended {
		all.add("effc_runs_ended_total", "Runs that ended or were suspended in this process.", float64(count), "status", string(status))
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	if queued, err := s.Service.Queued(ctx); err == nil { // the rest matters most when the store is down
		all.add("effc_queue_length", "Runs that are queued or in progress on any machine.", float64(queued))
	}
	heap := []runtimemetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	runtimemetrics.Read(heap)
	all.add("go_memstats_heap_alloc_bytes", "Bytes in the server's heap.", float64(heap[0].Value.Uint64()))
	all.add("go_goroutines", "Goroutines in the server.", float64(runtime.NumGoroutine()))
}

func (f families) addUsage(tenant string, usage effc.ScopeUsage) {
	add := func(name, help string, value float64) { f.add("effc_tenant_"+name, help, value, "tenant", tenant) }
	add("running", "Scripts in progress.", float64(usage.Running))
	add("compiling", "Checks and compiles in progress.", float64(usage.Compiling))
	add("memory_bytes", "The sum of the memory budgets of live processes.", float64(usage.Memory))
	add("runs_total", "Scripts that were started.", float64(usage.Runs))
	add("compiles_total", "Checks and compiles that were started.", float64(usage.Compiles))
	add("fuel_total", "Fuel that was spent.", float64(usage.Fuel))
	add("run_seconds_total", "Time that scripts took.", usage.RunTime.Seconds())
	add("compile_seconds_total", "Time that checks and compiles took.", usage.CompileTime.Seconds())
}

type families map[string]*dto.MetricFamily

// add makes a counter of a name that ends in _total, and a gauge of any other. Labels are names and values in turn.
func (f families) add(name, help string, value float64, labels ...string) {
	if strings.HasSuffix(name, "_total") {
		f.put(name, help, dto.MetricType_COUNTER, &dto.Metric{Counter: &dto.Counter{Value: &value}}, labels...)
	} else {
		f.put(name, help, dto.MetricType_GAUGE, &dto.Metric{Gauge: &dto.Gauge{Value: &value}}, labels...)
	}
}

func (f families) put(name, help string, kind dto.MetricType, metric *dto.Metric, labels ...string) {
	if f[name] == nil {
		f[name] = &dto.MetricFamily{Name: &name, Help: &help, Type: &kind}
	}
	for pair := range slices.Chunk(labels, 2) {
		metric.Label = append(metric.Label, &dto.LabelPair{Name: &pair[0], Value: &pair[1]})
	}
	f[name].Metric = append(f[name].Metric, metric)
}

// durationBounds are in seconds.
var durationBounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 5, 30, 300}

// requestCounts is by route, of which there are few, and never by what a client has written.
type requestCounts struct {
	mutex   sync.Mutex
	byRoute map[string]*routeCounts
}

type routeCounts struct {
	byStatus map[int]uint64
	within   [len(durationBounds)]uint64
	count    uint64
	seconds  float64
}

func (r *requestCounts) add(route string, status int, took time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	counts := r.byRoute[route]
	if counts == nil {
		counts = &routeCounts{byStatus: map[int]uint64{}}
		r.byRoute[route] = counts
	}
	counts.byStatus[status]++
	counts.count, counts.seconds = counts.count+1, counts.seconds+took.Seconds()
	for i, bound := range durationBounds {
		if took.Seconds() <= bound {
			counts.within[i]++
		}
	}
}

func (r *requestCounts) gather(all families) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for route, counts := range r.byRoute {
		for status, count := range counts.byStatus {
			all.add("effc_http_requests_total", "Requests that were answered.", float64(count), "route", route, "code", strconv.Itoa(status))
		}
		histogram := &dto.Histogram{SampleCount: new(counts.count), SampleSum: new(counts.seconds)}
		for i, bound := range durationBounds {
			histogram.Bucket = append(histogram.Bucket, &dto.Bucket{UpperBound: &bound, CumulativeCount: new(counts.within[i])})
		}
		const help = "Time to answer a request, with its wait for a run."
		all.put("effc_http_request_duration_seconds", help, dto.MetricType_HISTOGRAM, &dto.Metric{Histogram: histogram}, "route", route)
	}
}
