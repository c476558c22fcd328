// Package faults has only tests, which run real workers on a real NATS cluster and break both. See docs/cluster.md.
package faults
