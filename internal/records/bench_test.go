package records_test

import (
	"fmt"
	"runtime"
	"testing"

	"graphsync/fact"
	"graphsync/internal/records"
)

// BenchmarkTable takes a CSV file of 100,000 rows and 6 columns, with credentials masked as by default.
func BenchmarkTable(b *testing.B) {
	data := []byte("id,name,site,maker,price,installed\n")
	for i := range 100_000 {
		data = fmt.Appendf(data, "P-%06d,Pump number %[1]d,Site %d,Maker %d,%d.25,2024-03-%02d\n", i, i%200, i%50, i%900, i%28+1)
	}
	in := records.Input{Data: data, Format: fact.CSV, MaxChars: 2000, Mask: masking(b)}
	const settings = `[{label: Pump, name: "${id}", properties: {title: "${name}", price: "${price}", installed: "${installed}"}, related: [
	  {label: Site, name: "${site}", relationship: AT}, {label: Maker, name: "${maker}", relationship: MADE_BY}]}]`
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	before := heap()
	r := readInput(b, in, settings)
	retained := heap() - before

	b.Run("Read", func(b *testing.B) {
		for b.Loop() {
			readInput(b, in, settings)
		}
		b.ReportMetric(retained, "MB-retained")
	})
	b.Run("Replies", func(b *testing.B) {
		for b.Loop() {
			for span := range r.Spans {
				r.Reply(0, span)
			}
		}
	})
	b.Run("Check", func(b *testing.B) {
		for b.Loop() {
			r.Check()
		}
	})
}
