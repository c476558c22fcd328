// Package recovery holds the test that kills a host in the middle of a run, and then resumes the run.
// It takes a sample of the moments; `go test ./internal/recovery -full -v` takes them all.
package recovery
