package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the least that may be allocated between collections, where Go's is 4 MB. Most commands never get that
// far, and one that keeps running would otherwise spend a third of each check on collecting.
const headroom = 32 << 20

// collectLess leaves alone a collector that the user has set.
func collectLess() {
	if os.Getenv("GOGC") == "" {
		keepHeadroom(0)
	}
}

// keepHeadroom sets the pace for a live heap of that size, and again after the next collection.
func keepHeadroom(live uint64) {
	const leastHeap = 4 << 20
	debug.SetGCPercent(int(max(100, 100*headroom/max(live, leastHeap))))
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		keepHeadroom(sample[0].Value.Uint64())
	}, struct{}{})
}
