package api

import (
	"net/http"
	"slices"
)

// NewMonitor serves only health, readiness and metrics. It is for a worker, which takes no work over HTTP.
func NewMonitor(config Config) http.Handler {
	return newHandler(config, slices.DeleteFunc(routes(), func(r route) bool {
		return !slices.Contains([]string{"GET /healthz", "GET /readyz", "GET /metrics"}, r.pattern)
	}))
}
