package main

import (
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
)

// paceCollector sets how far the heap may grow, after each collection. A fixed
// percentage either collects all the time in a small run or doubles the memory
// of a large one, and a fixed limit thrashes beyond it.
func paceCollector() {
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(live)
	debug.SetGCPercent(heapGrowthPercent(int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}

// heapGrowthPercent gives the live bytes a fixed headroom, which shrinks as the heap nears its target.
// The process takes some 120 MB besides the heap, so this target keeps it under 500 MB.
func heapGrowthPercent(live int64) int {
	const headroom, target, least, most = 110 << 20, 320 << 20, 20, 400
	return int(min(max(100*min(headroom, target-live)/max(live, 1), least), most))
}
