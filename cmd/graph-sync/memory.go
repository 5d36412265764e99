package main

import (
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
)

// paceCollector gives the heap a fixed headroom over what is live, after each
// collection. A fixed percentage either collects all the time in a small run or
// doubles the memory of a large one, and a fixed limit thrashes beyond it.
func paceCollector() {
	const headroom, least, most = 110 << 20, 35, 400
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	runtimemetrics.Read(live)
	debug.SetGCPercent(int(min(max(100*headroom/max(live[0].Value.Uint64(), 1), least), most)))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollector() }, struct{}{})
}
